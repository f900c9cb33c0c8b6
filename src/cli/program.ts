import { Command } from "commander";
import { ConfigurationError } from "../core/errors.js";
import { VERSION } from "../core/package.js";
import { addCancel } from "./commands/cancel.js";
import { addCheck } from "./commands/check.js";
import { addConvert } from "./commands/convert.js";
import { addApprove, addReject } from "./commands/decide.js";
import { addDemo } from "./commands/demo.js";
import { addDescribe } from "./commands/describe.js";
import { addDetached } from "./commands/detached.js";
import { addDispatch } from "./commands/dispatch.js";
import { addDoctor } from "./commands/doctor.js";
import { addFindings } from "./commands/findings.js";
import { addFix } from "./commands/fix.js";
import { addHelp, explainUsage, formatOverview } from "./commands/help.js";
import { addInit } from "./commands/init.js";
import { addIssue } from "./commands/issue.js";
import { addList } from "./commands/list.js";
import { addLock } from "./commands/lock.js";
import { addLogs } from "./commands/logs.js";
import { addMcp } from "./commands/mcp.js";
import { addPrompt } from "./commands/prompt.js";
import { addPrune } from "./commands/prune.js";
import { addReplay } from "./commands/replay.js";
import { addResume } from "./commands/resume.js";
import { addReview } from "./commands/review.js";
import { addRun } from "./commands/run.js";
import { addRuns } from "./commands/runs.js";
import { addSchedules } from "./commands/schedules.js";
import { addServe } from "./commands/serve.js";
import { addShow } from "./commands/show.js";
import { addStore } from "./commands/store.js";
import { addValidate } from "./commands/validate.js";
import { addVerify } from "./commands/verify.js";
import { addWorker } from "./commands/worker.js";
import { addPane } from "./panes/command.js";

const COMMANDS = {
  "Start here:": [addDemo, addFix, addDoctor, addHelp],
  "Checks and proofs:": [addCheck, addVerify, addIssue],
  "Workflows:": [addInit, addValidate, addRun, addConvert],
  "Runs:": [addRuns, addShow, addLogs, addApprove, addReject, addResume, addCancel, addReplay, addPrune],
  "Reviews:": [addReview, addFindings, addList, addDescribe, addLock],
  "Servers:": [addServe, addSchedules, addDispatch, addMcp, addWorker, addStore],
};

const FOOTER = `
Examples:
  gatework demo
  gatework fix "the date parser rejects leap days"
  gatework review --diff main
  gatework "Explain how this repository is laid out" --toolset repo-readonly

Exit codes: 0 passed, 1 failed, 2 wrong usage, 3 waiting, 130 interrupted.
\`gatework <command> --help\` has each command's flags.`;

/** Each command declares its flags here and loads the code behind them only when it runs, so help is instant. */
export function buildProgram(): Command {
  const program = new Command("gatework")
    .description("Run coding agents unattended, and trust the result.")
    .usage('<command> [options]\n       gatework "<prompt>" [options]')
    .version(VERSION)
    .helpCommand(false)
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({ outputError: () => {} })
    .addHelpText("after", FOOTER)
    .hook("preSubcommand", handDownFlags);
  for (const [heading, commands] of Object.entries(COMMANDS)) {
    program.commandsGroup(heading);
    for (const add of commands) add(program);
  }
  for (const add of [addDetached, addPane, addPrompt]) add(program);
  explainUsage(program);
  // Set last, since a command inherits what is set before it is added.
  return program.configureHelp({ formatHelp: formatOverview });
}

/** A flag written before a command's name is read as a flag of the prompt, and must not be dropped. */
function handDownFlags(program: Command, command: Command): void {
  if (command.commands.length > 0) {
    if (program.args.length === 1) {
      const names = command.commands.map((inner) => inner.name()).join(", ");
      throw new ConfigurationError(`\`gatework ${command.name()}\` needs one of: ${names}. See its --help.`);
    }
    command.hook("preSubcommand", (_, inner) => handDownFlags(program, inner));
    return;
  }
  const words = command.parent === program ? command.name() : `${command.parent?.name()} ${command.name()}`;
  for (const option of program.options) {
    const name = option.attributeName();
    if (program.getOptionValueSource(name) !== "cli") continue;
    if (!command.options.some((own) => own.long === option.long)) {
      throw new ConfigurationError(`\`gatework ${words}\` has no flag ${option.long}. See its --help.`);
    }
    command.setOptionValueWithSource(name, program.getOptionValue(name), "cli");
  }
}
