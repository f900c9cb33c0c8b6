import { Deadline } from "../../core/deadline.js";
import { childEnvironment, type Environment } from "../../core/environment.js";
import { GateworkError } from "../../core/errors.js";
import { runProcess } from "../process.js";

/** Where git runs. */
export interface GitPlace {
  readonly root: string;
  readonly env: Environment;
  /** Set after `env` is cleaned, so these may name an index or a git folder. */
  readonly variables?: Environment;
}

interface GitOptions {
  readonly input?: Uint8Array;
  readonly timeoutMs?: number;
  readonly signal?: AbortSignal;
  /** Takes what git prints, of any length, in place of `stdout`. */
  readonly onStdout?: (chunk: Buffer) => void;
}

interface GitResult {
  readonly exitCode: number | null;
  readonly stdout: Buffer;
  readonly complaint: string;
}

const TIMEOUT_MS = 10 * 60_000;
/** Just under the longest string that Node can make. */
const MAX_OUTPUT_BYTES = 500 << 20;

const SETTINGS = [
  "core.hooksPath=/dev/null",
  "core.fsmonitor=false",
  "core.ignoreStat=false",
  "core.safecrlf=false",
  "core.splitIndex=false",
  "core.untrackedCache=false",
  "commit.gpgSign=false",
  "i18n.commitEncoding=UTF-8",
  "gc.auto=0",
  "maintenance.auto=false",
  "submodule.recurse=false",
].flatMap((setting) => ["-c", setting]);

const VARIABLES: Environment = {
  // Some failures can be told apart only by their words.
  LC_ALL: "C",
  GIT_TERMINAL_PROMPT: "0",
  GIT_OPTIONAL_LOCKS: "0",
  GIT_NO_REPLACE_OBJECTS: "1",
  GIT_LITERAL_PATHSPECS: "1",
  GIT_GLOB_PATHSPECS: undefined,
  GIT_NOGLOB_PATHSPECS: undefined,
  GIT_ICASE_PATHSPECS: undefined,
  GIT_EXTERNAL_DIFF: undefined,
};

/** The same place with more settings. Unlike `-c`, they are on no command line. */
export function withConfig(place: GitPlace, settings: readonly (readonly [key: string, value: string])[]): GitPlace {
  const variables = { ...place.variables };
  let count = Number(variables.GIT_CONFIG_COUNT ?? place.env.GIT_CONFIG_COUNT) || 0;
  for (const [key, value] of settings) {
    variables[`GIT_CONFIG_KEY_${count}`] = key;
    variables[`GIT_CONFIG_VALUE_${count}`] = value;
    variables.GIT_CONFIG_COUNT = String(++count);
  }
  return { ...place, variables };
}

/** Runs git and keeps all of its output. Throws only when git cannot be started, or prints too much to keep. */
export async function tryGit(place: GitPlace, args: readonly string[], options: GitOptions = {}): Promise<GitResult> {
  const chunks: Buffer[] = [];
  const stop = new Deadline(options.signal);
  let bytes = 0;
  const keep = (chunk: Buffer): void => {
    bytes += chunk.length;
    if (bytes > MAX_OUTPUT_BYTES) stop.abort();
    else chunks.push(chunk);
  };
  const { onStdout = keep } = options;
  const { ending, exitCode, killedBy, stderr } = await runProcess("git", [...SETTINGS, ...args], {
    cwd: place.root,
    env: { ...childEnvironment(place.env), ...VARIABLES, ...place.variables },
    input: options.input,
    signal: stop.signal,
    timeoutMs: options.timeoutMs ?? TIMEOUT_MS,
    maxOutputBytes: 8192,
    onOutput: (chunk, stream) => {
      if (stream === "stdout") onStdout(chunk);
    },
  }).finally(() => stop.dispose());
  if (bytes > MAX_OUTPUT_BYTES)
    throw failure(
      place,
      args,
      `it printed over ${MAX_OUTPUT_BYTES >> 20} MiB. Keep so large a file out of git, or in Git LFS.`,
    );
  const complaint = ending === "timeout" ? "it took too long" : stderr.trim() || `ended with ${exitCode ?? killedBy}`;
  return { exitCode, stdout: Buffer.concat(chunks), complaint };
}

/** What git prints. Throws with git's reason when it fails. */
export async function git(place: GitPlace, args: readonly string[], options?: GitOptions): Promise<Buffer> {
  const { exitCode, stdout, complaint } = await tryGit(place, args, options);
  if (exitCode === 0) return stdout;
  throw failure(place, args, complaint);
}

function failure({ root }: GitPlace, args: readonly string[], reason: string): GateworkError {
  const command = args.find((arg) => /^[a-z-]+$/.test(arg) && !arg.startsWith("-"));
  return new GateworkError("GIT_ERROR", `git ${command} failed in ${root}: ${reason}`);
}

/** The one value that git prints, such as an object id or a folder. */
export async function gitValue(place: GitPlace, args: readonly string[], options?: GitOptions): Promise<string> {
  return (await git(place, args, options)).toString().replace(/\n$/, "");
}

/** The id that a revision names, if it names anything. */
export async function resolveRevision(place: GitPlace, revision: string): Promise<string | undefined> {
  const result = await tryGit(place, ["rev-parse", "--quiet", "--verify", "--end-of-options", revision]);
  if (result.exitCode === 0) return result.stdout.toString().trim();
  if (result.exitCode === 1) return undefined;
  throw new GateworkError("GIT_ERROR", `git could not read ${revision} in ${place.root}: ${result.complaint}`);
}

/** The records of `-z` output. */
export function records(output: Buffer, encoding: "utf8" | "latin1" = "utf8"): string[] {
  return output.toString(encoding).split("\0").slice(0, -1);
}
