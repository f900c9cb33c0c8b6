#!/usr/bin/env bash
# Installs the real programs that test/integration needs and the machine lacks, with their commands in
# .cache/programs/bin. A program that cannot be installed is an error in CI and a warning elsewhere.
set -uo pipefail

root="$(cd "$(dirname "$0")/.." && pwd)"
programs="$root/.cache/programs"
mkdir -p "$programs/bin"
export PATH="$programs/bin:$PATH"
missing=()
apt_updated=false

has() { command -v "$1" >/dev/null; }

# from_npm COMMAND PACKAGE [COMMAND_IN_PACKAGE]
from_npm() {
  npm install --prefix "$programs/$1" --no-audit --no-fund --loglevel=error "$2" &&
    ln -sf "../$1/node_modules/.bin/${3:-$1}" "$programs/bin/$1"
}

# from_conda COMMAND PACKAGE
from_conda() {
  has micromamba &&
    micromamba create --yes --quiet --prefix "$programs/$1" --override-channels --channel conda-forge "$2" &&
    ln -sf "../$1/bin/$1" "$programs/bin/$1"
}

# from_apt PACKAGE...
from_apt() {
  [ "$(id -u)" = 0 ] && has apt-get || return 1
  $apt_updated || { apt-get update -qq && apt_updated=true; }
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends -o DPkg::Lock::Timeout=120 "$@" >/dev/null
}

# need COMMAND INSTALLER...
need() {
  has "$1" && return
  echo "Installing $1" >&2
  "${@:2}" >&2 && has "$1" || missing+=("$1")
}

# own COMMAND PACKAGE: for a program whose copy on the machine may be logged in to someone's account.
own() {
  [ -x "$programs/bin/$1" ] && return
  echo "Installing $1" >&2
  from_npm "$@" >&2 || missing+=("$1")
}

install_typescript_server() {
  from_npm typescript-language-server typescript@6.0.3 &&
    from_npm typescript-language-server typescript-language-server@5.3.0
}

install_go() { from_conda go go-nocgo || from_apt golang-go; }

# Debian's repository of Maven plugins and JUnit lets a build run with no network.
has_maven_plugins() {
  local part
  for part in org/apache/maven/plugins/maven-{resources,compiler,surefire}-plugin junit/junit; do
    [ -d "/usr/share/maven-repo/$part" ] || return 1
  done
}

# Tests install this project offline. Their cache is the project's own, so that it does not depend on HOME.
# npm files entries under the registry's address, which the tests must therefore know.
fill_npm_cache() {
  local copy status wanted cache="$root/.cache/npm"
  local flags=(--cache "$cache" --prefer-offline --ignore-scripts --no-audit --no-fund --loglevel=error)
  wanted="$({ cat "$root"/package{,-lock}.json && npm config get registry; } | cksum)"
  [ "$wanted" = "$(cat "$cache/filled" 2>/dev/null)" ] && return
  copy="$(mktemp -d)" && mkdir "$copy"/{locked,newest} && cp "$root"/package{,-lock}.json "$copy/locked" || return 1
  # A user's install ignores the lockfile and takes the newest versions that the ranges allow.
  node -p 'const { dependencies, optionalDependencies } = require(process.argv[1]);
    JSON.stringify({ dependencies, optionalDependencies })' "$root/package.json" >"$copy/newest/package.json" &&
    npm install --prefix "$copy/newest" "${flags[@]}" >&2 &&
    npm ci --prefix "$copy/locked" --include=dev "${flags[@]}" >&2 &&
    npm config get registry --prefix "$copy/locked" >"$cache/registry" &&
    echo "$wanted" >"$cache/filled"
  status=$?
  rm -rf "$copy"
  return $status
}

fill_npm_cache || missing+=("this project's packages, into npm's cache")
need node-20 from_npm node-20 node@20.19.0 node
need node-22 from_npm node-22 node@22 node
need node-24 from_npm node-24 node@24 node
need publint from_npm publint publint@0.3.25
need attw from_npm attw @arethetypeswrong/cli@0.18.5
need jest from_npm jest jest@30
need mocha from_npm mocha mocha@11
own claude @anthropic-ai/claude-code@2.1.358
own codex @openai/codex@0.177.3
own gemini @google/gemini-cli@0.72.0
own mcp-server-everything @modelcontextprotocol/server-everything@2026.8.31
own mcp-server-filesystem @modelcontextprotocol/server-filesystem@2026.8.31
own sarif-multitool @microsoft/sarif-multitool@5.7.0
need typescript-language-server install_typescript_server
need pyright-langserver from_npm pyright-langserver pyright@1.1.414
need tmux from_apt tmux
need chromium from_apt chromium fonts-inter fonts-dejavu-core
# Debian keeps the server's programs off PATH.
has initdb || compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || from_apt postgresql || missing+=(postgresql)
need bwrap from_apt bubblewrap
need pnpm from_npm pnpm pnpm@10
need yarn from_npm yarn yarn@1
need yarn-berry from_npm yarn-berry @yarnpkg/cli-dist@4 yarn
need python3 from_apt python3 python3-venv
need pytest from_apt python3-pytest
need llama-server from_conda llama-server 'llama.cpp=*=cpu*'
# 4.18 holds writes back for its first 15 seconds.
need weed from_conda weed seaweedfs=4.09
need temporal from_conda temporal temporalio-cli=1.7.0
need uv from_conda uv uv
need actionlint from_conda actionlint actionlint=1.7.12
need poetry from_conda poetry poetry
need go install_go
need cargo from_apt cargo
need make from_apt make
need openssl from_apt openssl
need javac from_apt default-jdk-headless
need mvn from_apt maven
has_maven_plugins ||
  from_apt libmaven-resources-plugin-java libmaven-compiler-plugin-java libsurefire-java junit4 ||
  missing+=("Debian's Maven plugins")

[ ${#missing[@]} = 0 ] && exit 0
if [ -n "${CI:-}" ]; then
  echo "Could not install: ${missing[*]}." >&2
  exit 1
fi
echo "Warning: could not install: ${missing[*]}. The tests that need them will be skipped." >&2
