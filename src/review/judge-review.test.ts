import fc from "fast-check";
import { expect, test } from "vitest";
import { judged } from "../../test/support/judged.js";
import type { AgentResult } from "./result.js";

const points = (criterion: string, pointsEarned: unknown) => ({ criterion, pointsEarned });
const code = (score: unknown, ...findings: unknown[]) => ({ name: "code_quality", score, findings });
const docs = { name: "2. DOCUMENTATION (40 points)", score: 40 };
const codes = (result: AgentResult) => result.degradationMarkers.map((marker) => marker.code);
const scoring = (score: number) => ({ categories: [code(score - 40), docs] });

test.each([
  ["criteria beat the category", [code(60, points("errors", 10), points("Clear Names", "5/20")), docs], 55, []],
  [
    "the rubric's maximum holds",
    [code(0, points("errors", 99), points("names", -4)), { ...docs, score: 500, maxScore: 500 }],
    80,
    [],
  ],
  ["the category fills in for a criterion", [code(60, points("errors", 10)), docs], 70, []],
  ["a repeated criterion has its lowest points", [code(60, points("errors", 0), points("errors", 40)), docs], 60, []],
  ["invented and repeated categories earn nothing", [code(10), code(60), { name: "vibes", score: 50 }, docs], 50, []],
  ["categories and criteria as objects", { code_quality: { criteria: { errors: 40, names: 1 } }, docs: 40 }, 81, []],
  ["a missing category", [code(60)], 60, ["score.category-missing"]],
  ["a missing criterion", [code(null, points("errors", 40)), docs], 80, ["score.criterion-missing"]],
  ["another scale", [code(60), { name: "docs", score: "45/100" }], 100, ["score.wrong-scale"]],
])("%s", async (_name, categories, score, markers) => {
  const result = await judged({ score: 99, categories });
  expect(result).toMatchObject({ score, maxScore: 100, claimed: { score: 99 }, passed: markers.length === 0 });
  expect(codes(result)).toEqual(markers);
});

test("criteria are scaled to their category's weight", async () => {
  const categories = [{ id: "a", name: "A", weight: 100, criteria: [{ id: "b", name: "B", points: 3 }] }];
  const result = await judged({ categories: [{ name: "a", findings: [points("b", 2)] }] }, { rubric: { categories } });
  expect(result.categories).toEqual([
    {
      name: "A",
      score: 66.67,
      maxScore: 100,
      findings: [{ criterion: "B", pointsEarned: 2, pointsPossible: 3, issues: [] }],
    },
  ]);
});

test("a bare score is only a claim, and a bare word earns nothing: neither passes", async () => {
  const result = await judged({ decision: "PASS", score: 140 });
  expect(result).toMatchObject({ score: 100, decision: "SOUND", completeness: "partial", passed: false });
  expect(codes(result)).toEqual(["score.unverified"]);
  expect(await judged({ decision: "SOUND" })).toMatchObject({ score: 0, passed: false, completeness: "partial" });
});

test.each([
  [75, {}, "SOUND", [75, 50]],
  [74, {}, "SHAKY", [75, 50]],
  [49, {}, "BROKEN", [75, 50]],
  [74, { rubric: { vocabulary: { positive: "YES", negative: "NO" } } }, "NO", [75, 50]],
  [65, { rubric: { thresholds: { pass: 60, warn: 40 } } }, "SOUND", [60, 40]],
  [65, { rubric: { thresholds: { pass: 60, warn: 40 } }, thresholds: { pass: 90 } }, "SHAKY", [90, 40]],
  [44, { thresholds: { pass: 45 } }, "BROKEN", [45, 45]],
  [78, { thresholds: { warn: 80 } }, "BROKEN", [80, 80]],
])("%d with %j is %s", async (score, more, decision, [pass, warn]) => {
  expect(await judged(scoring(score), more)).toMatchObject({ decision, thresholds: { pass, warn } });
});

