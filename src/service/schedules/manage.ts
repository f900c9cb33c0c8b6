import { summaryOf as runSummaryOf } from "../../client/runs/report.js";
import { ticksOf } from "../../core/cron.js";
import { type Firing, isSpent } from "../../store/schedule-book.js";
import type { RunStatus } from "../../workflow/run-events.js";
import { Refusal } from "../errors.js";
import { bookOf, findSchedules, type Project, type Schedule } from "./catalog.js";

/** Times are ISO 8601. */
export interface ScheduleSummary {
  readonly id: string;
  /** Only an agent's can be deleted. A workflow's goes when it is taken out of the file. */
  readonly source: "workflow" | "agent";
  readonly workflow: string | null;
  readonly prompt: string | null;
  readonly cron: string;
  readonly timezone: string;
  /** `null` if it has a problem, or was to fire once and has. */
  readonly next_at: string | null;
  /** The latest tick, whether or not it started a run. */
  readonly last_tick: {
    readonly at: string;
    readonly outcome: Firing["outcome"];
    readonly reason: string | null;
  } | null;
  /** `null` also once the run has been pruned. */
  readonly last_run: { readonly id: string; readonly status: RunStatus; readonly started_at: string } | null;
  /** Why it cannot fire. */
  readonly problem: string | null;
}

export async function listSchedules(project: Project, now: number = Date.now()): Promise<ScheduleSummary[]> {
  return Promise.all((await findSchedules(project)).map((schedule) => summaryOf(schedule, project, now)));
}

/** Runs that it has started go on. */
export async function deleteSchedule(project: Project, id: string): Promise<ScheduleSummary> {
  const found = (await listSchedules(project)).find((schedule) => schedule.id === id);
  if (!found)
    throw new Refusal("NOT_FOUND", `This project has no schedule "${id}". \`gatework schedules\` lists them.`);
  if (found.workflow !== null)
    throw new Refusal("CONFLICT", `${id} is written in the workflow "${found.workflow}". Take it out of that file.`);
  await bookOf(project).remove(id);
  return { ...found, next_at: null };
}

async function summaryOf(schedule: Schedule, { runs }: Project, now: number): Promise<ScheduleSummary> {
  const { id, workflow, cron, timezone, entry, problem } = schedule;
  const next = problem || (entry && isSpent(entry)) ? undefined : ticksOf(schedule)(now);
  const { last, lastRunId } = entry ?? {};
  const record = lastRunId && (await runs.store.get({ namespace: runs.namespace, id: lastRunId }));
  const run = record && runSummaryOf(record);
  return {
    id,
    source: workflow === undefined ? "agent" : "workflow",
    workflow: workflow ?? null,
    prompt: entry?.stored?.prompt ?? null,
    cron,
    timezone,
    next_at: next === undefined ? null : new Date(next).toISOString(),
    last_tick: last
      ? { at: new Date(last.at).toISOString(), outcome: last.outcome, reason: last.reason ?? null }
      : null,
    last_run: run ? { id: run.id, status: run.status, started_at: run.started_at } : null,
    problem: problem ?? null,
  };
}
