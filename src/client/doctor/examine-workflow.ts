import { childEnvironment, keysIn } from "../../core/environment.js";
import { DefinitionError, messageOf } from "../../core/errors.js";
import { redactor } from "../../core/redact.js";
import { count } from "../../core/text.js";
import { type PlanTree, planTree } from "../../definitions/plan-tree.js";
import { BUILT_IN_AGENTS } from "../../steps/built-in-options.js";
import type { Switchboard } from "../../steps/connector/switchboard.js";
import { findDeclaration, workerNames } from "../../steps/workers/find-worker.js";
import { findProgram } from "../../steps/workers/program.js";
import { plansIn, stepsIn } from "../../workflow/plan.js";
import type { WrittenStep } from "../../workflow/step-schemas.js";
import { problemsIn } from "../authoring/validate.js";
import { drawCharter } from "../runs/charter.js";
import { confinementOf } from "../runs/confinement.js";
import { switchboardFor } from "../runs/connectors.js";
import { equipRun } from "../runs/equip.js";
import { type Given, planningFor, settle } from "../runs/operator.js";
import type { RunOptions, WorkflowOptions } from "../runs/options.js";
import { checkSettings } from "./agent-checks.js";
import { type AgentFacts, examineCast } from "./cast-checks.js";
import { type Check, type DoctorCheck, type DoctorReport, type Finding, fail, ok, warn } from "./check.js";
import { clusterChecks } from "./cluster-checks.js";
import { stateOf } from "./connector-check.js";
import { reportOf, runChecks } from "./examine.js";
import { checkStore } from "./machine-checks.js";

export interface AgentsReport extends DoctorReport {
  readonly agents: readonly AgentFacts[];
}

interface Examined {
  readonly checks: readonly DoctorCheck[];
  readonly agents: readonly AgentFacts[];
  readonly secrets: readonly string[];
}

/** Whether an agent, or else the connector of that name, could take a step here. Every fault is a check in the report. */
export function examineAgent(name: string, options: RunOptions): Promise<AgentsReport> {
  return report(options, "agent", async (given) => {
    const switchboard = switchboardFor(given);
    const agents = [...Object.keys(BUILT_IN_AGENTS), ...workerNames({ agents: {}, dir: given.cwd }, given.operator)];
    if (!agents.includes(name) && switchboard.has(name)) return examineConnector(name, switchboard, given);
    const { plan } = planTree({ steps: [stepFor(name, given)] }, { values: {} }, planningFor(given));
    const { findings, ...cast } = await examineCast(plan, given);
    return { ...cast, checks: findings.map(({ steps, ...finding }) => ({ ...finding, category: "provider" })) };
  });
}

async function examineConnector(name: string, switchboard: Switchboard, given: Given): Promise<Examined> {
  const connector = await switchboard.load(name);
  const { written, warning } = switchboard.wiring.settingsOf(name);
  const { secrets } = await switchboard.credentialsOf([name]);
  const run = (): Finding => {
    const { status, message } = stateOf(name, connector, switchboard.wiring.env, written);
    const lines = [
      `${connector.title} is a connector, and is ${message}`,
      `Actions: ${Object.keys(connector.actions).join(", ")}. No request was sent.`,
    ];
    return {
      status: warning && status === "ok" ? "warn" : status,
      message: [...lines, warning ?? []].flat().join("\n"),
    };
  };
  return { checks: await runChecksOn(given, [{ name, category: "provider", run }]), agents: [], secrets };
}

