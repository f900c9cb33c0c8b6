import type { Command } from "commander";
import { addCwdFlag, addMcpFlag, addModelFlags, duration, type ModelFlags, repeated, wholeNumber } from "../flags.js";

export interface WorkerFlags extends ModelFlags {
  readonly queue?: string[];
  readonly maxSteps?: number;
  readonly drain: string;
  readonly cwd?: string;
  readonly mcpConfig?: true | string;
}

const HELP = `
It needs GATEWORK_TEMPORAL_ADDRESS, the store that the runs are in, and the keys
that their steps use.

Examples:
  gatework worker
  gatework worker --queue gpu --max-steps 2`;

export function addWorker(program: Command): void {
  const command = program
    .command("worker")
    .description("do the steps of a cluster's runs")
    .option("--queue <name>", "a task queue to serve; repeatable (default: gatework)", repeated)
    .option("--max-steps <n>", "how many steps of each queue to do at once (default: 8)", wholeNumber)
    .option("--drain <duration>", "how long steps get to end after SIGTERM", duration, "20s")
    .addHelpText("after", HELP);
  addCwdFlag(addModelFlags(addMcpFlag(command))).action(async (flags: WorkerFlags) =>
    (await import("../work.js")).work(flags),
  );
}
