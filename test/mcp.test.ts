import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { exportReplay, replayWorkflow, resumeWorkflow, runWorkflow } from "../src/index.js";
import { runCli, startCli } from "./support/cli.js";
import { writeFiles } from "./support/files.js";
import { stdioServer } from "./support/mcp.js";
import { isRunning } from "./support/processes.js";
import { call, scripted } from "./support/scripted.js";

const PATIENT = { timeout: 30_000 };
const flow = (...steps: object[]) => ({
  name: "flow",
  sandbox: { mode: "off" },
  steps: steps.map((step, at) => ({ id: `s${at}`, needs: at > 0 ? [`s${at - 1}`] : [], ...step })),
});
const served = ({ tools }) => tools.filter((name) => name.startsWith("mcp__"));

test("a step's servers are held to the run's lists and to read_only, and no token is journalled", async () => {
  const look = (name) => ({ name, annotations: { readOnlyHint: true } });
  const { config } = stdioServer({ tools: ["edit", look("look"), look("pry")] });
  const { options, requests, home } = await scripted(() => "Done.");
  const report = await runWorkflow({
    ...options,
    workflow: flow(
      { prompt: "A", mcp_servers: { own: config } },
      { prompt: "B", read_only: true },
      { approval: "Go?" },
    ),
    mcpServers: { run: { ...config, env: { API_TOKEN: "tok-1234567890" } } },
    allowedTools: ["mcp__run", "mcp__own__edit"],
    disallowedTools: ["mcp__run__pry"],
  });
  expect(requests.map(served)).toEqual([["mcp__own__edit", "mcp__run__edit", "mcp__run__look"], ["mcp__run__look"]]);
  const files = readdirSync(home, { withFileTypes: true }).filter((entry) => entry.isFile());
  expect(files.map(({ name }) => readFileSync(join(home, name), "latin1")).join()).not.toContain("tok-1234567890");
  await expect(resumeWorkflow(report.id, { store: options.store }).wait()).rejects.toThrow(
    "cannot be stored: mcpServers",
  );
});

test("a step's server gets its variables, and a replay does not start it", async () => {
  const server = stdioServer({ tools: ["env"] });
  const { options, requests } = await scripted([{ calls: [call("mcp__s__env")] }, "Done."]);
  const workflow = flow({ prompt: "A", mcp_servers: { s: { ...server.config, env: { SEEN: `\${GIVEN}` } } } });
  const { id } = await runWorkflow({ ...options, workflow, env: { GIVEN: "yes" } });
  expect(JSON.parse(requests[1].toolResults[0].content).SEEN).toBe("yes");
  const recording = await exportReplay(id, { store: options.store });
  const replay = await replayWorkflow({ recording, store: options.store, cwd: options.cwd });
  expect(replay).toMatchObject({ status: "matched" });
  expect(server.pids()).toHaveLength(1);
});

test("a token that a command prints is masked, and one that the workflow holds survives a resume", async () => {
  const { config } = stdioServer({ tools: ["env"] });
  const { options, requests } = await scripted(({ turn }) =>
    turn === 0 ? { calls: [call("mcp__own__env")] } : "Done.",
  );
  const env = { ONE: "tok-of-the-run", TWO: "tok-of-the-step", THREE: "tok-as-written" };
  const own = { ...config, env: { A_TOKEN: `\${TWO}`, B_TOKEN: "tok-as-written", COPY: `\${THREE} again` } };
  const given = { ...options, env, mcpServers: { run: { ...config, env: { API_TOKEN: env.ONE } } } };
  const { id, steps } = await runWorkflow({
    ...given,
    message: `Use ${env.ONE}.`,
    workflow: flow({ run: "echo $ONE $TWO" }, { approval: "Go?" }, { prompt: "A", mcp_servers: { own } }),
  });
  expect(steps[0].text.trim()).toBe("[redacted] [redacted]");
  const { cwd: _, ...again } = given;
  await resumeWorkflow(id, { ...again, approval: { decision: "approved" } }).wait();
  expect(JSON.parse(requests[1].toolResults[0].content)).toMatchObject({
    A_TOKEN: "[redacted]",
    COPY: "[redacted] again",
  });
});

test("the run's servers are not started for a step that cannot use them", async () => {
  const server = stdioServer();
  const { options } = await scripted(["Done."]);
  const workflow = flow({ prompt: "A", toolsets: ["repo-readonly"] });
  const { status } = await runWorkflow({ ...options, workflow, mcpServers: { s: server.config } });
  expect([status, server.pids()]).toEqual(["passed", []]);
});

const s = { command: "unused" };
test.each([
  [{ agent: "codex", mcp_servers: { s } }, {}, '"mcp_servers" applies only to the built-in agent'],
  [{ agent: "codex" }, { mcpServers: { s } }, '"mcpServers" applies only to the built-in agent'],
  [{ mcp_servers: { s } }, { mcpServers: { s } }, 'an MCP server "s" already'],
  [{ mcp_servers: { s } }, {}, 'The MCP server "s" needs unused, which is not on PATH'],
  [{ mcp_servers: { s: { comand: "x" } } }, {}, 'Did you mean "command"?'],
])("servers that cannot be honoured are refused (%#)", async (step, given, message) => {
  const { options } = await scripted([]);
  await expect(runWorkflow({ ...options, ...given, workflow: flow({ prompt: "A", ...step }) })).rejects.toThrow(
    message,
  );
});

test("--mcp-config reaches a run, and a missing file is exit 2", async () => {
  const { cwd, env, requests } = await scripted(() => "Done.");
  const files = { "s.json": { mcpServers: { s: stdioServer().config } }, "flow.yaml": flow({ prompt: "A" }) };
  writeFiles(cwd, Object.fromEntries(Object.entries(files).map(([name, value]) => [name, JSON.stringify(value)])));
  expect((await runCli(["run", "flow.yaml", "--mcp-config", "s.json"], { cwd, env })).code).toBe(0);
  expect(requests.map(served)).toEqual([["mcp__s__echo"]]);
  const missing = await runCli(["fix", "Make it work", "--mcp-config"], { cwd, env });
  expect(missing).toMatchObject({ code: 2, stderr: expect.stringContaining(".mcp.json: there is no such file") });
});

test("after kill -9, neither a server nor its child is left", async () => {
  const server = stdioServer({ tools: ["hang"], stubborn: true });
  const { cwd, env } = await scripted([{ calls: [call("mcp__s__hang")] }]);
  writeFiles(cwd, { ".mcp.json": JSON.stringify({ mcpServers: { s: server.config } }) });
  const { child } = startCli(["Wait for it", "--mcp-config"], { cwd, env });
  await vi.waitFor(() => expect(server.received("tools/call")).toHaveLength(1), PATIENT);
  child.kill("SIGKILL");
  await vi.waitFor(() => expect(server.pids().map(isRunning)).toEqual([false, false]), PATIENT);
});
