import { headline } from "../core/text.js";
import type { TicketOutcome } from "../service/dispatch/attend.js";
import { type DispatchOptions, dispatch, type Forecast, forecast } from "../service/dispatch/dispatch.js";
import type { DispatchFlags } from "./commands/dispatch.js";
import { EXIT } from "./exit-codes.js";
import { runOptionsOf } from "./follow-run.js";
import { abortOnInterrupt } from "./interrupt.js";
import { formatTable } from "./output/table.js";
import { plain, printJson, printNote, printResult } from "./output/terminal.js";

const REASONS: Record<NonNullable<Forecast["reason"]>, string> = {
  incomplete: "it has no title",
  terminal: "its state is terminal",
  inactive: "its state is not active",
  not_dispatchable: "the tracker holds it back",
  missing_label: "it lacks a required label",
  running: "a dispatcher has it",
  claimed: "a dispatcher has it",
  blocked: "it is blocked",
  no_slot: "no slot is free",
  no_state_slot: "no slot is free for its state",
  passed: "it has passed",
  given_up: "it was given up",
  retrying: "its retry is not due yet",
  waiting: "its run waits",
};

/** Dispatches, with its log on stderr and any outcomes on stdout, and sets the exit code. */
export async function followDispatch(file: string | undefined, flags: DispatchFlags): Promise<void> {
  const { signal } = abortOnInterrupt();
  const isLasting = !flags.once && !flags.dryRun;
  const log = (line: string): void => printNote(isLasting ? `${new Date().toISOString()} ${line}` : line);
  const options: DispatchOptions = { file, run: runOptionsOf({ ...flags, dryRun: undefined }), signal, log };
  if (flags.dryRun) {
    const plan = await forecast(options);
    const rows = plan.tickets.map(({ identifier, action, title, reason }) => [
      identifier,
      action,
      headline(title, 60) + (reason ? ` (${REASONS[reason]})` : ""),
    ]);
    return flags.json ? printJson(plan) : printRows(rows, "No ticket is in an active state.");
  }

  const tickets = await dispatch(options, { isOnce: flags.once });
  if (flags.json) printJson({ tickets });
  if (isLasting) return log("Stopped.");
  const rows = tickets.map(({ identifier, status, error, pull_request, branch, workspace }) => [
    identifier,
    status.replace("_", " "),
    (status === "passed" ? (pull_request ?? branch) : error && headline(error, 100)) ?? workspace ?? "",
  ]);
  if (!flags.json) printRows(rows, "No ticket is ready. --dry-run says why.");
  process.exitCode = signal.aborted ? EXIT.interrupted : exitCodeOf(tickets);
}

function exitCodeOf(tickets: readonly TicketOutcome[]): number {
  const unpassed = tickets.filter(({ status }) => status !== "passed");
  if (unpassed.length === 0) return EXIT.passed;
  return unpassed.every(({ status }) => status === "waiting") ? EXIT.waiting : EXIT.failed;
}

function printRows(rows: readonly string[][], ifNone: string): void {
  printResult(rows.length > 0 ? formatTable(rows).map(plain) : [ifNone]);
}
