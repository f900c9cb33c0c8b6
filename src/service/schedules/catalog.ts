import { resolvePlace } from "../../agent/setup.js";
import { settle } from "../../client/runs/operator.js";
import type { WorkflowOptions } from "../../client/runs/options.js";
import { runsIn } from "../../client/runs/report.js";
import { zoneOf } from "../../cluster/schedule-spec.js";
import { hasCluster } from "../../cluster/settings.js";
import { type Timing, ticksOf } from "../../core/cron.js";
import { messageOf } from "../../core/errors.js";
import { hashOf } from "../../core/hash.js";
import { isRecord } from "../../core/values.js";
import { ScheduleBook, type ScheduleEntry } from "../../store/schedule-book.js";
import { schedulesSchema } from "../../workflow/trigger-schema.js";
import type { Service } from "../service.js";
import { type Offer, offers } from "../workflows.js";
import { runOfPrompt } from "./prompt-run.js";

/** A project, with or without a server. */
export type Project = Pick<Service, "cwd" | "options" | "runs">;

export interface Schedule extends Timing {
  /** The same on every server of the project. A changed pattern, zone or input makes a new schedule. */
  readonly id: string;
  /** Absent for an agent's. */
  readonly workflow?: string;
  /** Absent for a workflow's until a server has seen it. */
  readonly entry?: ScheduleEntry;
  /** Why it cannot fire, if so. */
  readonly problem?: string;
  /** What a firing lays over the operator's options. */
  run(): WorkflowOptions;
}

export async function projectHere(folder?: string): Promise<Project> {
  const { cwd, ...place } = settle({ cwd: folder });
  return { cwd, options: { cwd }, runs: await runsIn(place) };
}

export const bookOf = ({ runs, cwd }: Project): ScheduleBook => new ScheduleBook(runs.store, runs.namespace, cwd);

/** The schedules that exist now: those of the workflows' files, then those that agents stored. It writes nothing. */
export async function findSchedules(project: Project): Promise<Schedule[]> {
  const entries = await bookOf(project).list();
  const written = offers(project.options).flatMap((offer) => writtenIn(offer, project.cwd, entries));
  const stored = entries.flatMap((entry): Schedule[] => {
    const { id, stored: made } = entry;
    if (!made) return [];
    return [{ id, cron: made.cron, timezone: made.timezone, entry, run: () => runOfPrompt(id, made, project.options) }];
  });
  const all = new Map([...written, ...stored].map((schedule) => [schedule.id, schedule]));
  const isOnTemporal = hasCluster(resolvePlace(project.options).env);
  return [...all.values()].map((schedule) => checked(schedule, isOnTemporal));
}

function writtenIn({ name, written, problem }: Offer, cwd: string, entries: readonly ScheduleEntry[]): Schedule[] {
  const scheduleOf = ({ cron, timezone, inputs }: Timing & Pick<WorkflowOptions, "inputs">): Schedule => {
    const id = `cron-${hashOf(JSON.stringify([cwd, name, cron, timezone, inputs])).slice(0, 12)}`;
    const entry = entries.find((each) => each.id === id);
    return { id, cron, timezone, workflow: name, entry, problem, run: () => ({ workflow: name, inputs }) };
  };
  const broken = (why: string): Schedule[] => [{ ...scheduleOf({ cron: "", timezone: "UTC" }), problem: why }];

  // A file that cannot be read must not make its schedules vanish without a word.
  if (written.on === undefined) return problem && entries.some((each) => each.workflow === name) ? broken(problem) : [];
  const { schedule, webhook } = isRecord(written.on) ? written.on : ({} as Record<string, unknown>);
  if (schedule === undefined && webhook !== undefined) return [];
  const { data } = schedulesSchema.safeParse(schedule);
  return data ? data.map(scheduleOf) : broken(`Its "on" is not valid. See: gatework validate ${name}`);
}

function checked(schedule: Schedule, isOnTemporal: boolean): Schedule {
  try {
    if (schedule.problem) return schedule;
    ticksOf(schedule);
    if (isOnTemporal) zoneOf(schedule);
    return schedule;
  } catch (error) {
    return { ...schedule, problem: messageOf(error) };
  }
}
