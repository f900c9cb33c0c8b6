import { createServer } from "node:net";
import { expect, test } from "vitest";
import { run } from "../src/index.js";
import { runCli } from "./support/cli.js";
import { tempDir, writeFiles } from "./support/files.js";
import { redRepo } from "./support/red-repo.js";
import { scripted } from "./support/scripted.js";

test.each([
  ["Look around", "run() takes one object. Write run({ prompt, options: { … } })."],
  [{ prompt: "Look", model: "sonnet" }, '"model" belongs in options. Write run({ prompt, options: { model } }).'],
])("run(%j) is shown the right call", async (input, message) => {
  await expect(run(input as never)).rejects.toThrow(message);
});

test("a misspelt alias is named when the provider knows no such model", async () => {
  const { options } = await scripted([{ status: 404, message: "model: sonet" }]);
  const { errors } = await run({ prompt: "Look", options: { ...options, model: "sonet" } });
  expect(errors?.[0]).toContain("Did you mean --model sonnet?");
});

test("a model's server that is not running is said to be so", async () => {
  const server = createServer();
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  const { port } = server.address() as { port: number };
  await new Promise((resolve) => server.close(resolve));
  const { options } = await scripted([]);
  const baseURL = `http://127.0.0.1:${port}`;
  const { errors } = await run({ prompt: "Look", options: { ...options, baseURL, maxRetries: 0 } });
  expect(errors?.[0]).toContain("Start the model's server");
});

test("a gate written as a bare command is told its keys", async () => {
  const cwd = tempDir({ "a.yaml": "steps:\n  - id: tests\n    gate: npm test\n" });
  expect((await runCli(["validate", "a.yaml"], { cwd })).stderr).toMatch(
    /:3: "gate" must be a mapping.*keys are:.* run/,
  );
});

test("a misspelt check is pointed out before the agent is paid, and a new workflow is no work left out", async () => {
  const { cwd, cli } = await redRepo(() => "Done.");
  writeFiles(cwd, { ".gatework/workflows/new.yaml": "", ".gatework/workflows/helper.sh": "" });
  const { stderr } = await cli("fix", "Mend add", "--check", "no-such-pytset", "--max-rounds", "1");
  expect(stderr).toMatch(/`no-such-pytset` names a program that was not found.*▸ work/s);
  expect(stderr).toContain("1 file is left out (.gatework/workflows/helper.sh)");
});

test("doctor says once that a connector is not set up", async () => {
  expect((await runCli(["doctor"], { cwd: tempDir() })).stdout).toContain("linear: not set up. Set LINEAR_API_KEY");
});
