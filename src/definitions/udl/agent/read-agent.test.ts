import { expect, test } from "vitest";
import { agentYaml, category, identity, SECTIONS, WORDS } from "../../../../test/support/agent-definitions.js";
import { readDefinition } from "../read-definition.js";

const read = (sections: object) => readDefinition(agentYaml(sections), "a.yaml");
const decisions = (more: object) => ({ decisions: { vocabulary: WORDS, ...more } });
const table = (...rows: [string, number?, number?][]) =>
  decisions({ thresholds: rows.map(([decision, min_score, max_score]) => ({ decision, min_score, max_score })) });
const scoring = (...categories: object[]) => ({ scoring: { categories } });
const face = (more: object) => ({ interface: identity("validator", more) });

type Name = keyof typeof SECTIONS;
const ofType = (type: string, names: string[]) => ({
  ...{ interface: identity(type), scoring: undefined, decisions: undefined },
  ...Object.fromEntries(names.map((name) => [name, SECTIONS[name as Name]])),
});

test.each([
  ["validator", "scoring decisions", "tasks completion rollback forecast", "TIDY"],
  ["executor", "tasks completion", "scoring decisions deductions forecast", "DONE"],
  ["analyst", "process", "tasks completion rollback forecast", "PASS"],
  ["generator", "tasks", "scoring deductions auto_fail forecast", "COMPLETE"],
  ["explorer", "mission", "scoring decisions deductions auto_fail tasks completion rollback forecast", "EXPLORED"],
  ["forecaster", "mission process", "tasks completion rollback", "PASS"],
])("the type %s needs %s, and cannot have %s", (type, needed, forbidden, positive) => {
  const needs = needed.split(" ");
  expect(read(ofType(type, needs)).reviewer).toMatchObject({ agentType: type, rubric: { vocabulary: { positive } } });
  for (const name of Object.keys(SECTIONS)) {
    const others = needs.filter((each) => each !== name);
    const attempt = () => read(ofType(type, needs.includes(name) ? others : [...needs, name]));
    if (needs.includes(name)) expect(attempt).toThrow(`${type} needs a "${name}" section`);
    else if (forbidden.split(" ").includes(name)) expect(attempt).toThrow(`${type} cannot have "${name}"`);
    else expect(attempt).not.toThrow();
  }
});

test.each([
  [decisions({}), undefined],
  [decisions({ preset: "low_risk" }), { pass: 60, warn: 40 }],
  [decisions({ preset: "quality_gate" }), { pass: 70, warn: 50 }],
  [decisions({ preset: "high_stakes" }), { pass: 80, warn: 60 }],
  [decisions({ preset: "security" }), { pass: 85, warn: 70 }],
  [decisions({ preset: "critical" }), { pass: 90, warn: 80 }],
  [table(["MESSY", 0, 54], ["MIXED", 55, 81], ["TIDY", 82, 100]), { pass: 82, warn: 55 }],
  [table(["positive", 65], ["negative", undefined, 64]), { pass: 65, warn: 65 }],
])("thresholds %#", (sections, thresholds) => {
  const { reviewer, warnings } = read(sections);
  expect([reviewer?.rubric.thresholds, warnings]).toEqual([thresholds, []]);
});

