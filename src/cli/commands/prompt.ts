import { type Command, InvalidArgumentError, Option } from "commander";
import { AUTONOMY_MODES } from "../../agent/permissions.js";
import { WORKFLOW_MODES } from "../../agent/profiles/table.js";
import { ConfigurationError } from "../../core/errors.js";
import { nearest } from "../../core/suggest.js";
import { NAME_RULE } from "../../store/store-options.js";
import {
  addBudgetFlags,
  addCwdFlag,
  addMcpFlag,
  addModelFlags,
  addOutputFlags,
  addPermissionFlag,
  addTimeoutFlag,
  choiceOf,
  commaList,
  repeated,
  wholeNumber,
} from "../flags.js";
import type { PromptFlags } from "../prompt-input.js";

/** What other programs call our commands. */
const HABITS = {
  runs: ["status", "ps", "history"],
  list: ["ls", "workflows"],
  show: ["diff", "inspect", "merge"],
  run: ["start", "exec"],
  cancel: ["stop", "kill", "abort"],
  resume: ["retry", "rerun"],
  serve: ["dashboard", "ui", "web"],
  init: ["new", "create", "setup"],
  doctor: ["login", "auth", "config"],
  prune: ["clean", "gc", "rm"],
  "--version": ["version"],
};

/** What `gatework` does when its first word is no command. */
export function addPrompt(program: Command): void {
  program
    .argument("[prompt...]", "run one agent on this, in the current folder")
    .optionsGroup("Options for a prompt:")
    .option("-p, --prompt <text>", "the prompt, for one that looks like a command or a flag")
    .option("--image <file>", "a PNG, JPEG, GIF or WebP image to send with it; repeatable", repeated)
    .option("--output-schema <file>", "a JSON Schema; the answer is printed as JSON that fits it")
    .addOption(new Option("--resume <id>", "go on with this session").argParser(sessionId).conflicts("sessionId"))
    .addOption(new Option("--continue", "go on with this folder's latest session").conflicts(["resume", "sessionId"]))
    .option("--session-id <id>", "name the session; one that exists is continued", sessionId)
    .option("--workflow-mode <name>", `a profile: ${WORKFLOW_MODES.join(", ")}`, choiceOf(WORKFLOW_MODES))
    .option("--toolset <names>", "groups of tools, such as repo-readonly or repo-edit", commaList)
    .option("--allow <tools>", "the only tools to offer, beside any toolset's", commaList)
    .option("--deny <tools>", "tools to withhold", commaList);
  addPermissionFlag(addMcpFlag(program))
    .option(
      "--autonomy <mode>",
      `how much initiative to ask for: ${AUTONOMY_MODES.join(", ")}`,
      choiceOf(AUTONOMY_MODES),
    )
    .option("--sandbox", "confine commands to the folder, with no network")
    .option("--sandbox-network", "like --sandbox, with the network")
    .option("--allow-private <hosts>", "private hosts or CIDR blocks that WebFetch may reach", commaList)
    .option("--self-improvement", "save lessons from what fails as memories")
    .option("--max-turns <n>", "model calls at most (default: 10)", wholeNumber);
  addTimeoutFlag(addBudgetFlags(program, "none"), "none");
  addOutputFlags(addCwdFlag(addModelFlags(program))).action(
    async (words: string[], flags: PromptFlags & { prompt?: string }) => {
      const prompt = readPrompt(program, words, flags.prompt);
      const { followAgent } = await import("../follow-agent.js");
      await followAgent(prompt, flags);
    },
  );
}

function sessionId(text: string): string {
  const [expected, isValid] = NAME_RULE;
  if (!isValid(text)) throw new InvalidArgumentError(`A session's id is ${expected}.`);
  return text;
}

function readPrompt(program: Command, words: readonly string[], flag: string | undefined): string {
  const [first] = words;
  if (flag !== undefined && first !== undefined)
    throw new ConfigurationError("Give the prompt once: as an argument, or with --prompt.");
  if (flag !== undefined) return flag;
  if (first === undefined) {
    for (const option of program.options) option.hideHelp();
    program.outputHelp({ error: true });
    throw new ConfigurationError("Give a command or a prompt. To see how it works, try `gatework demo`.");
  }
  // A mistyped command would otherwise start an agent, with a shell and a bill.
  const commands = program.commands.map((command) => command.name());
  const meant = /\s/.test(first) ? undefined : (habitIn(words) ?? nearest(first, commands));
  if (meant)
    throw new ConfigurationError(
      `There is no command "${first}". Did you mean "${meant}"? To send it to the agent, use --prompt "…".`,
    );
  return words.join(" ");
}

/** With more words than a command and its argument, as in `start the server`, it is a sentence. */
function habitIn([first = "", ...rest]: readonly string[]): string | undefined {
  if (rest.length > 1) return undefined;
  if (/\.ya?ml$/.test(first)) return `run ${first}`;
  // A short word is one slip away from too many others.
  const isMeant = (word: string): boolean => word === first || (word.length > 5 && nearest(first, [word]) === word);
  return Object.entries(HABITS).find(([, words]) => words.some(isMeant))?.[0];
}
