import { expect, test } from "vitest";
import { runWorkflow } from "../src/index.js";
import { tempDir } from "./support/files.js";
import { loopback } from "./support/loopback.js";

test("an input stays one value in what a curl step and a curl notification send", async () => {
  const { url, received } = await loopback((response) => response.end("ok"));
  const text = 'a", "admin": "yes';
  const request = { url, body: '{"text": "${{ inputs.text }}"}' };
  const workflow = {
    name: "post",
    inputs: { text: { type: "string" } },
    notify: { on_complete: { agent: "curl", ...request } },
    steps: [{ id: "post", uses: "curl", with: request }],
  };
  await runWorkflow({ workflow, inputs: { text }, cwd: tempDir(), env: { GATEWORK_HOME: tempDir() } });
  expect(received.map(({ body }) => JSON.parse(body))).toEqual([{ text }, { text }]);
});

test.each([
  ["sent", 200, false],
  ["refused", 404, false],
  ["only shown", 200, true],
])("a webhook's path is not in the report of a write that was %s", async (_, status, dryRun) => {
  const { url } = await loopback((response) => response.writeHead(status).end("No hook at /hooks/the-secret."));
  const workflow = { name: "post", steps: [{ id: "post", uses: "curl.send", with: { url: "${{ env.HOOK }}" } }] };
  const env = { GATEWORK_HOME: tempDir(), HOOK: `${url}/hooks/the-secret` };
  const report = JSON.stringify(await runWorkflow({ workflow, cwd: tempDir(), env, dryRun }));
  expect(report).toContain(new URL(url).host);
  expect(report).not.toContain("the-secret");
});