test.each([
  [face({ name: "Style Check" }), 'a.yaml:3: "name" must be lower-case words'],
  [face({ version: 1.5 }), 'a.yaml:4: "version" must be a version of three numbers'],
  [face({ version: "1.0" }), "such as 1.0.0"],
  [face({ agentType: "validater" }), 'a.yaml:8: "agentType" cannot be "validater". Did you mean "validator"?'],
  [face({ agentType: undefined, agent_type: "validator" }), '"agentType" is missing. Is "agent_type" a slip for it?'],
  [{ scoring: undefined, scorng: {} }, 'needs a "scoring" section. Is "scorng" a slip for it?'],
  [{ scoring: { ...SECTIONS.scoring, maxScore: 10 } }, '"maxScore" must be 100.'],
  [scoring(category("a", 60), category("b", 30)), "a.yaml:10: the weights add up to 90."],
  [scoring(category("a", 100, 120)), 'a.yaml:13: the criteria of "a" are worth 120 points, but its weight is 100.'],
  [scoring(category("a", 110), category("b", -10)), '"weight" must be more than 0.'],
  [scoring(category("a", 50), category("a", 50)), 'the id "a" is already used above.'],
  [scoring({ id: "a", name: "A", weight: 100, critera: [] }), 'Did you mean "criteria"?'],
  [decisions({ presett: "critical" }), 'unknown key "presett". Did you mean "preset"?'],
  [decisions({ preset: "critcal" }), 'Did you mean "critical"?'],
  [decisions({ vocabulary: { positive: "FAIL", negative: "NO" } }), "FAIL is always a negative decision"],
  [decisions({ vocabulary: { positive: "OK", negative: "ok" } }), "OK stands for two decisions."],
  [table(["TIDDY", 80]), '"TIDDY" is not in the vocabulary. Did you mean "TIDY"?'],
  [table(["TIDY"]), 'the table needs a "min_score" for TIDY.'],
  [table(["TIDY", 80], ["positive", 70]), "already has a row above"],
  [table(["TIDY", 60], ["MIXED", 70]), "MIXED starts at 70, above TIDY at 60."],
  [{ defaults: { timeout: 2 ** 31 } }, "24 days at most"],
  [
    { ...ofType("executor", ["tasks"]), completion: { vocabulary: { complete: "DONE", failed: "PASS" } } },
    'PASS is always a positive decision, so it cannot be "failed".',
  ],
  [
    { ...ofType("generator", []), tasks: { operations: [{ id: "draft" }, { id: "b", depends_on: ["drat"] }] } },
    'there is no operation "drat". Did you mean "draft"?',
  ],
])("fault %# is refused", (sections, message) => {
  expect(() => read(sections)).toThrow(message);
});

const detected = (method: string) => ({ auto_fail: { conditions: [{ id: "a", name: "A", detection: { method } }] } });

test.each([
  [{ edge_case: [] }, 'unknown key "edge_case" is ignored. Did you mean "edge_cases"?'],
  [{ defaults: { timeot: 5 } }, 'Did you mean "timeout"?'],
  [face({ tool: ["Bash"] }), 'Did you mean "tools"?'],
  [face({ tools: ["API"] }), 'cannot be given the tool "API"'],
  [face({ triggers: {} }), '"interface.triggers" is not acted on.'],
  [face({ dependencies: {} }), '"interface.dependencies" is not acted on.'],
  [{ output: { schema: "x.json" } }, '"output.schema" is not acted on.'],
  [detected("pattern"), "The engine runs no pattern"],
  [detected("tool"), "The engine runs no tool"],
  [scoring(category("a", 100, 10)), "They are scaled up to it."],
  [decisions({ ...table(["TIDY", 80]).decisions, preset: "critical" }), '"decisions.preset" is not acted on.'],
  [table(["TIDY", 80], ["MESSY", 0, 59]), "Scores from 0 to below 80 give MESSY."],
  [table(["TIDY", 80], ["MESSY", 20]), '"decisions.thresholds.min_score" is not acted on.'],
  [ofType("executor", ["tasks", "completion", "rollback"]), '"rollback" is not acted on.'],
  [ofType("generator", ["tasks", "completion", "decisions"]), '"completion.vocabulary" is not acted on.'],
])("field %# is warned of, once and with its line", (sections, message) => {
  const { warnings } = read(sections);
  expect(warnings).toEqual([expect.stringContaining(message)]);
  expect(warnings[0]).toMatch(/^a\.yaml:\d+: /);
});

test("tools in either case, defaults, conditions and fractional weights reach the reviewer", () => {
  const { reviewer } = read({
    ...face({ tools: ["read", "MCP", "Bash", "bash"], author: "Ada" }),
    ...scoring(category("a", 33.3), category("b", 33.3), category("c", 33.4)),
    ...detected("semantic"),
    defaults: { model: "haiku", timeout: 5000, max_tokens: 900, temperature: 0 },
  });
  expect(reviewer).toMatchObject({
    tools: ["bash", "mcp"],
    defaults: { model: "haiku", timeoutMs: 5000, maxTokens: 900, temperature: 0 },
    rubric: { autoFail: [{ id: "a", name: "A" }] },
    warnings: [],
  });
});

test("conditions that are turned off reach neither the rubric nor the prompt", () => {
  const { reviewer } = read({ auto_fail: { ...SECTIONS.auto_fail, enabled: false } });
  expect(reviewer?.rubric.autoFail).toEqual([]);
  expect(reviewer?.prompt).not.toContain("merge marker");
});
