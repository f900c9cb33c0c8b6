import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { Command } from "commander";
import type { Recording } from "../../client/replay/recording.js";
import type { ReplayReport } from "../../client/replay/run-replay.js";
import type { WorkflowEvent } from "../../client/runs/events.js";
import { ConfigurationError, messageOf } from "../../core/errors.js";
import { count } from "../../core/text.js";
import { EXIT } from "../exit-codes.js";
import { addCwdFlag, addOutputFlags, type OutputFlags } from "../flags.js";
import { abortOnInterrupt } from "../interrupt.js";
import { plain, printJson, printNote, printResult } from "../output/terminal.js";

interface ReplayFlags extends OutputFlags {
  readonly output?: string;
  readonly exportOnly?: boolean;
  readonly workflow?: string;
  readonly ref?: string;
  readonly sandbox?: boolean;
  readonly cwd?: string;
}

const HELP = `
No model, agent or runner is called. Tools, run steps and gates really run, in a
temporary copy of the project. The exit code is 0 if nothing diverges, even for
a run that failed, and 1 at the first divergence.

Examples:
  gatework replay 3f9a --output test/ship.replay.json
  gatework replay test/ship.replay.json`;

const EXIT_CODES = { matched: EXIT.passed, diverged: EXIT.failed, cancelled: EXIT.interrupted } as const;

export function addReplay(program: Command): void {
  const command = program
    .command("replay")
    .description("run a workflow again, offline, on a run's recorded answers")
    .argument("<run|file>", "a run's id or the start of it, or a replay file")
    .option("-o, --output <file>", "where to export the run (default: replays/<run>.json in Gatework's home)")
    .option("--export-only", "stop after the export")
    .option("--workflow <name|file>", "replay this workflow in place of the recorded one")
    .option("--ref <revision>", "start from this commit (default: the files that the run began with)")
    .option("--no-sandbox", "confine nothing")
    .addHelpText("after", HELP);
  addOutputFlags(addCwdFlag(command)).action(replay);
}

async function replay(target: string, flags: ReplayFlags): Promise<void> {
  const { output, exportOnly, workflow, ref, json } = flags;
  const isFile = !/^([a-z_]+_)?[0-9a-f]*$/.test(target);
  const sandbox = flags.sandbox === false ? false : undefined;
  if (isFile && (output !== undefined || exportOnly))
    throw new ConfigurationError(`--output and --export-only are for a run's id, and "${target}" is not one.`);
  if (exportOnly && [workflow, ref, flags.cwd, sandbox].some((value) => value !== undefined))
    throw new ConfigurationError(
      "--export-only replays nothing, so it takes no --workflow, --ref, --cwd or --no-sandbox.",
    );

  const { file, cwd } = isFile ? { file: target, cwd: undefined } : await exportTo(target, output);
  if (exportOnly) return json ? printJson({ file }) : printResult([file]);
  if (!isFile) printNote(`Exported to ${file}`);

  const { replayWorkflow } = await import("../../client/replay/replay.js");
  const report = await replayWorkflow({
    ...{ recording: file, workflow, ref, sandbox, cwd: flags.cwd ?? cwd },
    onEvent: show,
    abortController: abortOnInterrupt(),
  });
  if (json) printJson({ ...report, file });
  else printResult(formatReplay(report).map(plain));
  process.exitCode = EXIT_CODES[report.status];
}

async function exportTo(run: string, output: string | undefined): Promise<{ file: string; cwd: string }> {
  const { exportRun } = await import("../../client/replay/export-run.js");
  const { recording, cwd, defaultFile } = await exportRun(run, {});
  const file = output ?? defaultFile;
  save(file, recording);
  return { file, cwd };
}

function save(file: string, recording: Recording): void {
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, `${JSON.stringify(recording, null, 2)}\n`);
  } catch (cause) {
    throw new ConfigurationError(`Cannot write ${file}: ${messageOf(cause)}. Give another file with --output.`, {
      cause,
    });
  }
}

function show(event: WorkflowEvent): void {
  if (event.type === "run.warned") printNote(`! ${event.message}`);
  if (event.type === "step.finished" && event.status !== "cancelled") printNote(`  ${event.step} ${event.status}`);
}

function formatReplay({ status, divergence, workflow, steps, recorded_status }: ReplayReport): string[] {
  if (status === "cancelled") return ["The replay was interrupted."];
  if (!divergence) {
    const ending = recorded_status === "waiting" ? "waits" : recorded_status;
    return [`No divergence in ${count(steps.length, "step")} of "${workflow}": it ${ending}, as recorded.`];
  }
  const { step, message, expected, actual } = divergence;
  return [`Diverged${step ? ` at "${step}"` : ""}. ${message}`, `  expected: ${expected}`, `  actual:   ${actual}`];
}
