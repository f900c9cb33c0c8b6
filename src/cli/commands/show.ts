import type { Command } from "commander";
import { addLatestRunArgument, addOutputFlags, type OutputFlags } from "../flags.js";
import { printJson, printResult } from "../output/terminal.js";

export function addShow(program: Command): void {
  const command = addLatestRunArgument(program.command("show"))
    .description("show a run's steps, branch, cost and proof, or a review")
    .addHelpText("after", "\nExamples:\n  gatework show\n  gatework show 3f9a --json");
  addOutputFlags(command).action(async (given: string | undefined, { json }: OutputFlags) => {
    const { readRun, runsIn } = await import("../../client/runs/report.js");
    const { formatSteps, formatSummary } = await import("../output/run-summary.js");
    const runs = await runsIn();
    const id = given ?? (await (await import("../latest-run.js")).latestRun(runs));
    const report = await readRun(runs, id);
    if (report.id.startsWith("review_")) await (await import("../show-review.js")).showReview(report, json);
    else if (json) printJson(report);
    else printResult([...formatSteps(report), ...formatSummary(report)]);
  });
}
