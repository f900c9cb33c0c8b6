import { expect, test } from "vitest";
import { tempDir } from "../../test/support/files.js";
import { eventStream, loopback } from "../../test/support/loopback.js";
import { listSessions, run } from "../index.js";

test("what a call had used stays on the bill when it fails for good", async () => {
  const start = { type: "message_start", message: { usage: { input_tokens: 1_000_000, output_tokens: 0 } } };
  const { url } = await loopback((response) =>
    response.setHeader("retry-after", "0").end(eventStream(start, { error: { type: "overloaded_error" } })),
  );
  const store = { dir: tempDir() };
  const model = { model: "mine", baseURL: url, apiKey: "dummy", catalog: { mine: { price: { input: 2, output: 9 } } } };
  expect(await run({ prompt: "Hi", options: { ...model, maxRetries: 1, cwd: tempDir(), store } })).toMatchObject({
    error_kind: "overloaded",
    num_turns: 0,
    usage: { input_tokens: 2_000_000 },
    total_cost_usd: 4,
  });
  expect(await listSessions({ store })).toMatchObject([{ total_cost_usd: 4 }]);
});
