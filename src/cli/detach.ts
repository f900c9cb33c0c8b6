import { spawn } from "node:child_process";
import type { ResumeOptions, WorkflowOptions } from "../client/runs/options.js";
import type { RunReport } from "../client/runs/report.js";
import { ConfigurationError, GateworkError } from "../core/errors.js";
import { EXIT } from "./exit-codes.js";
import { DETACHED_COMMAND, type ResumeFlags, type RunFlags } from "./flags.js";
import { printJson, printNote, printResult, printWarnings } from "./output/terminal.js";

const PATIENCE_MS = 5 * 60_000;

/** How an old run is to go on. */
export type GoOn = Pick<ResumeOptions, "from" | "keepDefinition" | "approval">;

export type Job =
  | {
      readonly kind: "start";
      readonly workflow: WorkflowOptions["workflow"];
      readonly inputs: Readonly<Record<string, unknown>>;
      readonly flags: RunFlags;
    }
  | { readonly kind: "resume"; readonly id: string; readonly goOn: GoOn; readonly flags: ResumeFlags };

export type Reply = { readonly report: RunReport } | { readonly message: string; readonly exitCode: number };

/** Hands a run to a process with no terminal, and prints its id once it is journalled. A refusal is thrown here. */
export async function detach(job: Job): Promise<RunReport> {
  const reply = await handOver(job);
  if (!("report" in reply))
    throw reply.exitCode === EXIT.usage ? new ConfigurationError(reply.message) : failure(reply.message);
  const { report } = reply;
  printWarnings(report.warnings);
  if (job.flags.json) printJson(report);
  else printResult([report.id]);
  printNote(
    report.status === "running"
      ? `Follow it with: gatework logs ${report.id} --follow`
      : `The run's status is ${report.status}.`,
  );
  return report;
}

const failure = (message: string): GateworkError => new GateworkError("detach_failed", message);

/** The job travels over a channel, since it may hold a key and anyone can read a command line. */
function handOver(job: Job): Promise<Reply> {
  const child = spawn(process.execPath, [...process.execArgv, ...process.argv.slice(1, 2), DETACHED_COMMAND], {
    detached: true,
    stdio: ["ignore", "ignore", "ignore", "ipc"],
  });
  let timer: NodeJS.Timeout | undefined;
  return new Promise<Reply>((resolve, reject) => {
    const giveUp = (what: string): void =>
      reject(failure(`The background process ${what}. Try it without --detach to see why.`));
    timer = setTimeout(giveUp, PATIENCE_MS, "did not start the run within five minutes");
    child.once("message", (reply) => resolve(reply as Reply));
    child.once("disconnect", () => giveUp("ended before it started the run"));
    child.on("error", (error) => giveUp(`failed (${error.message})`));
    child.send(job);
  }).finally(() => {
    clearTimeout(timer);
    if (child.connected) child.disconnect();
    child.unref();
  });
}
