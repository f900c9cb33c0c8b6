import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { type Command, Option } from "commander";
import type { FixRequest } from "../../client/fix/fix.js";
import { ConfigurationError } from "../../core/errors.js";
import { decodeText } from "../../core/text.js";
import { findFile } from "../find-file.js";
import {
  addBudgetFlags,
  addCheckFlags,
  addCwdFlag,
  addDetachFlag,
  addDryRunFlag,
  addMcpFlag,
  addModelFlags,
  addOutputFlags,
  addPermissionFlag,
  addTimeoutFlag,
  nonBlank,
  type RunFlags,
  wholeNumber,
} from "../flags.js";

interface FixFlags extends RunFlags, Omit<FixRequest, "task"> {}

const HELP = `
The agent works in a worktree on a new branch, which starts from your last
commit. Your checkout, index and uncommitted work are never touched. The agent
and the checks run in a sandbox where there is one, with the network on.

Examples:
  gatework fix "make the failing parser tests pass"
  gatework fix issue.md --check "make test" --max-budget-usd 2
  gatework fix ABC-12 --pr`;

export function addFix(program: Command): void {
  const command = program
    .command("fix")
    .description("let an agent work on a new branch until the checks pass")
    .argument("<task...>", "what to fix, a Markdown file that says so, a GitHub issue's URL, or a Jira or Linear key")
    .addHelpText("after", HELP);
  addCheckFlags(command)
    .option("--pr", "once the checks pass, push the branch and open a pull request with the proof's report")
    .option("--base <branch>", "what the pull request merges into (default: the remote's default branch)", nonBlank)
    .addOption(new Option("--tracker <name>", "whose key the task is, if both are set up").choices(["jira", "linear"]))
    .option("--agent <name>", "who does the work: builtin, claude-code, codex, gemini, cursor, or your own")
    .option(
      "--hidden <folder>",
      "tests that the agent never sees, laid over the project to judge its work",
      resolvedPath,
    )
    .option("--allow-test-changes", "let the agent edit tests and their configuration; the proof then needs review")
    .option("--max-rounds <n>", "how many times the agent may hand in its work (default: 4)", wholeNumber)
    .option("--max-turns <n>", "model calls in each round (default: 100)", wholeNumber);
  addTimeoutFlag(addBudgetFlags(addDetachFlag(addDryRunFlag(command)), "10, where the price is known"), "1h");
  addOutputFlags(addCwdFlag(addModelFlags(addPermissionFlag(addMcpFlag(command))))).action(
    async (words: string[], flags: FixFlags) => {
      const { tracker, pr, base, maxRounds, maxTurns, hidden, allowTestChanges, cwd } = flags;
      const task = readTask(words.join(" "), cwd);
      const { planFix } = await import("../../client/fix/plan-fix.js");
      const request = { task, tracker, pr, base, maxRounds, maxTurns, hidden, allowTestChanges };
      const { workflow, inputs = {} } = await planFix({ ...request, cwd });
      const { followRun } = await import("../follow-run.js");
      await followRun(workflow, inputs, flags);
    },
  );
}

function resolvedPath(path: string): string {
  return resolve(nonBlank(path));
}

function readTask(argument: string, cwd: string | undefined): string {
  let task = argument;
  if (/^[^\n]{1,250}\.(md|markdown)$/i.test(argument)) {
    const file = findFile(argument, cwd);
    if (file) task = decodeText(readFileSync(file));
    // With a space in it, it is more likely a sentence that ends in a file's name.
    else if (!/\s/.test(argument))
      throw new ConfigurationError(`There is no file ${argument}. Check the path, or describe the task in words.`);
  }
  if (!task.trim())
    throw new ConfigurationError('The task is empty. Say what to fix, as in: gatework fix "make the tests pass"');
  // Alone, it would tell the agent nothing, and a run costs money.
  if (/^#?\d+$/.test(task.trim()))
    throw new ConfigurationError(
      `${task.trim()} does not say what to fix. Give the issue's whole URL, or describe the task.`,
    );
  return task.trim();
}
