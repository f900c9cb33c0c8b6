import { mkdir, mkdtemp, readFile, rename, rm, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { NetworkError, NotFoundError, TimeoutError, UnauthorizedError } from "../../core/api-errors.js";
import type { Environment } from "../../core/environment.js";
import { ConfigurationError } from "../../core/errors.js";
import { publishFile } from "../../core/publish-file.js";
import { headline } from "../../core/text.js";
import { type GitPlace, git, gitValue, records, tryGit } from "../../workspace/git/run-git.js";
import { kindAt } from "../find-workflow.js";
import { MAX_DEFINITION_BYTES } from "../read-text-file.js";
import { type Entry, entriesIn } from "./entry.js";
import { parseFileName, SUBFOLDERS } from "./folders.js";
import type { Source } from "./source.js";

interface Repository {
  readonly url: URL;
  readonly ref: string;
}

interface Terms {
  readonly cwd: string;
  readonly env: Environment;
  /** This registry's own folder. */
  readonly cache: string;
  readonly isTrusted: boolean;
  readonly timeoutMs?: number;
}

const TIMEOUT_MS = 60_000;
const MAX_TOTAL_BYTES = 10 * MAX_DEFINITION_BYTES;
const NO_PROMPTS = { GIT_ASKPASS: "", SSH_ASKPASS_REQUIRE: "never", GCM_INTERACTIVE: "never" };

/**
 * Each fetch has a repository of its own, and leaves a folder named after its commit that never changes, so processes
 * need no lock. Nothing is checked out, so no filter, link or submodule takes effect.
 */
export function gitSource(repository: Repository, terms: Terms): Source {
  const { cache, cwd } = terms;
  const entriesAt = (commit: string): Entry[] =>
    entriesIn(join(cache, commit), "git", cwd, (path) => `git+${repository.url.href}#${commit}:${path}`);
  return {
    async entries() {
      await mkdir(cache, { recursive: true, mode: 0o700 });
      const root = await mkdtemp(join(cache, "fetch-"));
      try {
        const allowed = `https:${repository.url.protocol}${terms.isTrusted ? "ssh" : "https"}`;
        const place = {
          root,
          env: terms.env,
          variables: { ...NO_PROMPTS, GIT_DIR: root, GIT_ALLOW_PROTOCOL: allowed },
        };
        const commit = await fetchCommit(place, repository, terms);
        if (kindAt(join(cache, commit)) !== "folder") await extract(place, repository, commit, join(cache, commit));
        await publishFile(join(cache, "commit"), commit);
        return entriesAt(commit);
      } finally {
        await rm(root, { recursive: true, force: true, maxRetries: 3 });
      }
    },
    async cached() {
      const commit = await readFile(join(cache, "commit"), "utf8").catch(() => "");
      return /^[0-9a-f]{40,}$/.test(commit) ? entriesAt(commit) : undefined;
    },
  };
}

async function fetchCommit(place: GitPlace, { url, ref }: Repository, terms: Terms): Promise<string> {
  await git(place, ["init", "--quiet", "--bare", "--template="]);
  const anonymous = terms.isTrusted ? [] : ["-c", "credential.helper=", "-c", "http.extraHeader="];
  const { exitCode, complaint } = await tryGit(
    place,
    [...anonymous, "fetch", "--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules", "--", url.href, ref],
    { timeoutMs: terms.timeoutMs ?? TIMEOUT_MS },
  );
  if (exitCode === 0) return gitValue(place, ["rev-parse", "--verify", "FETCH_HEAD^{commit}"]);

  const message = `The registry git+${url.href}#${ref} could not be fetched (${headline(complaint, 300)}).`;
  if (exitCode === null) throw new TimeoutError(message);
  if (
    /Authentication failed|could not read Username|Permission denied|verification failed|error: 40[13]/.test(complaint)
  )
    throw new UnauthorizedError(`${message} Check that git can reach it without asking for anything.`);
  if (/couldn't find remote ref|not our ref|repository .*not found/i.test(complaint))
    throw new NotFoundError(`${message} Check the address, and the branch, tag or whole commit id after "#".`);
  throw new NetworkError(message);
}

async function extract(place: GitPlace, { url }: Repository, commit: string, folder: string): Promise<void> {
  const listing = await git(place, [
    "ls-tree",
    "-z",
    "--long",
    commit,
    "--",
    ".",
    ...SUBFOLDERS.map((dir) => `${dir}/`),
  ]);
  const files = records(listing).flatMap((record) => {
    const [, id, size, path = ""] = /^\d+ blob (\w+) +(\d+)\t(.*)$/s.exec(record) ?? [];
    const isDefinition = [".", ...SUBFOLDERS].includes(dirname(path)) && parseFileName(basename(path));
    return isDefinition ? [{ id, size: Number(size), path }] : [];
  });
  if (files.reduce((sum, { size }) => sum + size, 0) > MAX_TOTAL_BYTES)
    throw new ConfigurationError(`The definitions in ${url.href} come to over 50 MB. Split the repository up.`);

  const input = Buffer.from(files.map(({ id }) => `${id}\n`).join(""));
  const contents = await git(place, ["cat-file", "--batch"], { input });
  const draft = join(place.root, "definitions");
  for (const subfolder of SUBFOLDERS) await mkdir(join(draft, subfolder), { recursive: true });
  let offset = 0;
  for (const { size, path } of files) {
    const start = contents.indexOf("\n", offset) + 1;
    await writeFile(join(draft, path), contents.subarray(start, start + size));
    offset = start + size + 1;
  }
  await rename(draft, folder).catch((error: unknown) => {
    // Another process has just put the same files there.
    if (kindAt(folder) !== "folder") throw error;
  });
}
