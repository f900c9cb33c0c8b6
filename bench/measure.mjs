import { execFile, fork } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { PACED_PATH, RESULT_BYTES } from "./work.mjs";

const JOB_TIMEOUT_MS = 300_000;
const SERVER_TIMEOUT_MS = 30_000;

export async function startServer() {
  const child = fork(join(import.meta.dirname, "server.mjs"), { env: {} });
  const answer = async () => (await once(child, "message", { signal: AbortSignal.timeout(SERVER_TIMEOUT_MS) }))[0];
  return {
    url: await answer(),
    takeTally() {
      child.send("tally");
      return answer();
    },
    stop: () => child.kill(),
  };
}

/** Runs a script that prints JSON, and resolves with what `read` makes of that. */
export function inNewProcess(script, argument, options, read) {
  return withNode([join(import.meta.dirname, script), argument], options, ({ stdout, ...rest }) =>
    read({ printed: JSON.parse(stdout), ...rest }),
  );
}

/** Runs Node in a new home, and resolves with what `read` makes of it before the home is removed. */
export async function withNode(given, { profile, name, timeout = JOB_TIMEOUT_MS }, read) {
  const home = mkdtempSync(join(tmpdir(), "gatework-bench-"));
  const cwd = join(home, "project");
  const env = { PATH: process.env.PATH, HOME: home, GATEWORK_HOME: join(home, "state"), DO_NOT_TRACK: "1" };
  const args = [...(profile ? ["--cpu-prof", `--cpu-prof-dir=${resolve(profile, name)}`] : []), ...given];
  try {
    mkdirSync(cwd);
    const startedAt = performance.now();
    const { stdout } = await promisify(execFile)(process.execPath, args, { cwd, env, timeout });
    return await read({ wallMs: performance.now() - startedAt, stdout, env });
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}

/** Runs a contender on a job. Throws unless all of the work was done. */
export function measure(contender, job, { server, api, profile }) {
  const argument = JSON.stringify({ contender, api, url: job.isPaced ? server.url + PACED_PATH : server.url, ...job });
  return inNewProcess("contender.mjs", argument, { profile, name: contender }, async ({ wallMs, printed, env }) => {
    const { toolCalls, cpuMs, rssMb } = printed;
    verifyWork(contender, job, { toolCalls, ...(await server.takeTally()) });
    if (contender === "gatework") verifyJournal(env.GATEWORK_HOME, toolCalls);
    return { wallMs, rssMb, cpuMsPerTurn: cpuMs / (job.agents * (job.turns + 1)) };
  });
}

function verifyWork(contender, { agents, turns, warmUp }, done) {
  const toolCalls = agents * turns + (warmUp ? 1 : 0);
  const requests = toolCalls + agents + (warmUp ? 1 : 0);
  if (done.toolCalls !== toolCalls || done.requests !== requests) {
    throw new Error(
      `${contender} made ${done.requests} of ${requests} requests and ${done.toolCalls} of ${toolCalls} tool calls.`,
    );
  }
  const resultsSent = (agents * turns * (turns + 1)) / 2;
  if (done.bytes < resultsSent * RESULT_BYTES)
    throw new Error(`${contender} did not send its whole history each turn.`);
}

function verifyJournal(folder, toolCalls) {
  const sizes = readdirSync(folder, { recursive: true }).map((name) => statSync(join(folder, name)).size);
  const bytes = sizes.reduce((sum, size) => sum + size, 0);
  if (bytes < toolCalls * RESULT_BYTES) {
    throw new Error(`Gatework's journal has ${bytes} bytes, too few to hold ${toolCalls} tool results.`);
  }
}
