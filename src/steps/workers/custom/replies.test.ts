import fc from "fast-check";
import { expect, test } from "vitest";
import { mutationsOf } from "../../../../test/support/mutations.js";
import { isRecord } from "../../../core/values.js";
import type { Job, Operator } from "../worker.js";
import { Replies } from "./replies.js";

const usage = { model: "m", input_tokens: 9, output_tokens: 2, cost_usd: 0.1 };
const OPENING = [
  { type: "progress", kind: "tool", text: "Reading" },
  { type: "session", id: "s" },
];
const ENDINGS = [
  [{ type: "result", text: "Done.", data: { n: 1 }, usage }],
  [{ type: "result", error: "No.", usage }],
  [{ type: "result", out_of: "quota" }],
  [
    { type: "result", text: "Done." },
    { type: "result", error: "No." },
  ],
];

test("damaged lines finish a job only with one result that names no fault, and else say why not", async () => {
  const job = { report() {}, keepSession: async () => {} } as unknown as Job;
  const streams = fc.oneof(...ENDINGS.map((ending) => mutationsOf([...OPENING, ...ending])));
  const property = fc.asyncProperty(streams, fc.boolean(), async (stream, isClean) => {
    const lines = (stream as unknown[]).filter(isRecord);
    const replies = new Replies("mine", job, { modelOptions: {} } as Operator);
    for (const line of lines) replies.read(line);
    const work = await replies.conclude({ isClean, ending: "exited", log: "" });

    const results = lines.filter(({ type }) => type === "result");
    if (work.ending === "finished") {
      expect([isClean, results.length, results[0]?.error ?? results[0]?.out_of ?? null]).toEqual([true, 1, null]);
      expect([work.text, work.data]).toEqual([results[0]?.text ?? "", results[0]?.data ?? null]);
    } else expect(work.error).toMatch(/^The agent "mine" (gave|ran out|failed|exited|ended)/);
    const { usage: tokens = {}, costUsd = 0 } = work.spent?.spend ?? {};
    expect([...Object.values(tokens), costUsd ?? 0].every((n) => Number.isFinite(n) && Number(n) >= 0)).toBe(true);
  });
  await fc.assert(property, { seed: 11, numRuns: 400 });
});
