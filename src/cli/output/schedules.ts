import { headline } from "../../core/text.js";
import type { ScheduleSummary } from "../../service/schedules/manage.js";
import { formatTable, localTime } from "./table.js";
import { plain } from "./terminal.js";

export function formatSchedules(schedules: readonly ScheduleSummary[]): string[] {
  if (schedules.length === 0)
    return ['This project has no schedules. Add on: { schedule: "0 9 * * *" } to a workflow.'];
  const rows = schedules.map(({ id, workflow, prompt, cron, timezone, next_at, last_run }) =>
    [
      id,
      workflow ?? `"${headline(prompt ?? "", 30)}"`,
      cron ? `${cron} (${timezone})` : "-",
      next_at ? localTime(next_at) : "-",
      last_run ? `${last_run.id} ${last_run.status}` : "-",
    ].map(plain),
  );
  const troubles = schedules.flatMap(({ id, problem, last_tick: tick }) => {
    if (problem) return [`${id} cannot fire: ${problem}`];
    return tick?.reason ? [`${id} ${tick.outcome} at ${localTime(tick.at)}: ${tick.reason}`] : [];
  });
  return [
    ...formatTable([["ID", "STARTS", "WHEN", "NEXT", "LAST RUN"], ...rows]),
    "",
    ...troubles.map(plain),
    "Schedules fire only while `gatework serve` is running in this folder.",
  ];
}
