import fc from "fast-check";
import { expect, test } from "vitest";
import { judged } from "../../test/support/judged.js";
import { mutationsOf } from "../../test/support/mutations.js";
import { formatReview } from "./formats/format.js";
import { REVIEW_FORMATS } from "./formats/names.js";
import { readResult } from "./tracking/read-result.js";

const issue = { title: "No check", severity: "high", filePath: "a.ts", lineNumber: 3, failureCode: "SEM-LOG/H" };

/** Of the rubric's 40, 20 and 40 points. */
const reviewOf = (errors: number, names: number, docs: number) => ({
  decision: "SOUND",
  score: 100,
  summary: "Fine.",
  categories: [
    {
      name: "code_quality",
      findings: [
        { criterion: "errors", pointsEarned: errors, pointsPossible: 40, issues: [issue] },
        { criterion: "names", pointsEarned: names, pointsPossible: 20, issues: [] },
      ],
    },
    { name: "docs", score: docs, maxScore: 40, findings: [] },
  ],
  autoFailTriggered: [],
  artifacts: [{ type: "file", path: "b.js", content: "b" }],
  domainMetrics: [{ key: "files", value: 2 }],
  analysisRecords: [{ recordId: "R", title: "T", data: [{ key: "k", value: "v" }] }],
  epistemicAssessment: { confidence: "high", groundingRatio: 1, keyUncertainties: ["None"] },
  explorationMaps: [{ metadata: {}, sections: [{ label: "L", entries: [{ key: "k", value: "v" }] }] }],
});

test("whatever is wrong with its values, a reply gives a result that can be tracked and printed", async () => {
  const property = fc.asyncProperty(mutationsOf(reviewOf(40, 20, 40)), async (reply) => {
    const result = await judged(reply);
    expect(JSON.parse(JSON.stringify(result))).toEqual(result);
    expect(readResult(result)).not.toHaveProperty("problems");
    for (const format of REVIEW_FORMATS) expect(formatReview(format, result)).not.toBe("");
    // A pass rests on points that add up.
    const points = result.categories.reduce((sum, { score }) => sum + (score ?? 0), 0);
    expect(result.passed && points < 50).toBe(false);
  });
  await fc.assert(property, { seed: 11, numRuns: 200 });
});

test("no damage to its text lets a review pass that earned no points and claims them all", async () => {
  const text = JSON.stringify(reviewOf(0, 0, 0), null, 1);
  const piece = fc.constantFrom("", '"', "{", "}", "[", "]", ",", ":", "\n", "\\", "//", "```json\n", "}\n{");
  const edits = fc.array(fc.tuple(fc.nat(text.length), fc.nat(300), piece), { minLength: 1, maxLength: 3 });
  const property = fc.asyncProperty(edits, async (all) => {
    const damaged = all.reduce((it, [at, cut, put]) => it.slice(0, at) + put + it.slice(at + cut), text);
    const { passed, categories } = await judged(damaged);
    // A cut can join a maximum to the key of the points, which is then what the reply says.
    expect(passed && categories.every(({ score }) => !score)).toBe(false);
  });
  await fc.assert(property, { seed: 11, numRuns: 500 });
});
