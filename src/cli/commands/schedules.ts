import type { Command } from "commander";
import { ConfigurationError } from "../../core/errors.js";
import { Refusal } from "../../service/errors.js";
import { addCwdFlag, addOutputFlags, type OutputFlags } from "../flags.js";
import { printJson, printResult } from "../output/terminal.js";

export function addSchedules(program: Command): void {
  const command = program
    .command("schedules")
    .description("list this project's schedules, or delete one")
    .option("--delete <id>", "delete a schedule that an agent made")
    .addHelpText("after", "\nExamples:\n  gatework schedules\n  gatework schedules --delete cron-4f1c9a02be77");
  addOutputFlags(addCwdFlag(command)).action(
    async ({ delete: id, cwd, json }: OutputFlags & { delete?: string; cwd?: string }) => {
      const { projectHere } = await import("../../service/schedules/catalog.js");
      const { deleteSchedule, listSchedules } = await import("../../service/schedules/manage.js");
      const { formatSchedules } = await import("../output/schedules.js");
      const project = await projectHere(cwd);
      const result = await (id === undefined ? listSchedules(project) : deleteSchedule(project, id).catch(asUsage));
      if (json) printJson(result);
      else printResult(Array.isArray(result) ? formatSchedules(result) : [`Deleted ${result.id}.`]);
    },
  );
}

function asUsage(cause: unknown): never {
  throw cause instanceof Refusal ? new ConfigurationError(cause.message, { cause }) : cause;
}
