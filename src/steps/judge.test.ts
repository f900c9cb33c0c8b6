import fc from "fast-check";
import { expect, test } from "vitest";
import { mutationsOf } from "../../test/support/mutations.js";
import { readRuling } from "./judge.js";

test.each([
  ["PASS", { verdict: "pass", reason: "" }],
  ["All is covered.\r\n**Verdict: PASS**", { verdict: "pass", reason: "All is covered." }],
  [
    "ROUTE:mend - the empty list is untested",
    { verdict: "route", route: "mend", reason: "the empty list is untested" },
  ],
  ['```json\n{"verdict":"escalate","reason":"Unclear."}\n```', { verdict: "escalate", reason: "Unclear." }],
])("%j is a verdict", (reply, ruling) => {
  expect(readRuling(reply, ["mend"])).toEqual(ruling);
});

test.each([
  "",
  "I cannot PASS this.",
  "PASS\nESCALATE",
  "ROUTE:elsewhere",
  "Passing tests are not enough.",
  "PASS - it builds\nFAIL - it has no tests",
  "The runner printed:\nPASS\n\n**Verdict: FAIL**",
  '{"verdict":"no","reason":"PASS"}',
  '{"verdict":{"toString":1}}',
])("%j is none", (reply) => {
  expect(readRuling(reply, ["mend"])).toBeUndefined();
});

test("no reply passes that holds another verdict too", () => {
  const passing = fc.constantFrom("PASS", "> **PASS**", "Pass: it builds", "", "```", "Verdict:");
  const against = fc.constantFrom("FAIL", "Verdict: REJECTED", "ESCALATE", "**ROUTE: mend**", "ROUTE:other - why");
  const lines = fc.array(fc.oneof(passing, fc.string()));
  const property = fc.property(lines, against, lines, (before, line, after) => {
    expect(readRuling([...before, line, ...after].join("\n"), ["mend"])?.verdict).not.toBe("pass");
  });
  fc.assert(property, { seed: 11, numRuns: 300 });
});

test("in JSON, only the verdict can pass", () => {
  const property = fc.property(mutationsOf({ verdict: "route", route: "mend", reason: "PASS" }), (reply) => {
    expect([undefined, "route"]).toContain(readRuling(JSON.stringify(reply), ["mend"])?.verdict);
  });
  fc.assert(property, { seed: 11, numRuns: 300 });
});

test.each(["_", " ", "*", "a_", "-"])("a long run of %j is read at once", (piece) => {
  for (const start of ["", "Verdict", "PASS", "ROUTE:", "ROUTE:a"])
    expect(readRuling(`${start}${piece.repeat(300_000)}!`, ["mend"])).toBeUndefined();
});