/** The same for a whole workflow, whose required inputs may be left out. */
export function examineWorkflow(options: WorkflowOptions): Promise<AgentsReport> {
  return report(options, "workflow", async (given) => {
    const tree = planTree(options.workflow, { values: options.inputs ?? {}, isDraft: true }, planningFor(given));
    const workflows = plansIn(tree.plan).map(({ workflow }) => workflow);
    const env = childEnvironment(given.env, given.secrets);
    const confinement = confinementOf(workflows, given.agentOptions, [], env);
    const sandbox = (await confinement.catch(() => undefined))?.settings;
    const checkSandbox = async (): Promise<Finding> =>
      withWarnings(
        sandbox
          ? `Agents and gates are confined, with the network ${sandbox.network ? "on" : "off"}.`
          : "Nothing is confined.",
        (await confinement).warnings,
      );
    const checkRequires = (): Finding => {
      const programs = [...new Set(workflows.flatMap(({ requires }) => requires))];
      const missing = programs.filter((program) => !findProgram(program, env));
      if (missing.length > 0) return fail(`Not on PATH: ${missing.join(", ")}. Install what is missing.`);
      return ok(programs.length > 0 ? `On PATH: ${programs.join(", ")}.` : "It names no programs.");
    };

    const checks = await runChecksOn(given, [
      { name: "workflow", category: "configuration", run: () => checkDefinition(tree, given) },
      { name: "requires", category: "system", run: checkRequires },
      { name: "sandbox", category: "system", run: checkSandbox },
      { name: "repository", category: "system", run: () => checkRepository(options, given, tree) },
      { name: "store", category: "storage", run: checkStore },
      ...clusterChecks(given.env, tree.plan),
    ]);
    const { findings, ...cast } = await examineCast(tree.plan, given, sandbox, tree.inputs);
    for (const { name, status, message, steps } of findings) {
      const ids = [...new Set(steps)];
      checks.push({
        name,
        category: "provider",
        status,
        message: `Step${ids.length > 1 ? "s" : ""} ${ids.join(", ")}: ${message}`,
      });
    }
    return { ...cast, checks };
  });
}

/** What `examine` throws becomes the finding of the check called `subject`. */
async function report(
  options: RunOptions,
  subject: string,
  examine: (given: Given) => Promise<Examined>,
): Promise<AgentsReport> {
  const refusal = (name: string, error: unknown): Examined => ({
    checks: [{ name, category: "configuration", ...fail(messageOf(error)) }],
    agents: [],
    secrets: [],
  });
  let given: Given;
  try {
    given = settle(options);
  } catch (error) {
    const redact = redactor(keysIn(process.env, [options.apiKey]));
    return redact({ ...reportOf(refusal("settings", error).checks), agents: [] });
  }
  const settings = await runChecksOn(given, [{ name: "settings", category: "configuration", run: checkSettings }]);
  const { checks, agents, secrets } = await examine(given).catch((error: unknown) => refusal(subject, error));
  return redactor(keysIn({}, [...given.secrets, ...secrets]))({ ...reportOf([...settings, ...checks]), agents });
}

function runChecksOn(given: Given, checks: readonly Check[]): Promise<DoctorCheck[]> {
  return runChecks(checks, { ...given, settings: () => given.settings });
}

function withWarnings(fact: string, warnings: readonly string[]): Finding {
  return (warnings.length > 0 ? warn : ok)([fact, ...warnings].join(" "));
}

async function checkDefinition(tree: PlanTree, given: Given): Promise<Finding> {
  const problems = await problemsIn(tree, given, []);
  if (problems.length > 0) throw new DefinitionError(problems);
  return withWarnings(`${tree.source} is valid, with ${count(stepsIn(tree.plan).length, "step")}.`, tree.warnings);
}

async function checkRepository(options: WorkflowOptions, given: Given, tree: PlanTree): Promise<Finding> {
  const { charter, warnings } = await drawCharter(options, given, undefined, { ...tree, warnings: [] });
  // With no steps to cast, this tries only what the gates need, such as their hidden tests.
  await equipRun(charter, given, []);
  const facts = [
    `It can run in ${given.cwd}.`,
    charter.setup.length > 0 && `Set-up: ${charter.setup.join("; ")}.`,
    charter.checks.length > 0 && `Checks: ${charter.checks.join("; ")}.`,
  ];
  return withWarnings(facts.filter(Boolean).join(" "), warnings);
}

/** The least that a workflow could ask of this agent: a role that it can play, with its required fields left open. */
function stepFor(agent: string, { operator, cwd }: Given): WrittenStep {
  const { capabilities = ["phase:standard"], inputs = {} } =
    findDeclaration(agent, { agents: {}, dir: cwd }, operator)?.manifest ?? {};
  const required = Object.entries(inputs).filter(([, field]) => field.required);
  const fields = Object.fromEntries(required.map(([field]) => [field, "${{ run.id }}"]));
  const [id, prompt] = ["doctor", "Never sent."];
  if (capabilities.includes("phase:standard")) return { id, agent, prompt, with: fields };
  if (capabilities.includes("notify")) return { id, uses: agent, with: fields };
  return { id, gate: { run: [], judge: { agent, prompt } } };
}
