import fc from "fast-check";
import { expect, test } from "vitest";
import { exec, loadTeam, teamYml } from "../../../test/support/teams.js";
import { Expressions } from "../../workflow/expressions.js";
import type { Workflow } from "../../workflow/schema.js";
import { render } from "../../workflow/template.js";

const DATA = { sources: { "ticket.json": { key: "A-1" } }, results: [{ exit_code: 7 }], "a-b": { in: 1, package: 2 } };

/** The role as its agent would get it. */
function filled(role: string) {
  const phases = [
    { name: "fetch.v2", agent: "mine", sources: [{ name: "ticket.json", ref: "$(inputs.the-ticket)" }] },
    { name: "write", depends_on: ["fetch.v2"] },
    exec("later", "true"),
  ];
  const team = loadTeam({ "team.yml": teamYml(phases, { inputs: [{ name: "the-ticket" }] }), "roles/write.md": role });
  const { prompt } = (team.value as Workflow).steps[1] as { prompt: string };
  const expressions = new Expressions({ "the-ticket": { type: "string" } }, ["fetch-v2"]);
  return render(prompt, (source) => expressions.evaluate(source, { inputs: () => "T", steps: () => ({ data: DATA }) }));
}

test.each([
  ["$(inputs.the-ticket), $$(inputs.the-ticket)", "T, $T"],
  ["$(handoff.fetch.v2.sources.ticket_json.key)", "A-1"],
  ["$(handoff.fetch.v2.results.0.exit_code) $(handoff.fetch.v2.results[0].exit_code)", "7 7"],
  ["$(handoff.fetch.v2.a-b.in) $(handoff.fetch.v2.a-b.package)", "1 2"],
  ["{{inputs.the-ticket}} {{ inputs.the-ticket }} {{ inputs.other }}", "T T {{ inputs.other }}"],
  ["$(handoff.fetch.v2)", JSON.stringify(DATA)],
  ["$(date) $(build.sh -l) $(run.sh $(inputs.the-ticket))", "$(date) $(build.sh -l) $(run.sh T)"],
  ["${{ secrets.TOKEN }} ${{ inputs.the-ticket }}", "${{ secrets.TOKEN }} ${{ inputs.the-ticket }}"],
])("%s reaches the agent as %s", (role, expected) => {
  expect(filled(role)).toBe(expected);
});

test.each([
  ["$(inputs.the-tiket)", 'Did you mean "the-ticket"?'],
  ["$(input.the-ticket)", "Did you mean $(inputs.the-ticket)?"],
  ["$(handoff.latr.x)", 'Did you mean "later"?'],
  ["$(handoff.later.x)", 'Add it to the depends_on of "write"'],
  ["$(handoff.fetch.v2..x)", "broken path"],
  ["$(dirs.files)", "is not supported"],
  ["{{settings.agents.jira.api_token}}", "may be a credential"],
])("%s is refused at its line of the role", (variable, advice) => {
  expect(() => filled(`First.\n${variable}`)).toThrow(`roles/write.md:2: ${variable}`);
  expect(() => filled(variable)).toThrow(advice);
});

test("text around a variable stays text, whatever dollars, braces and quotes it has", () => {
  const noise = fc.string({ unit: fc.constantFrom("$", "{", "}", "${{", "}}", '"', "'", "\\", "(", "x") });
  fc.assert(
    fc.property(noise, noise, (before, after) => {
      expect(filled(`${before}$(inputs.the-ticket)${after}`)).toBe(`${before}T${after}`);
    }),
  );
});
