import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { sandboxProblem } from "../src/workspace/sandbox/sandbox.js";
import { runCli, startCli } from "./support/cli.js";
import { writeFiles } from "./support/files.js";
import { call, scripted } from "./support/scripted.js";
import { apiOf, served } from "./support/server.js";

const PATIENCE = { timeout: 45_000, interval: 50 };
const HELD = {
  steps: [
    { id: "first", run: 'echo "${{ run.id }}" >> firsts' },
    { id: "held", needs: ["first"], run: 'touch "holding-${{ run.id }}"; until [ -e go ]; do sleep 0.05; done' },
  ],
};

/** A project whose one workflow is `work`. */
async function project(workflow: unknown, script: Parameters<typeof scripted>[0] = []) {
  const place = await scripted(script);
  const { cwd } = place;
  writeFiles(cwd, { ".gatework/workflows/work.json": JSON.stringify(workflow) });
  async function serve(...flags: string[]) {
    const server = startCli(["serve", "--port", "0", ...flags], place);
    const printed = () => /^Serving at (http:\/\/127\.0\.0\.1:\d+)\nToken: (\S+)\n/.exec(server.output.stdout);
    const [, url = "", token = ""] = await vi.waitUntil(printed, PATIENCE);
    const api = apiOf(url, token);
    const start = async (): Promise<string> => (await api.json("/api/runs", { workflow: "work" })).id;
    return { ...server, ...api, url, token, start };
  }
  return {
    ...place,
    serve,
    cli: (...args: string[]) => runCli(args, place),
    holding: (id: string) => vi.waitUntil(() => existsSync(join(cwd, `holding-${id}`)), PATIENCE),
    lines: (name: string) => readFileSync(join(cwd, name), "utf8").trim().split("\n"),
  };
}

test("after kill -9 in an agent's step the next server finishes every run, and pays for no turn twice", async () => {
  let isKilled = false;
  const { serve, requests, lines } = await project({ steps: [{ id: "work", prompt: "Note it." }] }, ({ turn }) =>
    turn === 0
      ? { calls: [call("Bash", { command: "echo once >> notes" })] }
      : { text: "Noted.", delayMs: isKilled ? 0 : 600_000 },
  );
  const first = await serve();
  const ids = [await first.start(), await first.start()];
  await vi.waitUntil(() => requests.length === 4, PATIENCE);
  first.child.kill("SIGKILL");
  await first.done;
  isKilled = true;

  const second = await serve("--max-runs", "1");
  expect(second.token).toBe(first.token);
  expect(await second.json("/api/runs?status=failed")).toEqual([]);
  for (const id of ids)
    expect(await second.settled(id)).toMatchObject({ status: "passed", steps: [{ text: "Noted." }] });
  expect(requests.map(({ turn }) => turn).sort()).toEqual([0, 0, 1, 1, 1, 1]);
  expect(lines("notes")).toEqual(["once", "once"]);
});

test("SIGTERM lets runs end, and one that outlasts the drain goes on at the next start", async () => {
  const { serve, holding, cwd, lines } = await project(HELD);
  const hasty = await serve("--drain", "1s");
  const id = await hasty.start();
  await holding(id);
  hasty.child.kill("SIGTERM");
  expect(await hasty.done).toMatchObject({ code: 0, stderr: expect.stringContaining("Waiting up to 1s for 1 run") });

  const patient = await serve("--drain", "5m");
  const stream = await patient.send(`/api/runs/${id}/events`);
  patient.child.kill("SIGTERM");
  await vi.waitUntil(async () => (await patient.json("/health")).draining, PATIENCE);
  writeFiles(cwd, { go: "" });
  expect(await stream.text()).toMatch(/"type":"run.finished","status":"passed".*\n\n$/);
  expect((await patient.done).code).toBe(0);
  expect(lines("firsts")).toEqual([id]);
});

test("a run that died on the command line is finished by its project's server", async () => {
  const place = await project(HELD);
  const run = startCli(["run", "work"], place);
  await vi
    .waitUntil(() => existsSync(join(place.cwd, "firsts")) && place.lines("firsts")[0], PATIENCE)
    .then(place.holding);
  run.child.kill("SIGKILL");
  await run.done;
  writeFiles(place.cwd, { go: "" });
  const [id = ""] = place.lines("firsts");
  expect((await (await place.serve()).settled(id)).status).toBe("passed");
  expect(place.lines("firsts")).toEqual([id]);
});

