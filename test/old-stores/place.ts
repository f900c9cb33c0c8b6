import { execFile, execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, realpathSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { onTestFinished, vi } from "vitest";
import { projectRoot } from "../support/needs.js";

/** Journals, proofs and git's worktrees name their folders, so a store is opened where it was written. */
export const ROOT = "/tmp/gatework-fixture";
export const [HOME, PROJECT] = [join(ROOT, "home"), join(ROOT, "project")];
export const PUBLIC_KEY = join(ROOT, "signer.pub.pem");
export const canHoldRoot = process.platform === "linux" && realpathSync("/tmp") === "/tmp";

/** Empties ROOT and keeps it for this test. The lock is a socket's name, which the kernel frees however we end. */
export async function holdRoot() {
  const lock = createServer();
  await vi.waitFor(() => once(lock.listen(`\0${ROOT}`), "listening"), { timeout: 300_000, interval: 200 });
  const clear = () => rmSync(ROOT, { recursive: true, force: true, maxRetries: 3 });
  onTestFinished(() => {
    clear();
    lock.close();
  });
  clear();
  mkdirSync(ROOT, { mode: 0o700 });
}

export function pack(archive: string, names: string[]) {
  execFileSync("tar", ["-czf", archive, "--owner=0", "--group=0", "--numeric-owner", "-C", ROOT, ...names]);
}

export function unpack(archive: string) {
  execFileSync("tar", ["-xzf", archive, "--no-same-owner", "-C", ROOT]);
}

/** A function of the library, or with `client.` before it a method of the review client, and its arguments. */
export type Call = [name: string, ...args: unknown[]];

const CALLER = `
  const gatework = await import(process.argv[1]);
  const results = [];
  for (const [name, ...args] of JSON.parse(process.argv[2])) {
    const owner = name.startsWith("client.") ? gatework.createClient() : gatework;
    results.push(await owner[name.replace("client.", "")](...args));
  }
  console.log(JSON.stringify(results));`;

export type Variables = Record<string, string | undefined>;

/** The built product at work on the project. Each use is a process of its own, which leaves no store open. */
export function product(variables: Variables, install = projectRoot) {
  const env = { ...process.env, GATEWORK_HOME: HOME, GATEWORK_PROJECT: "adder", ...variables };
  const node = (args: string[]) => {
    const done = promisify(execFile)(process.execPath, args, { cwd: PROJECT, env, maxBuffer: 1 << 26 });
    onTestFinished(() => void done.child.kill("SIGKILL"));
    return done;
  };
  const start = (...args: string[]) => {
    const running = node([join(install, "dist/cli.js"), ...args]);
    let printed = "";
    running.child.stdout?.on("data", (text) => (printed += text));
    const done = running.catch((failure) => failure as { stdout: string; stderr: string });
    return { child: running.child, done, printed: () => printed };
  };
  return {
    start,
    /** What a command prints with --json, whatever its exit code. Throws if it is refused. */
    async cli(...args: string[]) {
      const { stdout, stderr } = await start(...args, "--json").done;
      const document = stdout && JSON.parse(stdout);
      if (!document || document.status === "errored") throw new Error(`gatework ${args.join(" ")}\n${stderr}`);
      return document;
    },
    async library(...calls: Call[]) {
      const entry = pathToFileURL(join(install, "dist/index.js")).href;
      return JSON.parse((await node(["--input-type=module", "-e", CALLER, entry, JSON.stringify(calls)])).stdout);
    },
  };
}

/** Variables that make each Node process run this code first. */
export const preloading = (code: string) => ({
  NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(code)}`,
});

export type Product = ReturnType<typeof product>;

export const until = <T>(check: () => T | Promise<T>) => vi.waitFor(check, { timeout: 120_000, interval: 100 });
