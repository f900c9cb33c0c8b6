import { randomUUID } from "node:crypto";
import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { afterAll, beforeEach, expect, onTestFinished, test } from "vitest";
import type { Script } from "../../src/testing/script.js";
import { cliPath } from "../support/cli.js";
import { mends, queue } from "../support/dispatch.js";
import { git, tempDir, tempRepo } from "../support/files.js";
import { loopback } from "../support/loopback.js";
import { eventually, machineAt } from "../support/machine.js";
import { lacksPostgres, type Postgres, startPostgres } from "../support/postgres.js";
import { CHECK, MEND, RED, write } from "../support/red-repo.js";
import { scripted } from "../support/scripted.js";
import { temporalForFile } from "../support/temporal.js";

const temporal = temporalForFile();
let postgres: Postgres;
beforeEach(async (context) => {
  context.skip(lacksPostgres);
  postgres ??= await startPostgres();
});
afterAll(() => postgres?.stop());

const cluster = async () => ({
  GATEWORK_TEMPORAL_ADDRESS: temporal().address,
  GATEWORK_TEMPORAL_TASK_QUEUE: randomUUID(),
  GATEWORK_DATABASE_URL: await postgres.newDatabase(),
});

/** A project whose files travel, and a worker that alone has the model's key. */
async function team(script: Script, flows: Record<string, unknown> = {}, more = {}) {
  const { env: model, requests } = await scripted(script);
  const remote = tempDir();
  git(remote, "init", "--bare");
  const env = { ...(await cluster()), GATEWORK_GIT_REMOTE: remote, ...more };
  const files = Object.entries(flows).map(([name, flow]) => [`.gatework/workflows/${name}.yaml`, JSON.stringify(flow)]);
  const here = machineAt(tempRepo({ ...RED, ...Object.fromEntries(files) }), env);
  const there = machineAt(tempDir(), { ...model, ...env });
  return { env, remote, requests, here, there, worker: await there.work() };
}

test("fix shows the agent at work and makes one trace, and any host verifies the proof", async () => {
  const collector = await loopback((response) => response.end("{}"));
  const otel = { OTEL_EXPORTER_OTLP_ENDPOINT: collector.url, OTEL_EXPORTER_OTLP_PROTOCOL: "http/json" };
  const { env, remote, here, there, worker } = await team(mends, {}, otel);

  const fixed = await here.cli("fix", "Mend add", ...CHECK, "--json");
  const { id, branch, status } = fixed.json();
  expect([status, fixed.stderr]).toEqual(["passed", expect.stringContaining("Edit add.js")]);
  expect(git(here.cwd, "show", `${branch}:add.js`)).toContain("a + b");

  const clone = tempDir();
  git(clone, "clone", "-q", "-b", branch, remote, ".");
  const key = join(there.env.GATEWORK_HOME, "signing-key.pub.pem");
  const verified = await machineAt(clone, env).cli("verify", id.slice(0, 6), "--key", key, "--json");
  expect(verified.json()).toMatchObject({ verified: true, status: "passed" });

  const findings = async (more: object) =>
    (await machineAt(here.cwd, { ...env, ...more }).cli("doctor", "--json"))
      .json()
      .checks.filter(({ name }) => ["temporal", "remote"].includes(name));
  expect(await findings({})).toMatchObject([{ status: "ok" }, { status: "ok" }]);
  expect(await findings({ GATEWORK_TEMPORAL_TASK_QUEUE: "idle", GATEWORK_GIT_REMOTE: tempDir() })).toMatchObject([
    { status: "warn", message: expect.stringContaining("gatework worker --queue idle") },
    { status: "error", message: expect.stringContaining("GATEWORK_GIT_REMOTE") },
  ]);

  const repositories = join(there.env.GATEWORK_HOME, "workers/1/repositories");
  await there.cli("prune", "--older-than", "1ms");
  expect(readdirSync(repositories)).toHaveLength(1);
  worker.child.kill("SIGTERM");
  expect((await worker.done).code).toBe(0);
  expect((await there.cli("prune", "--older-than", "1ms", "--json")).json().removed.checkouts).toContain(repositories);
  expect(existsSync(repositories)).toBe(false);

  const spans = collector.received.flatMap(({ body }) => JSON.parse(body).resourceSpans[0].scopeSpans[0].spans);
  const lineOf = (span): string[] =>
    span ? [span.name.split(" ")[0], ...lineOf(spans.find(({ spanId }) => spanId === span.parentSpanId))] : [];
  const tool = spans.find(({ name }) => name.startsWith("execute_tool"));
  expect(lineOf(tool)).toEqual(["execute_tool", "invoke_agent", "step", "invoke_workflow"]);
  expect(new Set(spans.map(({ traceId }) => traceId)).size).toBe(1);
});

