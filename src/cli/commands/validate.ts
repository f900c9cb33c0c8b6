import { readFileSync } from "node:fs";
import { type Command, Option } from "commander";
import { ConfigurationError } from "../../core/errors.js";
import { builtinPath, SCHEMA_FILE } from "../../core/package.js";
import { EXIT } from "../exit-codes.js";
import { addCwdFlag, addOutputFlags, type Inputs, inputPairs, type OutputFlags, repeated } from "../flags.js";
import { printJson, printNote, printResult, printWarnings } from "../output/terminal.js";

interface ValidateFlags extends OutputFlags {
  readonly cwd?: string;
  readonly input?: Inputs;
  readonly runner?: string[];
  readonly tool?: string[];
  readonly mermaid?: boolean;
  readonly schema?: boolean;
}

const HELP = `
It needs no key and runs nothing. The exit code is 2 if any file has a fault.

Examples:
  gatework validate
  gatework validate release --input version=1.4.0
  gatework validate teams/notes --mermaid
  gatework validate .gatework/agents/style-check.agent.yaml`;

export function addValidate(program: Command): void {
  const schema = new Option("--schema", "print the JSON Schema of a workflow file");
  const command = program
    .command("validate")
    .description("check workflows and review definitions, and print the plans")
    .argument("[workflow...]", "names, files or teams (default: all of the project's)")
    .option("-i, --input <key=value>", "an input, to check the settings that depend on it; repeatable", inputPairs)
    .option("--runner <name>", "a name in `uses` that your program supplies; repeatable", repeated)
    .option("--tool <name>", "a tool that your program supplies; repeatable", repeated)
    .option("--mermaid", "print the plan as a Mermaid flowchart")
    .addOption(schema.conflicts(["input", "runner", "tool", "mermaid"]))
    .addHelpText("after", HELP);
  addOutputFlags(addCwdFlag(command)).action((workflows: string[], flags: ValidateFlags) =>
    flags.schema ? printSchema(workflows) : validate(workflows, flags),
  );
}

function printSchema(workflows: readonly string[]): void {
  if (workflows.length > 0) throw new ConfigurationError("--schema is the same for every workflow. Name none.");
  printResult([readFileSync(builtinPath(SCHEMA_FILE), "utf8").trimEnd()]);
}

async function validate(named: readonly string[], flags: ValidateFlags): Promise<void> {
  const { validateWorkflows } = await import("../../client/authoring/validate.js");
  const { mermaidOf } = await import("../../client/authoring/mermaid.js");
  const { formatPlan } = await import("../output/plan.js");
  const { cwd, input: inputs, runner: runners, tool: tools } = flags;
  const workflows = await validateWorkflows(named, { cwd, inputs, runners, tools });
  const valid = workflows.filter(({ status }) => status === "valid");
  const errors = [...new Set(workflows.flatMap(({ problems }) => problems))];
  const planned = valid.filter(({ type }) => type === undefined);
  if (flags.mermaid && planned.length === 0 && errors.length === 0)
    throw new ConfigurationError("--mermaid draws a workflow's steps, and a review definition has none. Leave it out.");
  const mermaid = flags.mermaid && planned.length > 0 ? mermaidOf(planned) : undefined;
  if (errors.length > 0) process.exitCode = EXIT.usage;
  if (flags.json) return printJson({ status: errors.length > 0 ? "invalid" : "valid", errors, workflows, mermaid });

  if (valid.length > 0) printResult([mermaid ?? valid.map((each) => formatPlan(each).join("\n")).join("\n\n")]);
  printWarnings(new Set(workflows.flatMap(({ warnings }) => warnings)));
  for (const error of errors) printNote(error);
}