test("the engine's decision stands against the model's", async () => {
  const result = await judged({ ...scoring(45), decision: "SOUND" });
  expect(result).toMatchObject({ decision: "BROKEN", passed: false, completeness: "complete" });
  expect(codes(result)).toEqual(["decision.overridden"]);
});

const critical = { issues: [{ title: "Loses data", severity: "critical" }] };
test.each([
  ["a critical finding", { ...scoring(95), ...critical }, undefined, "BROKEN", "decision.contradicted"],
  ["a far lower total", { ...scoring(95), score: 20 }, undefined, "BROKEN", "decision.contradicted"],
  ["a slip in its sum", { ...scoring(78), score: 68 }, undefined, "SOUND", "decision.overridden"],
  ["a caller's lower bar", { ...scoring(45), ...critical }, { pass: 40 }, "SOUND", "decision.overridden"],
])("a refusal beside points that pass, with %s", async (_name, reply, thresholds, decision, marker) => {
  const result = await judged({ ...reply, decision: "BROKEN" }, { thresholds });
  expect([result.decision, result.passed, codes(result)]).toEqual([decision, decision === "SOUND", [marker]]);
});

test.each([
  [["AF-1: a key"], ["AF-1"], false],
  [[{ name: "Secret in source" }], ["AF-1"], false],
  [{ "AF-1": true }, ["AF-1"], false],
  [[{ id: "AF-1", triggered: false }, "none"], [], true],
  [["a leaked key"], [], false],
  [true, [], false],
])("automatic failures %j", async (reported, autoFailTriggered, passed) => {
  expect(await judged({ ...scoring(100), autoFailTriggered: reported })).toMatchObject({
    score: 100,
    autoFailTriggered,
    passed,
  });
});

test.each([
  [{ decision: "sound" }, undefined, "SOUND", "positive", null],
  [{ decision: "BROKEN", score: 120 }, { pass: 50 }, "BROKEN", "negative", 100],
  [{ decision: "EXPLORED", score: 10 }, undefined, "EXPLORED", "positive", 10],
  [{ decision: "EXPLORED", score: 10 }, { pass: 50 }, "BROKEN", "negative", 10],
  [{ decision: "MAYBE" }, undefined, "MAYBE", "neutral", null],
  [{ score: 90 }, undefined, "FAIL", "negative", 90],
])("without a rubric, %j under %j is %s", async (reply, thresholds, decision, decisionCategory, score) => {
  const result = await judged(reply, { rubric: { categories: [] }, thresholds });
  expect(result).toMatchObject({ decision, decisionCategory, score, passed: decisionCategory === "positive" });
});

test("an unparsable, guessed, degraded or crashed review does not pass", async () => {
  const results = await Promise.all([
    judged("Lovely."),
    judged("Score: 99"),
    judged(scoring(100), { markers: [{ code: "steps.near-exhaustion", phase: "execution", severity: "degraded" }] }),
    judged(scoring(100), { fault: { kind: "timeout", message: "Too slow." } }),
  ]);
  expect(
    results.map((result) => [result.passed, result.decision, result.score, result.completeness, codes(result)[0]]),
  ).toEqual([
    [false, "FAIL", null, "failed", "extraction.failed"],
    [false, "SOUND", 99, "partial", "extraction.low-confidence"],
    [false, "SOUND", 100, "partial", "steps.near-exhaustion"],
    [false, "BROKEN", 100, "failed", "execution.crashed"],
  ]);
});

test("findings of invented categories are kept, and a second listing is not", async () => {
  const categories = [
    code(60, { criterion: "errors", issues: ["A"] }),
    { name: "vibes", score: 9, issues: ["B"] },
    docs,
  ];
  const result = await judged({ categories, recommendations: ["A", { title: "C", category: "docs" }] });
  expect(result.recommendations).toMatchObject([
    { title: "A", agent: "checker", category: "Code Quality", criterion: "Handles Errors" },
    { title: "B", category: "vibes" },
    { title: "C", category: "Documentation" },
  ]);
  expect(result.categories[2]).toMatchObject({ name: "vibes", score: null, findings: [{ issues: [{ title: "B" }] }] });
});