test("a detached run is followed, approved, cancelled and resumed from a host without the project", async () => {
  const go = join(tempDir(), "go");
  const steps = [
    { id: "ask", approval: "Go?" },
    { id: "nap", needs: "ask", run: `until [ -e ${go} ]; do sleep 0.1; done; echo rested` },
  ];
  const { env, here } = await team([], { nap: { steps } });
  const away = machineAt(tempDir(), env);
  const id = (await here.cli("run", "nap", "--detach")).stdout.trim();
  expect((await away.cli("logs", id, "--follow")).stdout).toContain("asks for approval");

  const approving = away.start("approve", id, "--json");
  await eventually(() => expect(approving.output.stderr).toContain("nap"));
  const [listed, pruned] = await Promise.all([
    away.cli("runs", "--json"),
    away.cli("prune", "--older-than", "1ms", "--force", "--json"),
  ]);
  expect(listed.stdout).toMatch(/"status": ?"running"/);
  expect(pruned.json().removed.runs).toEqual([]);
  await postgres.restart();
  expect(await here.cli("cancel", id)).toMatchObject({ code: 0 });
  expect((await approving.done).json().status).toBe("cancelled");

  writeFileSync(go, "");
  expect((await away.cli("resume", id, "--json")).json()).toMatchObject({ status: "passed" });
  expect((await here.cli("show", id, "--json")).json().steps[1].text).toContain("rested");
});

test("a run outlives a server that drains and one that dies, and a third shows all of it", async () => {
  let release = () => {};
  const released = new Promise<string>((resolve) => (release = () => resolve("Done.")));
  const steps = [
    { id: "mend", prompt: "Mend it." },
    { id: "check", needs: "mend", gate: { run: "node test/add.test.js" } },
  ];
  const script: Script = ({ turn }) => [MEND, write("note.txt", "A note.")][turn] ?? released;
  const { here, requests } = await team(script, { mend: { workspace: { kind: "worktree" }, steps } });
  const [draining, dying] = await Promise.all([here.serve("--drain", "1s"), here.serve()]);
  const ids: string[] = [];
  for (const server of [draining, dying]) ids.push((await server.json("/api/runs", { workflow: "mend" })).id);
  await eventually(() => expect(requests).toHaveLength(6));
  const paths = ["add.js", "note.txt"].map((path) => ({ path }));
  expect(await dying.json(`/api/runs/${ids[0]}/diff`)).toMatchObject({ is_final: false, files: paths });
  draining.child.kill("SIGTERM");
  dying.child.kill("SIGKILL");
  expect((await draining.done).code).toBe(0);

  const third = await here.serve();
  const stream = await third.send(`/api/runs/${ids[1]}/events`);
  release();
  expect(await stream.text()).toMatch(/tool\.finished.*"run\.finished"/s);
  for (const id of ids) {
    const { status, proof_status, branch } = await third.settled(id);
    expect([status, proof_status]).toEqual(["passed", "passed"]);
    const view = (name: string) => third.json(`/api/runs/${id}/${name}`);
    expect((await view("graph")).steps).toMatchObject([{ status: "passed" }, { status: "passed" }]);
    expect(JSON.stringify(await view("transcript"))).toContain("Edit add.js");
    expect(await view("diff")).toMatchObject({ is_final: true, files: paths });
    await eventually(() => expect(git(here.cwd, "show", `${branch}:note.txt`)).toBe("A note."));
    expect(await view("proof/report")).toMatchObject({ verified: true, status: "passed" });
  }
  expect(requests).toHaveLength(6);
});

test("a server that cannot fetch a run's work goes on trying", async () => {
  const script: Script = ({ turn }) => {
    git(here.cwd, "config", "protocol.allow", "never");
    return turn === 0 ? write("note.txt", "A note.") : "Done.";
  };
  const { here } = await team(script, {
    note: { workspace: { kind: "worktree" }, steps: [{ id: "a", prompt: "Go." }] },
  });
  const server = await here.serve();
  const { branch } = await server.settled((await server.json("/api/runs", { workflow: "note" })).id);
  await eventually(() => expect(server.output.stderr).toContain("is not here yet"));
  git(here.cwd, "config", "--unset", "protocol.allow");
  await eventually(() => expect(git(here.cwd, "show", `${branch}:note.txt`)).toBe("A note."));
});

test("a ticket and an MCP call are worked on by a worker that shares the folders", async () => {
  const flow = JSON.stringify({ name: "whose", steps: [{ id: "say", run: "echo $WHOSE" }] });
  const it = await queue(mends, { A: "" }, {}, { ".gatework/workflows/whose.yaml": flow });
  const env = await cluster();
  await machineAt(tempDir(), { ...it.env, ...env, WHOSE: "the-workers" }).work();
  const keyless = machineAt(it.cwd, env);

  const { stderr, json } = await keyless.cli("dispatch", "--once", "--json");
  const [{ status, branch }] = json().tickets;
  expect(status, stderr).toBe("passed");
  expect(git(it.cwd, "show", `${branch}:add.js`)).toContain("a + b");
  const apart = await it.cli(["dispatch", "--once"], { ...env, GATEWORK_GIT_REMOTE: "origin" });
  expect(apart.stderr).toContain("Tickets' folders cannot travel");

  const client = new Client({ name: "test", version: "1" });
  const where = { cwd: it.cwd, env: { ...process.env, ...keyless.env }, stderr: "ignore" } as const;
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [cliPath, "mcp"], ...where }));
  onTestFinished(() => client.close());
  const name = (await client.listTools()).tools.find((tool) => tool.name.includes("whose"))?.name ?? "";
  expect(JSON.stringify(await client.callTool({ name, arguments: {} }))).toContain("the-workers");
});
