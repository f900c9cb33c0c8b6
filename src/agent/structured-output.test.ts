import fc from "fast-check";
import { expect, test } from "vitest";
import { anywhere, damagedText, runs } from "../../test/support/damage.js";
import { outputReader } from "./structured-output.js";

const read = async (text: string, schema: Record<string, unknown> = {}) =>
  (await outputReader({ type: "json_schema", schema }))?.read(text);
const REFUSED = { problems: [expect.stringContaining("no valid JSON")] };

const fenced = (json: string) => `\`\`\`json\n${json}\n\`\`\``;
const FRAMES: ((json: string) => string)[] = [
  (json) => `\uFEFF ${json}\r\n`,
  (json) => `See [1] and [the "docs"](a).\n${json} is what I found :-[`,
  (json) => `A draft:\n${fenced('{"draft": 1}')}\nThe answer:\n${fenced(json)}\nRun it:\n\`\`\`sh\n[ -f a ]\n\`\`\``,
  (json) => `Like {"a": 1}, so:\r\n  \`\`\`\r\n${json}\r\n  \`\`\``,
];
const awkward = fc.string({ unit: fc.constantFrom(...'[]{}"\\\n é', "```") });
const answers = fc
  .tuple(fc.oneof(fc.jsonValue({ maxDepth: 2 }), awkward), fc.nat(2))
  .map(([answer, indent]) => JSON.stringify({ answer, padding: 1 }, null, indent));

test("an answer is read whole, wherever it stands and whatever its strings hold", async () => {
  await fc.assert(
    fc.asyncProperty(answers, fc.constantFrom(...FRAMES), async (json, frame) => {
      expect(await read(frame(json))).toEqual({ value: JSON.parse(json) });
    }),
    runs(300),
  );
});

test("an answer that is cut off gives way neither to a part of it nor to a draft", async () => {
  await fc.assert(
    fc.asyncProperty(answers, fc.constantFrom(...FRAMES), anywhere, fc.boolean(), async (json, frame, at, goesOn) => {
      const start = json.slice(0, 10 + (at % (json.length - 10)));
      const [before, after] = frame("\0").split("\0");
      expect(await read(before + start + (goesOn ? after : ""))).toEqual(REFUSED);
    }),
    runs(300),
  );
});

test("a damaged reply gives a value that fits, or problems", async () => {
  const schema = { type: "object", properties: { n: { type: "integer" } }, required: ["n"] };
  const samples = FRAMES.map((frame) => frame('{"result": {"n": 2, "s": ["a\\"]"]}}'));
  await fc.assert(
    fc.asyncProperty(damagedText(samples, [...'[]{}",:\\\n', "```", "\\ud800", "1e999", "__proto__"]), async (text) => {
      const reading = await read(text, schema);
      if ("value" in reading) expect(Number.isInteger(reading.value.n)).toBe(true);
      else expect(reading.problems.join("")).toMatch(/\w/);
    }),
    runs(500),
  );
});

test.each([
  ["a slip after a draft", `${fenced("[1]")}\nNo, rather:\n${fenced("[1, 2,]")}`],
  ["a slip beside a footnote", "As in [1], it is [10, 20,]"],
  ["a value nested too deep", `${"[".repeat(50_000)}${"]".repeat(50_000)}`],
])("%s is refused", async (_, text) => expect(await read(text, { type: "array" })).toEqual(REFUSED));