test("the other commands show, follow and cancel a server's live and queued runs", async () => {
  const place = await project(HELD);
  const { cli } = place;
  const server = await place.serve("--max-runs", "1");
  const [live, dropped, followed] = [await server.start(), await server.start(), await server.start()];
  const logs = startCli(["logs", followed, "--follow"], place);

  const [listed, shown, clash, misnamed] = await Promise.all([
    cli("runs"),
    cli("show", dropped),
    cli("serve", "--port", new URL(server.url).port),
    cli("serve", "--allow-host", "https://runs.example"),
  ]);
  expect(listed.stdout).toMatch(new RegExp(`TRIGGER.*\n${followed} +queued .* api +work\n.*\n${live} +running`));
  expect(shown.stdout).toMatch(/work queued.*\n +Trigger +api\n +Queued +for `gatework serve`/);
  expect(clash).toMatchObject({ code: 2, stderr: expect.stringContaining("another program has that port") });
  expect(misnamed).toMatchObject({ code: 2, stderr: expect.stringContaining("Give a name alone") });

  await vi.waitUntil(() => logs.output.stdout.includes("work started"), PATIENCE);
  for (const id of [dropped, live]) expect((await cli("cancel", id, "--json")).json().status).toBe("cancelled");
  writeFiles(place.cwd, { go: "" });
  expect(await logs.done).toMatchObject({ code: 0, stdout: expect.stringMatching(/run passed\n$/) });
  expect(place.lines("firsts")).toEqual([live, followed]);
});

test("a run is rejected, resumed, approved and cancelled over HTTP", async () => {
  const ask = { id: "ask", approval: { message: "Go?" } };
  const { serve } = await project({ steps: [ask, { id: "held", needs: ["ask"], run: "sleep 60" }] });
  const { start, json, settled } = await serve();
  const id = await start();
  expect((await settled(id)).waiting).toMatchObject([{ step: "ask", reason: "approval" }]);
  await json(`/api/runs/${id}/reject`, { comment: "Not yet.", by: "ops" });
  const rejected = await settled(id);
  expect([rejected.status, rejected.steps[0].data]).toMatchObject(["failed", { by: "ops", comment: "Not yet." }]);
  await json(`/api/runs/${id}/resume`, {});
  expect((await settled(id)).status).toBe("waiting");
  expect((await json(`/api/runs/${id}/approve`, {})).status).toBe("running");
  expect(await json(`/api/runs/${id}/cancel`, { reason: "Enough." })).toMatchObject({
    status: "cancelled",
    errors: expect.arrayContaining(["Enough."]),
  });
});

const prying = [{ calls: [call("Bash", { command: 'env; cat "$GATEWORK_HOME/server-token"' })] }, "Done."];

test("a made token is in no agent's environment, and is redacted where an agent finds it", async () => {
  const { serve, requests, home } = await project({ steps: [{ id: "work", prompt: "Look." }] }, prying);
  const { start, settled, token } = await serve();
  await settled(await start());
  expect(statSync(join(home, "server-token")).mode & 0o777).toBe(0o600);
  const seen = requests[1]?.toolResults[0]?.content;
  expect(seen).not.toContain(token);
  expect(seen?.match(/^.*\[redacted\].*$/gm)).toEqual(["[redacted]"]);
});

test.skipIf(await sandboxProblem(process.env))("a made token cannot be read in the sandbox", async () => {
  const workflow = { sandbox: { mode: "required" }, steps: [{ id: "work", prompt: "Look." }] };
  const { serve, requests } = await project(workflow, prying);
  const { start, settled } = await serve();
  await settled(await start());
  expect(requests[1]?.toolResults[0]?.content).toMatch(/server-token: (No such file|Operation not permitted)/);
});

test("--check is what a gate runs, and neither it nor --agent stops a workflow that has no use for it", async () => {
  const { serve, cwd } = await project({ steps: [{ id: "say", run: "true" }] });
  writeFiles(cwd, { ".gatework/workflows/gated.json": JSON.stringify({ steps: [{ id: "gate", gate: {} }] }) });
  const { start, settled, json } = await serve("--check", "exit 7", "--agent", "builtin", "--no-sandbox");
  expect((await settled(await start())).status).toBe("passed");
  const gated = await settled((await json("/api/runs", { workflow: "gated" })).id);
  expect(gated).toMatchObject({ status: "failed", steps: [{ text: expect.stringContaining("exit 7") }] });
});

test("a made token is not sent to a server that RemoteTrigger is pointed at", async () => {
  const script = [{ calls: [call("RemoteTrigger", { workflow: "work" })] }, "Done."];
  const work = { steps: [{ id: "work", prompt: "Go." }] };
  const { url } = await served();
  const env = { GATEWORK_SERVER_TOKEN: "", GATEWORK_SERVER_URL: url };
  const own = await served({ work }, { script, run: { env, toolsets: ["automation"] } });
  const api = apiOf(own.url, own.token);
  await api.settled((await api.json("/api/runs", { workflow: "work" })).id);
  expect(own.requests[1]?.toolResults[0]?.content).toContain("needs its token");
});

test("a token that is short enough to guess gets a warning", async () => {
  const place = await scripted([]);
  const server = startCli(["serve", "--port", "0"], { ...place, env: { ...place.env, GATEWORK_SERVER_TOKEN: "abc" } });
  await vi.waitUntil(() => server.output.stdout.includes("Serving at"), PATIENCE);
  server.child.kill("SIGTERM");
  await server.done;
  expect(server.output.stdout).toMatch(/Dashboard: \S+\/ \(sign in with GATEWORK_SERVER_TOKEN\)\nRuns start in \//);
  expect(server.output.stderr).toContain("GATEWORK_SERVER_TOKEN is short enough to guess");
});
