import { resolve } from "node:path";
import { ConfigurationError, GateworkError } from "../../core/errors.js";
import { credentialsIn, hasStrayCredentials, withoutCredentials } from "../../core/git-address.js";
import { inTurn } from "../../core/in-turn.js";
import { headline } from "../../core/text.js";
import { type GitPlace, resolveRevision, tryGit, withConfig } from "./run-git.js";

const TIMEOUT_MS = 5 * 60_000;
const CHECK_MS = 8000;
const REFS_AT_ONCE = 200;
const IS_BEHIND = /\((non-fast-forward|fetch first)\)/;
const HELPER = `!f() { test "$1" != get || printf 'username=%s\\npassword=%s\\n' "$GATEWORK_GIT_USER" "$GATEWORK_GIT_PASSWORD"; }; f`;

/** The remote did not do what was asked. It may well do so on another try. */
export class RemoteFault extends GateworkError {
  override readonly name: string = "RemoteFault";

  constructor(message: string) {
    super("GIT_ERROR", message);
  }
}

/** The address of a repository's remote of that name, else the text as an address. A path is made absolute. */
export async function addressOf(place: GitPlace, nameOrAddress: string): Promise<string> {
  // An address is kept off the command line, which every process can read.
  const named = nameOrAddress.includes(":")
    ? undefined
    : await tryGit(place, ["remote", "get-url", "--", nameOrAddress]);
  return absolute(place, named?.exitCode === 0 ? named.stdout.toString().trim() : nameOrAddress);
}

/** Where each of a repository's remotes is pushed to, without credentials. */
export async function pushAddresses(place: GitPlace): Promise<Record<string, string>> {
  const listed = (await tryGit(place, ["remote", "--verbose"])).stdout.toString();
  return Object.fromEntries(
    [...listed.matchAll(/^([^\t\n]+)\t(.+) \(push\)$/gm)].flatMap(([, name = "", address = ""]) =>
      hasStrayCredentials(address) ? [] : [[name, withoutCredentials(absolute(place, address))]],
    ),
  );
}

function absolute({ root }: GitPlace, address: string): string {
  return /^[^/]+:/.test(address) ? address : resolve(root, address);
}

/**
 * Carries one run's commits between repositories. Each has a ref named after itself, so a push can overwrite nothing:
 * which of them counts is for the journal to say.
 */
export class Remote {
  /** Without credentials. */
  readonly address: string;
  private readonly place: GitPlace;
  private readonly prefix: string;
  /** The commits that are known to be here, whole. */
  private readonly here = new Set<string>();

  constructor(place: GitPlace, address: string, runId: string) {
    if (hasStrayCredentials(address))
      throw new ConfigurationError('The password in GATEWORK_GIT_REMOTE has a "/" in it. Write that as %2F.');
    this.address = withoutCredentials(address);
    this.place = signedIn(place, address);
    this.prefix = `refs/gatework/${runId}/`;
  }

  /** Throws within seconds if it does not answer. */
  async check(): Promise<void> {
    await this.ask(["ls-remote"], ["HEAD"], CHECK_MS);
  }

  /** The ref of `obsolete` is deleted in the same push. */
  async send(commit: string, obsolete?: string): Promise<void> {
    const deletions = obsolete && obsolete !== commit ? [`:${this.prefix}${obsolete}`] : [];
    await this.push([`${commit}:${this.prefix}${commit}`, ...deletions]);
    this.here.add(commit);
  }

  /** A run that has passed has no refs left, and not every remote gives out a commit by its id. Its `branch` has it. */
  async receive(commit: string, branch?: string): Promise<void> {
    // A fetch that was killed may have left the commit without its trees, so only the ref shows that all is here.
    const ref = this.prefix + commit;
    if (!this.here.has(commit) && !(await resolveRevision(this.place, ref))) {
      const fetch = (): Promise<string> =>
        inTurn(`fetch ${this.place.root}`, () =>
          this.ask(["fetch", "--quiet", "--no-tags", "--no-write-fetch-head"], [`${commit}:${ref}`]),
        );
      await fetch().catch(async (fault: unknown) => {
        if (branch === undefined || !(await this.tipOf(branch))) throw fault;
        await fetch();
      });
    }
    this.here.add(commit);
  }

  /** Fetches a branch, and resolves with its commit if the remote has it. */
  async tipOf(branch: string): Promise<string | undefined> {
    const ref = `refs/heads/${branch}`;
    const tip = (await this.list(ref)).get(ref);
    if (tip) await this.receive(tip);
    return tip;
  }

  /** Only ever forwards. Resolves with false if the branch has commits that `commit` lacks. */
  publish(commit: string, branch: string): Promise<boolean> {
    return this.push([`${commit}:refs/heads/${branch}`]).then(
      () => true,
      (fault: unknown) =>
        fault instanceof RemoteFault && IS_BEHIND.test(fault.message) ? false : Promise.reject(fault),
    );
  }

  /** Deletes the run's refs on the remote, apart from that of the commit to keep. */
  async forget(keep?: string): Promise<void> {
    const refs = [...(await this.list(`${this.prefix}*`)).keys()].filter((ref) => ref !== this.prefix + keep);
    while (refs.length > 0) await this.push(refs.splice(0, REFS_AT_ONCE).map((ref) => `:${ref}`));
  }

  /** Deletes the refs that fetching has left in this repository. */
  async forgetHere(): Promise<void> {
    const { stdout } = await tryGit(this.place, ["for-each-ref", "--format=delete %(refname)", this.prefix]);
    await tryGit(this.place, ["update-ref", "--stdin"], { input: stdout });
  }

  /** Commits, by ref. */
  private async list(pattern: string): Promise<Map<string, string>> {
    const listed = await this.ask(["ls-remote"], [pattern]);
    return new Map([...listed.matchAll(/^(\w+)\t(.+)$/gm)].map(([, commit = "", ref = ""]) => [ref, commit]));
  }

  private push(refspecs: readonly string[]): Promise<string> {
    const flags = ["--quiet", "--no-verify", "--no-follow-tags", "--no-signed", "--recurse-submodules=no"];
    return this.ask(["push", ...flags], refspecs);
  }

  private async ask(command: readonly string[], refs: readonly string[], timeoutMs = TIMEOUT_MS): Promise<string> {
    const { address, place } = this;
    const { exitCode, stdout, complaint } = await tryGit(place, [...command, "--", address, ...refs], { timeoutMs });
    if (exitCode === 0) return stdout.toString();
    const why = headline(complaint.replace(/^hint:.*$/gm, "").replace(/\s+/g, " "), 500).replace(/\.?$/, ".");
    throw new RemoteFault(
      `git ${command[0]} failed for ${address}: ${why} Check GATEWORK_GIT_REMOTE, and access to it.`,
    );
  }
}

/** Credentials go in git's environment, for one site. Within an address they would be on its command line, and be saved. */
function signedIn(place: GitPlace, address: string): GitPlace {
  const [site] = /^https?:\/\/[^/]+/i.exec(withoutCredentials(address)) ?? [];
  const { user, password } = credentialsIn(address) ?? {};
  if (!site || user === undefined) return place;
  const variables = { ...place.variables, GATEWORK_GIT_USER: user, GATEWORK_GIT_PASSWORD: password ?? "" };
  return withConfig({ ...place, variables }, [
    // An empty value clears the list. With only a name given, the user's own helpers may have the password.
    password === undefined ? [`credential.${site}.username`, user] : ["credential.helper", ""],
    [`credential.${site}.helper`, HELPER],
  ]);
}
