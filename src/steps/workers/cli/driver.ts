import { realpathSync } from "node:fs";
import { dirname } from "node:path";
import { keysIn } from "../../../core/environment.js";
import { ConfigurationError, messageOf } from "../../../core/errors.js";
import { redactor } from "../../../core/redact.js";
import { runProcess } from "../../../workspace/process.js";
import { withScratchFolder } from "../../scratch-folder.js";
import { minimalEnvironment } from "../minimal-environment.js";
import { findProgram, withJobSandbox } from "../program.js";
import type { Job, Operator, Order, Work, Worker } from "../worker.js";
import type { Cli } from "./cli.js";
import { type Connection, connect } from "./connect.js";
import { endingOf } from "./ending.js";
import { type Attempt, runCli, SESSION_ID } from "./run-cli.js";
import { spentOn } from "./spent.js";

/** Runs any coding CLI as a worker. */
export function drive(name: string, cli: Cli, operator: Operator): Worker {
  const { env } = operator;
  const locate = (): string | undefined => cli.programs.map((each) => findProgram(each, env)).find(Boolean);
  const secrets = secretsOf(name, cli, operator);

  function prepare(order: Order): Connection & { readonly program: string } {
    refuseUnfit(name, order, operator);
    const program = locate();
    if (program) return { ...connect(name, cli, operator), program };
    throw new ConfigurationError(
      `The agent ${name} needs the command ${cli.programs.join(" or ")}, which is not on PATH. ` +
        `Install it with ${cli.install}.${keyProblem(name, cli, operator)}`,
    );
  }

  async function work(job: Job): Promise<Work> {
    const { program, access, model: operatorsModel } = prepare(job);
    const { prompt } = job;
    if (!prompt?.trim()) throw new ConfigurationError(`The prompt for ${name} is empty.`);
    const model = job.model ?? operatorsModel;
    const allowRead = [installFolder(program), ...(access.loginFiles ?? [])];
    const attempt = await withJobSandbox(job, operator, { allowRead }, async (sandbox) => {
      const run = (session: string | undefined, text: string): Promise<Attempt> =>
        runCli(cli, program, { job, access, model, session, env }, text, sandbox);
      if (job.session && SESSION_ID.test(job.session)) {
        const resumed = await run(job.session, job.followUp || prompt);
        if (!foundNoSession(cli, resumed)) return resumed;
        job.report({ kind: "warning", text: `${name} no longer has its conversation, so it starts a new one.` });
      }
      return run(undefined, prompt);
    });
    const { transcript, hasWorked } = attempt;
    const bills = [...transcript.bills.values()];
    const spent = await spentOn(bills, transcript.model || model || name, hasWorked, cli, operator);
    return { ...endingOf(name, attempt), text: transcript.text, data: null, spent };
  }

  return {
    name,
    source: "builtin",
    secrets,
    async describe() {
      const program = locate();
      const capabilities = ["resume", "read_only", "usage", ...cli.limits];
      const version = program && (await versionOf(program, operator).catch(() => undefined));
      return { version, capabilities, location: program ?? "not on PATH" };
    },
    async check(order) {
      const { access, warnings } = prepare(order);
      const isUnlimited = order.maxTurns !== undefined && !cli.limits.includes("max_turns");
      return [
        ...warnings,
        ...(isUnlimited ? [`${name} has no limit on turns, so only the time limit holds it.`] : []),
        ...(order.sandbox && access.loginFiles
          ? [`In the sandbox, commands can read ${name}'s login and ${name} cannot save a renewed one. Prefer a key.`]
          : []),
      ];
    },
    async work(job) {
      const failed = (error: unknown): Work => ({ ending: "failed", error: messageOf(error), text: "", data: null });
      return redactor(secrets)(await work(job).catch(failed));
    },
  };
}

function refuseUnfit(name: string, order: Order, { agentSettings }: Operator): void {
  const refuse = (problem: string): never => {
    throw new ConfigurationError(`The agent ${name} ${problem}`);
  };
  const [field] = Object.keys(order.with);
  const [setting] = Object.keys(agentSettings[name] ?? {});
  if (order.role === "uses" || order.action !== undefined)
    refuse(`takes a prompt and has no actions. Write a step with "prompt" and "agent: ${name}".`);
  if (field !== undefined) refuse(`takes nothing in "with", but was given "${field}". Put it in the prompt.`);
  if (setting !== undefined) refuse(`has no settings, but was given "${setting}". Remove it.`);
  if (order.model?.startsWith("-")) refuse(`cannot use "${order.model}" as a model. Give a model's id.`);
  if (order.sandbox && !order.sandbox.network)
    refuse(
      "runs inside the sandbox and must reach its model. Allow the sandbox the network, or use the built-in agent.",
    );
}

/** Said along with a missing program, so that one trip mends both. */
function keyProblem(name: string, cli: Cli, operator: Operator): string {
  try {
    connect(name, cli, operator);
    return "";
  } catch (error) {
    return ` ${messageOf(error)}`;
  }
}

function secretsOf(name: string, cli: Cli, operator: Operator): string[] {
  const { apiKey, authToken } = operator.modelOptions;
  try {
    const { env, keyNames } = connect(name, cli, operator).access;
    return keysIn(operator.env, [apiKey, authToken, ...keyNames.map((each) => env[each])]);
  } catch {
    // `check` reports it.
    return keysIn(operator.env, [apiKey, authToken]);
  }
}

function foundNoSession(cli: Cli, { transcript: { closing }, result, hasWorked }: Attempt): boolean {
  return !hasWorked && Boolean(result.exitCode) && cli.sessionGone.test(`${closing?.error ?? ""}\n${result.stderr}`);
}

/** Some CLIs install themselves in a folder that the sandbox hides, such as ~/.claude/local. */
function installFolder(program: string): string {
  const real = realpathSync(program);
  return /^.*?\/node_modules(?=\/)/.exec(real)?.[0] ?? (dirname(real).endsWith("/bin") ? dirname(real) : real);
}

/** In a home of its own, because even this makes some CLIs write there. */
function versionOf(program: string, operator: Operator): Promise<string | undefined> {
  return withScratchFolder(async (home) => {
    const env = { ...minimalEnvironment(operator.env, []), HOME: home };
    const { stdout } = await runProcess(program, ["--version"], { cwd: home, env, timeoutMs: 30_000 });
    return /\d+\.\d+[\w.+-]*/.exec(stdout)?.[0];
  });
}
