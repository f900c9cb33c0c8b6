import type { Command } from "commander";
import type { DoctorReport } from "../../client/doctor/check.js";
import type { AgentsReport } from "../../client/doctor/examine-workflow.js";
import { ConfigurationError } from "../../core/errors.js";
import { EXIT } from "../exit-codes.js";
import {
  addCwdFlag,
  addMcpFlag,
  addModelFlags,
  addOutputFlags,
  type Inputs,
  inputPairs,
  type ModelFlags,
  modelOptionsOf,
  type OutputFlags,
  repeated,
} from "../flags.js";
import { printJson, printResult } from "../output/terminal.js";

interface DoctorFlags extends ModelFlags, OutputFlags {
  readonly cwd?: string;
  readonly mcpConfig?: true | string;
  readonly input?: Inputs;
  readonly agent?: string;
  readonly check?: string[];
  readonly runner?: string[];
}

const FOR_WORKFLOWS = ["input", "agent", "check", "runner"] as const;

const HELP = `
It calls no model and spends nothing. The exit code is 2 if a check fails;
warnings leave it 0.

Examples:
  gatework doctor
  gatework doctor --model ollama/qwen3 --json
  gatework doctor agent codex
  gatework doctor fix --agent claude-code`;

export function addDoctor(program: Command): void {
  const command = program
    .command("doctor")
    .description("check that this machine can run an agent or a workflow")
    .usage("[options] [<workflow> | agent <name>]")
    .argument("[workflow]", 'a name or a file, or the word "agent"')
    .argument("[name]", 'after "agent", the agent or connector to check')
    .option("-i, --input <key=value>", "an input of the workflow; repeatable", inputPairs)
    .option("--agent <name>", "the agent for the workflow's steps that name none")
    .option("--check <command>", "a check to run in place of the detected ones; repeatable", repeated)
    .option("--runner <name>", "a name in `uses` that your program supplies; repeatable", repeated)
    .addHelpText("after", HELP);
  addOutputFlags(addCwdFlag(addModelFlags(addMcpFlag(command)))).action(
    async (workflow: string | undefined, name: string | undefined, flags: DoctorFlags) => {
      const { formatAgent, formatChecks } = await import("../output/doctor-report.js");
      const report = await examine(workflow, name, flags);
      if (flags.json) printJson(report);
      else printResult([...("agents" in report ? report.agents.flatMap(formatAgent) : []), ...formatChecks(report)]);
      if (report.status === "error") process.exitCode = EXIT.usage;
    },
  );
}

async function examine(
  workflow: string | undefined,
  name: string | undefined,
  flags: DoctorFlags,
): Promise<DoctorReport | AgentsReport> {
  const options = { ...modelOptionsOf(flags), cwd: flags.cwd, mcpConfig: flags.mcpConfig };
  const stray = FOR_WORKFLOWS.find((flag) => flags[flag] !== undefined);
  if (stray && (workflow === undefined || workflow === "agent"))
    throw new ConfigurationError(
      `--${stray} applies only to a workflow. Write \`gatework doctor WORKFLOW\`, or \`gatework doctor agent NAME\` without it.`,
    );
  if (workflow === undefined) return (await import("../../client/doctor.js")).doctor(options);

  const { examineAgent, examineWorkflow } = await import("../../client/doctor/examine-workflow.js");
  if (workflow === "agent" && name?.trim()) return examineAgent(name, options);
  if (workflow === "agent" || name !== undefined)
    throw new ConfigurationError("Write `gatework doctor agent NAME`, or `gatework doctor WORKFLOW` for one workflow.");
  const { declaredRunners } = await import("../../client/authoring/validate.js");
  const { input: inputs, agent, check: checks } = flags;
  return examineWorkflow({ ...options, workflow, inputs, agent, checks, runners: declaredRunners(flags.runner) });
}
