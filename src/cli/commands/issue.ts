import { type Command, InvalidArgumentError } from "commander";
import {
  addBudgetFlags,
  addCwdFlag,
  addMcpFlag,
  addModelFlags,
  addOutputFlags,
  addPermissionFlag,
  addRunArgument,
  addTimeoutFlag,
  addWorkplaceFlags,
  nonBlank,
  type OutputFlags,
  score,
  wholeNumber,
} from "../flags.js";
import type { IssueFlags } from "./issue-actions.js";

const DEFAULT_LIMIT = 50;

const HELP = `
A builder works on a new branch. A reviewer scores the diff, and a fixer mends
it until a review passes. A verifier then runs the required gates in a clean
checkout.

Examples:
  gatework issue execute "Retry on 429 responses" --require-gate build,tests
  gatework issue run .gatework/issues/retry.md --passing-score 90
  gatework issue list`;

const actions = (): Promise<typeof import("./issue-actions.js")> => import("./issue-actions.js");

export function addIssue(program: Command): void {
  const issue = program
    .command("issue")
    .description("resolve an issue in rounds of building, reviewing and fixing")
    .addHelpText("after", HELP)
    .helpCommand(false);
  const add = (name: string, description: string, example: string): Command =>
    issue
      .command(name)
      .description(description)
      .addHelpText("after", `\nExamples:\n  gatework issue ${name} ${example}`);

  addIssueFlags(add("run", "record a run without executing it", '"Retry on 429 responses" --require-gate tests'))
    .argument("<issue...>", "its text, a file, or the name of a file in .gatework/issues")
    .action(async (words: string[], flags: IssueFlags) => (await actions()).queue(words.join(" "), flags));
  addIssueFlags(add("execute", "run the loop now", "retry.md --max-iterations 3 --require-gate build,tests"))
    .argument("<issue...>", "its text, a file, the name of a file in .gatework/issues, or a queued run's id")
    .action(async (words: string[], flags: IssueFlags) => (await actions()).execute(words.join(" "), flags));
  addOutputFlags(add("list", "list issue runs, newest first", "--json"))
    .option("-n, --limit <n>", "how many to list", wholeNumber, DEFAULT_LIMIT)
    .action(async (flags: OutputFlags & { limit: number }) => (await actions()).list(flags));
  addOutputFlags(addRunArgument(add("get", "show a run's rounds, findings and gates", "issue_run_3f9a"))).action(
    async (id: string, flags: OutputFlags) => (await actions()).get(id, flags),
  );
  addOutputFlags(addRunArgument(add("stop", "stop a run, whichever process has it", "issue_run_3f9a")))
    .option("--reason <text>", "why, for the run's record", nonBlank)
    .action(async (id: string, flags: OutputFlags & { reason?: string }) => (await actions()).stop(id, flags));
}

function addIssueFlags(command: Command): Command {
  command
    .option("--passing-score <n>", "the lowest score that passes a review, up to 100 (default: 80)", score)
    .option("--max-iterations <n>", "how many reviews there may be (default: 6)", wholeNumber)
    .option(
      "--require-gate <gates>",
      "names such as build,tests, or name=command; repeatable (default: the detected checks)",
      gateList,
    )
    .option("--agent <name>", "who plays the roles: builtin, claude-code, codex, gemini, cursor, or your own")
    .option("--max-turns <n>", "model calls in each round of a role (default: 100)", wholeNumber);
  addTimeoutFlag(addBudgetFlags(addWorkplaceFlags(command), "10, where the price is known"), "1h");
  return addOutputFlags(addCwdFlag(addModelFlags(addPermissionFlag(addMcpFlag(command)))));
}

/** A command may hold commas, so all that follows the first "=" is one command. */
function gateList(text: string, earlier: readonly string[] | undefined): string[] {
  const [, names = "", own = ""] = /^([^=]*?)([^=,]*=.*)?$/s.exec(text) ?? [];
  const gates = [...names.split(","), own].map((gate) => gate.trim()).filter(Boolean);
  if (gates.length === 0) throw new InvalidArgumentError("Give a name, such as tests, or name=command.");
  return [...(earlier ?? []), ...gates];
}
