import { existsSync } from "node:fs";
import { cp } from "node:fs/promises";
import { delimiter, isAbsolute, join, resolve } from "node:path";
import type { Environment } from "../../core/environment.js";
import { contains } from "../../workspace/confine.js";
import { withoutFilters } from "../../workspace/git/filters.js";
import { tryGit } from "../../workspace/git/run-git.js";
import { type ProcessResult, runProcess } from "../../workspace/process.js";
import { withScratchFolder } from "../scratch-folder.js";
import { findProgram } from "../workers/program.js";

export interface Site {
  readonly folder: string;
  readonly env: Environment;
  readonly signal?: AbortSignal;
}

export type Ran = Pick<ProcessResult, "exitCode" | "stdout" | "stderr">;

const TIMEOUT_MS = 30_000;

/** Runs a command that `parseCheckCommand` has allowed. Nothing of the target's own is run. */
export async function runReader(program: string, args: readonly string[], site: Site): Promise<Ran> {
  if (program === "which" || program === "command") {
    const found = args.filter((arg) => arg !== "-v").map((name) => findProgram(name, site.env));
    return { exitCode: found.length > 0 && found.every(Boolean) ? 0 : 1, stdout: found.join("\n"), stderr: "" };
  }
  const { folder, signal } = site;
  const isForeign = (entry: string): boolean =>
    isAbsolute(entry) && !contains(folder, entry) && !entry.includes("node_modules");
  // An empty PATH would mean the current folder.
  const env = {
    ...site.env,
    PATH: site.env.PATH?.split(delimiter).filter(isForeign).join(delimiter) || "/usr/bin:/bin",
  };
  return program === "git"
    ? runGit(args, folder, env)
    : runProcess(program, args, { cwd: folder, env, signal, timeoutMs: TIMEOUT_MS });
}

/** Beyond what `tryGit` switches off: the other ways in which a repository's settings name a program. */
const SETTINGS = [
  "gpg.program=false",
  "gpg.x509.program=false",
  "gpg.ssh.program=false",
  "log.showSignature=false",
  "diff.submodule=short",
].flatMap((setting) => ["-c", setting]);
const NO_HELPERS = ["--no-ext-diff", "--no-textconv"];
/** Inside a submodule, git would run that repository's filters. */
const NO_DESCENT = "--ignore-submodules=dirty";
const GUARDS: Readonly<Record<string, readonly string[]>> = {
  diff: [...NO_HELPERS, NO_DESCENT],
  log: NO_HELPERS,
  status: [NO_DESCENT],
};

async function runGit([subcommand = "", ...rest]: readonly string[], root: string, env: Environment): Promise<Ran> {
  // A partial clone fetches what it lacks, through a program that its settings choose.
  const variables = { GIT_ALLOW_PROTOCOL: "none", GIT_LITERAL_PATHSPECS: undefined };
  const place = await withoutFilters({ root, env, variables }, { storesNothing: true });
  const index = await tryGit(place, ["rev-parse", "--git-path", "index"], { timeoutMs: TIMEOUT_MS });
  const original = resolve(root, index.stdout.toString().replace(/\n$/, ""));
  return withScratchFolder(async (scratch) => {
    // `git diff` rewrites the index as it reads, so it is given a copy.
    const copy = join(scratch, "index");
    if (index.exitCode === 0 && existsSync(original))
      await cp(original, copy, { preserveTimestamps: true, dereference: true });
    const { exitCode, stdout, complaint } = await tryGit(
      { ...place, variables: { ...place.variables, GIT_INDEX_FILE: copy } },
      [...SETTINGS, subcommand, ...(GUARDS[subcommand] ?? []), ...rest],
      { timeoutMs: TIMEOUT_MS },
    );
    return { exitCode, stdout: stdout.toString(), stderr: complaint.startsWith("ended with") ? "" : complaint };
  });
}
