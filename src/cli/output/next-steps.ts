import type { RunReport, Waiter } from "../../client/runs/report.js";
import { headline } from "../../core/text.js";
import { shellQuote } from "../../workspace/command.js";
import { localTime } from "./table.js";

const MAX_WAITERS_SHOWN = 10;

type Row = readonly [label: string, text: string];

/** What a run waits for, and the exact commands that go on with it or with its work. */
export function nextSteps(report: RunReport): Row[] {
  const { id, status, died, queued, waiting } = report;
  const follow: Row = ["Follow", `gatework logs ${id} --follow`];
  if (queued) return [["Queued", `for \`gatework serve\`; to run it here instead: gatework resume ${id}`], follow];
  if (status === "running") return [follow];
  if (status === "passed") return branchSteps(report);
  // The error of a run that died has the command already.
  if (died) return [];
  const resume: Row = ["Go on", `gatework resume ${id}`];
  if (status === "failed") return [["Logs", `gatework logs ${id}`], resume];
  if (status === "cancelled") return [resume];
  if (waiting.length === 0) return [["Queued", `gatework resume ${id}   # starts it`]];
  const rows = waiting.slice(0, MAX_WAITERS_SHOWN).flatMap((waiter) => rowsFor(id, waiter, waiting.length > 1));
  const rest = waiting.length - MAX_WAITERS_SHOWN;
  return rest > 0 ? [...rows, ["Waiting", `and ${rest} more; --json has them`]] : rows;
}

function branchSteps({ cwd, branch, base_commit: base, changes }: RunReport): Row[] {
  if (!branch || !base || changes.length === 0) return [];
  const git = isHere(cwd) ? "git" : `git -C ${shellQuote(cwd)}`;
  const name = shellQuote(branch);
  return [
    ["See it", `${git} diff ${base.slice(0, 12)} ${name}`],
    ["Take it", `${git} merge ${name}`],
    ["Drop it", `${git} branch -D ${name}`],
  ];
}

function isHere(folder: string): boolean {
  try {
    return folder === process.cwd();
  } catch {
    // The folder that the user is in has been deleted.
    return false;
  }
}

function rowsFor(id: string, { step, reason, message, expires_at }: Waiter, isOneOfMany: boolean): Row[] {
  const what: Row = ["Waiting", `${step}: ${headline(message, 500)}`];
  if (reason === "quota") return [what, ["", `gatework resume ${id}   # once there is quota again`]];
  if (expires_at && Date.parse(expires_at) <= Date.now())
    return [what, ["", `gatework resume ${id}   # the time to decide ran out, so this records a rejection`]];
  // A shell would read the brackets of an item as a pattern.
  const target = isOneOfMany ? `${id} --step ${/^[\w/@-]+$/.test(step) ? step : `'${step}'`}` : id;
  return [
    what,
    ["", `gatework approve ${target}`],
    ["", `gatework reject ${target} --comment "what should change"`],
    ...(expires_at ? [["", `With no decision by ${localTime(expires_at)}, it counts as rejected.`] as const] : []),
  ];
}
