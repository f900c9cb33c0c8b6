import { stringify } from "yaml";
import type { ReviewRequest } from "../../src/client/review/request.js";
import { startFlow } from "../../src/client/review/start-flow.js";
import type { RunOptions } from "../../src/client/runs/options.js";
import { ConfigurationError } from "../../src/core/errors.js";
import { readDefinition } from "../../src/definitions/udl/read-definition.js";
import type { DefinitionType, Resolve, ResolvedDefinition, Reviewer } from "../../src/review/definition.js";
import type { ReviewResult } from "../../src/review/result.js";
import type { ScriptedReply } from "../../src/testing/script.js";
import { tempDir } from "./files.js";
import { scriptedReviewer } from "./scripted-reviewer.js";

function yamlOf(type: DefinitionType, body: object, name = "flow") {
  const about = { name, version: "1.0.0", displayName: name, description: name, domain: "software" };
  return stringify({
    [type]: { ...body, interface: { ...about, ...(type === "agent" && { agentType: "validator" }) } },
  });
}

export function define(type: DefinitionType, body: object, name = "flow"): ResolvedDefinition {
  const yaml = yamlOf(type, body, name);
  return {
    ...readDefinition(yaml, `${name}.yaml`),
    name,
    version: "1.0.0",
    source: "project",
    location: `${name}.yaml`,
    yaml,
  };
}

const agentBody = (name: string) => ({
  mission: { opener: `You are <${name}>.` },
  scoring: { categories: [{ id: "all", name: "All", weight: 100, criteria: [{ id: "it", name: "It", points: 100 }] }] },
  decisions: { vocabulary: { positive: "PASS", conditional: "WARN", negative: "FAIL" } },
  auto_fail: { conditions: [{ id: "leak", name: "A leak" }] },
});

/** A reviewer with no rubric, whose decision is `word`. */
export function saying(word: string): ResolvedDefinition {
  const agent = define("agent", agentBody(`says-${word}`), `says-${word}`);
  const reviewer = agent.reviewer as Reviewer;
  return { ...agent, reviewer: { ...reviewer, rubric: { ...reviewer.rubric, categories: [] } } };
}

const nameIn = (system: string) => /You are <([\w-]+)>/.exec(system)?.[1] ?? "";

/** A reviewer does what its name says: `a-90` scores 90, `leak-90` fails itself too, and `crash` and `junk` give no review. */
function replyOf(name: string): ScriptedReply {
  if (name.startsWith("crash")) return { status: 400, message: "No." };
  if (name.startsWith("says-")) return JSON.stringify({ decision: name.slice("says-".length) });
  if (name === "junk") return "Looks fine to me.";
  const score = Number(/\d+$/.exec(name)?.[0] ?? 100);
  const issues = [{ title: "Unclear", severity: "low", filePath: "a.js", lineNumber: 1 }];
  const categories = [{ name: "all", findings: [{ criterion: "it", pointsEarned: score, issues }] }];
  const text = JSON.stringify({
    decision: "PASS",
    score,
    categories,
    autoFailTriggered: name.startsWith("leak") ? ["leak"] : [],
  });
  return { text, usage: { input_tokens: 10, output_tokens: 5 } };
}

/** `hang` never answers, and a `late-…` reviewer answers only once `hang` has been asked. */
export async function flowRig(others: ResolvedDefinition[] = []) {
  let markHung = () => {};
  const hung = new Promise<void>((resolve) => (markHung = resolve));
  let release = () => {};
  const released = new Promise<void>((resolve) => (release = resolve));
  const model = await scriptedReviewer(async ({ system }) => {
    const name = nameIn(system);
    if (name === "hang") markHung();
    await (name === "hang" ? released : name.startsWith("late") && hung);
    return replyOf(name);
  });
  const target = tempDir({ "a.js": "let a;\n" });
  const resolve: Resolve = async (ref) => {
    if (ref === "missing") throw new ConfigurationError("There is no such definition.");
    return others.find(({ name }) => name === ref) ?? define("agent", agentBody(ref), ref);
  };
  const start = (definition: ResolvedDefinition, request: Partial<ReviewRequest> = {}, run: RunOptions = {}) =>
    startFlow(definition, { target, ...request }, resolve, { ...model.options, ...run });
  const run = async <Type extends Exclude<DefinitionType, "agent">>(
    type: Type,
    body: object,
    request?: Partial<ReviewRequest>,
    options?: RunOptions,
  ) => (await (await start(define(type, body), request, options)).wait()) as Extract<ReviewResult, { type: Type }>;
  return {
    ...model,
    target,
    hung,
    release,
    start,
    run,
    asked: () => model.requests.map(({ system }) => nameIn(system)),
  };
}
