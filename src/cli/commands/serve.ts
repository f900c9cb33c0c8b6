import { type Command, InvalidArgumentError } from "commander";
import {
  addBudgetFlags,
  addCheckFlags,
  addCwdFlag,
  addMcpFlag,
  addModelFlags,
  addOutputFlags,
  addPermissionFlag,
  addTimeoutFlag,
  duration,
  nonBlank,
  type RunFlags,
  wholeNumber,
} from "../flags.js";

export interface ServeFlags extends RunFlags {
  readonly port: number;
  readonly host: string;
  readonly allowHost?: string[];
  readonly maxRuns: number;
  readonly maxQueued: number;
  readonly drain: string;
  readonly dispatch?: true | string;
}

const HELP = `
Callers need the token in GATEWORK_SERVER_TOKEN. Without it one is made,
printed, and kept for the next start.

Examples:
  gatework serve
  gatework serve --host 0.0.0.0 --allow-host gatework.example.com --max-runs 8`;

export function addServe(program: Command): void {
  const command = program
    .command("serve")
    .description("serve the HTTP API and the dashboard, and fire schedules")
    .option("-p, --port <n>", "the port; 0 takes any that is free", port, 4747)
    .option("--host <address>", "the address to listen on", nonBlank, "127.0.0.1")
    .option("--allow-host <name>", "a name that callers reach it by; repeatable", hostNames)
    .option("--max-runs <n>", "how many runs work at once", wholeNumber, 200)
    .option("--max-queued <n>", "how many more may wait", wholeNumber, 1000)
    .option("--drain <duration>", "how long runs get to end after SIGTERM", duration, "20s")
    .option("--dispatch [file]", "also work on a tracker's tickets, as this file says (default: WORKFLOW.md)")
    .option("--agent <name>", "the agent for the steps that name none")
    .addHelpText("after", HELP);
  addTimeoutFlag(addBudgetFlags(addCheckFlags(command), "each workflow's"), "each workflow's");
  addOutputFlags(addCwdFlag(addModelFlags(addPermissionFlag(addMcpFlag(command))))).action(async (flags: ServeFlags) =>
    (await import("../serve.js")).serve(flags),
  );
}

function port(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError("Give a number from 0 to 65535.");
}

function hostNames(text: string, earlier: string[] = []): string[] {
  const url = `http://${text}`;
  // Browsers send the ASCII form of a name.
  if (/^[^\s/:@*?#]+$/.test(text) && URL.canParse(url)) return [...earlier, new URL(url).hostname];
  throw new InvalidArgumentError("Give a name alone, such as gatework.example.com, with no scheme, port or wildcard.");
}
