import * as z from "zod";
import { deleteSchedule, listSchedules, type ScheduleSummary } from "../../schedules/manage.js";
import { type Route, route } from "../route.js";
import { runStatusSchema } from "../schemas.js";

const time = z.iso.datetime();

const summary = z.object({
  id: z.string(),
  source: z.enum(["workflow", "agent"]),
  workflow: z.string().nullable(),
  prompt: z.string().nullable(),
  cron: z.string(),
  timezone: z.string(),
  next_at: time.nullable(),
  last_tick: z
    .object({
      at: time,
      outcome: z.enum(["started", "delayed", "skipped", "missed", "failed"]),
      reason: z.string().nullable(),
    })
    .nullable(),
  last_run: z
    .object({
      id: z.string(),
      status: runStatusSchema,
      started_at: time,
    })
    .nullable(),
  problem: z.string().nullable(),
}) satisfies z.ZodType<ScheduleSummary>;

export const scheduleRoutes: readonly Route[] = [
  route({
    method: "GET",
    path: "/api/schedules",
    operationId: "listSchedules",
    summary: "List the project's schedules, with when each fires next and how it last went",
    answers: z.array(summary),
    handle: (_, service) => listSchedules(service),
  }),
  route({
    method: "DELETE",
    path: "/api/schedules/:id",
    operationId: "deleteSchedule",
    summary: "Delete a schedule that an agent made",
    answers: summary,
    handle: ({ params }, service) => deleteSchedule(service, params.id ?? ""),
  }),
];