test("a flood keeps its most severe findings, and is partial", async () => {
  const issues = [
    ...Array.from({ length: 1000 }, (_, index) => `${index}`),
    { title: "x".repeat(600_000), severity: "high" },
  ];
  const { recommendations, completeness, rawOutput } = await judged({ score: 90, issues });
  expect([recommendations.length, recommendations.at(-1)?.title.length, completeness]).toEqual([1000, 300, "partial"]);
  expect(rawOutput.length).toBeLessThan(530_000);
});

test("the analysis takes the analysis object first, and keeps the engine's metrics", async () => {
  const result = await judged({
    ...scoring(90),
    artifacts: [{ path: "a.md", content: " A\n" }, { content: "x".repeat(100_001) }, {}],
    auditImplications: ["outer"],
    epistemicAssessment: { confidence: "High", groundingRatio: 7 },
    analysis: {
      audit_implications: ["inner"],
      system_metrics: { costUsd: 0, files: 3, ok: true, by: [1] },
      records: [{ id: "x".repeat(30), data: [{ key: "k", value: "v" }] }],
    },
  });
  expect(result.analysisSummary).toMatchObject({
    decisionVocabulary: "SOUND/SHAKY/BROKEN",
    categoryScores: [
      { name: "Code Quality", weight: 60, score: 50 },
      { weight: 40, score: 40 },
    ],
    systemMetrics: { costUsd: 0.5, files: 3, ok: true, by: "[1]", extractionMethod: "whole_json" },
    auditImplications: ["inner"],
    epistemicAssessment: { confidence: "high", groundingRatio: null },
  });
  expect(result.artifacts.map(({ content }) => content?.length)).toEqual([3, 100_000, undefined]);
  expect(result.analysisRecords).toMatchObject([
    { recordType: "evidence_finding", recordId: `${"x".repeat(19)}…`, data: [{ key: "k", value: "v" }] },
  ]);
});

test("records fall back on maps and then on findings, and weights on equal shares", async () => {
  const reply = { decision: "EXPLORED", categories: [{ name: "a", issues: ["A"] }, { name: "b" }] };
  const explorationMaps = [
    { sections: [{ type: "topology", label: "Parts", entries: [{ key: "cli", value: "top" }] }] },
  ];
  expect((await judged({ ...reply, explorationMaps })).analysisRecords).toMatchObject([{ title: "Parts: cli" }]);
  expect(await judged(reply, { rubric: { categories: [] } })).toMatchObject({
    analysisRecords: [{ title: "A" }],
    analysisSummary: { categoryScores: [{ weight: 50 }, { weight: 50 }] },
  });
});

test("whatever the reply, the result is plain, adds up, and passes only when whole", async () => {
  const any = fc.oneof(fc.integer({ min: -20, max: 120 }), fc.double(), fc.jsonValue({ maxDepth: 2 }));
  const finding = fc.record({ criterion: fc.constantFrom("errors", "names", "x"), pointsEarned: any, issues: any });
  const category = fc.record({
    name: fc.constantFrom("code_quality", "docs", "x"),
    score: any,
    findings: fc.array(finding, { maxLength: 3 }),
  });
  const reply = fc.record({
    score: any,
    categories: fc.array(category, { minLength: 1, maxLength: 5 }),
    analysis: any,
    artifacts: any,
    domainMetrics: any,
  });
  const property = fc.asyncProperty(reply, async (given) => {
    const result = await judged({ ...given, decision: "SOUND" });
    expect(JSON.parse(JSON.stringify(result))).toEqual(result);
    expect(result.score).toBeCloseTo(result.categories.reduce((sum, { score }) => sum + (score ?? 0), 0));
    for (const { score, maxScore } of result.categories)
      expect(score === null || (score >= 0 && score <= (maxScore ?? 0))).toBe(true);
    expect(result.passed).toBe(result.completeness === "complete" && (result.score ?? 0) >= 50);
    if (!given.categories.some(({ name }) => name === "docs")) expect(result.passed).toBe(false);
  });
  await fc.assert(property, { seed: 7, numRuns: 300 });
});
