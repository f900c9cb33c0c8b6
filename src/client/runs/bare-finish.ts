import { NO_SPEND } from "../../core/spend.js";
import type { RunFinished } from "../../workflow/run-events.js";

/** The end of a sitting that has no workspace, and so no work to show. */
export function bareFinish(
  status: RunFinished["status"],
  known: Partial<Pick<RunFinished, "errors" | "steps" | "total" | "worktree">> = {},
): RunFinished {
  const nothing = { steps: [], waiting: [], outputs: {}, errors: [], changes: [], total: NO_SPEND };
  return { type: "run.finished", status, ...nothing, ...known };
}
