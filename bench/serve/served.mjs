import { spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";

const TOKEN = "benchmark-dummy-token";
const TIMEOUT_MS = 600_000;

/** Calls `use` with the built server, in a new process, home and project that has the workflow `work`. */
export async function withServer({ workflow, files = {}, env, profile, name }, use) {
  const home = mkdtempSync(join(tmpdir(), "gatework-bench-"));
  const [cwd, state] = [join(home, "project"), join(home, "state")];
  mkdirSync(join(cwd, ".gatework/workflows"), { recursive: true });
  const all = { ...files, ".gatework/workflows/work.json": JSON.stringify(workflow) };
  for (const [path, text] of Object.entries(all)) writeFileSync(join(cwd, path), text);
  const child = spawn(
    process.execPath,
    [
      ...(profile ? ["--cpu-prof", `--cpu-prof-dir=${resolve(profile, name)}`] : []),
      ...["--import", import.meta.resolve("./peak.mjs")],
      ...[join(import.meta.dirname, "../../dist/cli.js"), "serve", "--port", "0"],
    ],
    {
      cwd,
      env: { PATH: process.env.PATH, HOME: home, GATEWORK_HOME: state, GATEWORK_SERVER_TOKEN: TOKEN, ...env },
      stdio: ["ignore", "pipe", "inherit"],
      timeout: TIMEOUT_MS,
      killSignal: "SIGKILL",
    },
  );
  const exited = new Promise((done) => child.on("close", done));
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  try {
    const url = /http:\S+/.exec((await lines.next()).value ?? "")?.[0];
    if (!url) throw new Error("The server did not start.");
    async function call(path, body) {
      const response = await fetch(url + path, {
        ...(body && { method: "POST", body: JSON.stringify(body) }),
        headers: { authorization: `Bearer ${TOKEN}` },
      });
      if (!response.ok) throw new Error(`${path} gave ${response.status}: ${await response.text()}`);
      return response;
    }
    async function stop() {
      child.kill("SIGTERM");
      if ((await exited) !== 0) throw new Error("The server did not stop cleanly.");
      return JSON.parse((await Array.fromAsync(lines)).at(-1));
    }
    return await use({ call, stop, state });
  } finally {
    child.kill("SIGKILL");
    await exited;
    rmSync(home, { recursive: true, force: true });
  }
}
