import fc from "fast-check";
import { expect, test } from "vitest";
import { resolveWorkflowServiceConfig } from "../definitions/contract/config.js";
import { readCodex } from "./dispatch/terms/codex.js";
import { ticketIn, withComment, withState } from "./dispatch/trackers/issue-file.js";
import { Refusal } from "./errors.js";
import { SCHEMES } from "./webhooks/signatures.js";

const OPTIONS = { seed: 11, numRuns: 500 };

/** The sample, with up to four of the pieces each put in the place of a few characters. */
function mutated(sample: string, pieces: string[]) {
  const edit = fc.tuple(fc.nat(sample.length), fc.nat(4), fc.constantFrom("", ...pieces));
  return fc
    .array(edit, { maxLength: 4 })
    .map((edits) => edits.reduce((text, [at, cut, piece]) => text.slice(0, at) + piece + text.slice(at + cut), sample));
}

test("an issue file that can be read takes a new state and a comment, and nothing else changes", () => {
  const sample = "---\nid: A\nstate: Todo\nlabels: [a, b]\nblocked_by:\n  - B\n---\n# Title\n\nBody\n";
  const file = { name: "a", url: "", modified: new Date(0) };
  const holds = fc.property(
    mutated(sample, ["\n", "---", " ", ":", '"', "#", "[", "status: x\n", "\t", "é"]),
    (text) => {
      let before: ReturnType<typeof ticketIn>;
      try {
        before = ticketIn(text, file);
      } catch (error) {
        return void expect(error).not.toBeInstanceOf(TypeError);
      }
      expect(ticketIn(withState(withComment(text, "Hi", "key"), "Done"), file)).toEqual({ ...before, state: "Done" });
    },
  );
  fc.assert(holds, OPTIONS);
});

test("a signed delivery of any content is read, or is refused as the sender's fault", () => {
  const sample = '{"type":"Issue","webhookEvent":"a","webhookTimestamp":1000,"data":{"id":[1]}}';
  const bodies = mutated(sample, ["payload=", "%", "[".repeat(99), '"', "null", "\uFEFF", "1e999", '"__proto__":1,']);
  const headers = new Headers({ "webhook-id": "1", "webhook-timestamp": "1" });
  const holds = fc.property(bodies, fc.constantFrom(...Object.values(SCHEMES)), (body, scheme) => {
    let delivery: ReturnType<typeof scheme.read>;
    try {
      delivery = scheme.read({ headers, body: Buffer.from(body) }, 1000);
    } catch (error) {
      return void expect(error).toBeInstanceOf(Refusal);
    }
    expect(delivery).toMatchObject({ event: expect.any(String), key: expect.stringMatching(/./) });
    if (!body.startsWith("payload=")) expect(delivery.payload).toEqual(JSON.parse(body.replace(/^\uFEFF/, "")));
  });
  fc.assert(holds, OPTIONS);
});

test("no warning of a Codex command quotes a setting's value", () => {
  const starts = mutated("/opt/bin/codex -m m-1 --config 'a=\"b c\"' app-server", [" ", "=", "-c", "--model"]);
  const holds = fc.property(
    starts,
    fc.constantFrom(" -c key=hush", " --config=key=hush", " KEY=hush"),
    (start, end) => {
      const { codex } = resolveWorkflowServiceConfig({
        config: { codex: { command: start + end } },
        prompt_template: "",
      });
      expect(readCodex(codex).warnings.join()).not.toContain("hush");
    },
  );
  fc.assert(holds, OPTIONS);
});
