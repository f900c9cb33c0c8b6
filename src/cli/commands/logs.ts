import { type Command, Option } from "commander";
import type { TranscriptEntry } from "../../client/runs/transcript.js";
import { addLatestRunArgument, addOutputFlags, nonBlank, type OutputFlags } from "../flags.js";
import { paint, plain, printJson, printResult } from "../output/terminal.js";

interface LogsFlags extends OutputFlags {
  readonly follow?: boolean;
  readonly step?: string;
}

export function addLogs(program: Command): void {
  const command = addLatestRunArgument(program.command("logs"))
    .description("print a run's steps, output and agents' turns")
    .addOption(new Option("-f, --follow", "go on until the run ends, waits or dies").conflicts("json"))
    .option("--step <step>", "only this step, with its rounds, items and inner steps", nonBlank)
    .addHelpText("after", "\nExamples:\n  gatework logs 3f9a --follow\n  gatework logs 3f9a --step checks");
  addOutputFlags(command).action(async (given: string | undefined, { follow, step, json }: LogsFlags) => {
    const { runsIn } = await import("../../client/runs/report.js");
    const { readTranscript } = await import("../../client/runs/transcript.js");
    const runs = await runsIn();
    const id = given ?? (await (await import("../latest-run.js")).latestRun(runs));
    const entries: TranscriptEntry[] = [];
    let hasReader = true;
    process.stdout.once("error", () => (hasReader = false));
    for await (const entry of readTranscript(runs, id, { follow, step })) {
      if (!hasReader) return;
      if (json) entries.push(entry);
      else printResult(formatEntry(entry));
    }
    if (json) printJson(entries);
  });
}

function formatEntry({ at, step, title, text = "" }: TranscriptEntry): string[] {
  const { bold, dim } = paint(process.stdout);
  const time = new Date(at).toTimeString().slice(0, 8);
  // Only an entry starts at the margin, so that no output can pass for one.
  const body = [plain(title), plain(text).trimEnd()]
    .filter(Boolean)
    .join("\n")
    .replace(/\n(?=.)/g, "\n    ");
  return [`${dim(time)} ${step === null ? "" : `${bold(step)}: `}${body}`];
}
