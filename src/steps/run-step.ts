import { readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { MAX_TIMER_MS, parseDuration } from "../core/duration.js";
import { clip, decodeText, headline } from "../core/text.js";
import { parseJson } from "../core/values.js";
import type { StepContext, StepResult } from "../workflow/step.js";
import type { StepOf } from "../workflow/step-schemas.js";
import { describeEnding } from "../workspace/command.js";
import { runScript } from "./run-script.js";
import { withScratchFolder } from "./scratch-folder.js";

type NamedCommand = Exclude<StepOf<"run">["run"], string>[number];

const MAX_HANDOFF_BYTES = 16 << 20;
const MAX_FEEDBACK_BYTES = 16_000;

/** A shell script, whose stdout is the text and whose `$GATEWORK_OUTPUT` is the data; or a list of named ones. */
export async function runShellStep({ id, run }: StepOf<"run">, context: StepContext): Promise<StepResult> {
  return typeof run === "string" ? (await runOne({ name: id, run }, context)).result : runList(run, context);
}

async function runList(commands: readonly NamedCommand[], context: StepContext): Promise<StepResult> {
  const results: { name: string; pass: boolean; exit_code: number | null; duration_ms: number }[] = [];
  const texts: string[] = [];
  let outcome: Pick<StepResult, "status" | "error" | "feedback"> = { status: "passed" };
  for (const command of commands) {
    const { result, ...facts } = await runOne(command, context);
    const pass = result.status !== "failed";
    results.push({ name: command.name, pass, ...facts });
    texts.push(result.text);
    if (pass) continue;
    const isExcused = command.optional && !context.signal.aborted;
    outcome = {
      status: isExcused ? "warned" : "failed",
      error: `${command.name}: ${result.error}`,
      feedback: result.feedback,
    };
    if (!isExcused) break;
  }
  const failed = results.filter(({ pass }) => !pass).length;
  return {
    ...outcome,
    text: texts.filter(Boolean).join("\n"),
    data: { results, all_passed: failed === 0, total: commands.length, failed },
  };
}

function runOne(
  { name, run, timeout }: NamedCommand,
  context: StepContext,
): Promise<{ result: StepResult; exit_code: number | null; duration_ms: number }> {
  return withScratchFolder(async (folder) => {
    const outputFile = join(folder, "output.json");
    context.report({ kind: "command", text: headline(run, 200) });
    const ran = await runScript(run, context.evaluate, {
      cwd: context.workspace.dir,
      env: { ...context.env, GATEWORK_OUTPUT: outputFile, GATEWORK_STEP_KEY: context.key },
      signal: context.signal,
      // The step's own time limit arrives through the signal.
      timeoutMs: parseDuration(timeout ?? "") ?? MAX_TIMER_MS,
      maxOutputBytes: MAX_HANDOFF_BYTES,
    });
    const facts = { exit_code: ran.exitCode, duration_ms: ran.durationMs };
    const text = ran.stdout.replace(/\r?\n$/, "");
    if (ran.exitCode !== 0) {
      const ending = ran.ending === "timeout" ? `was stopped at its time limit of ${timeout}` : describeEnding(ran);
      const lastLine = headline(ran.stderr.trimEnd().split("\n").at(-1) ?? "", 300);
      const error = `The command ${ending}${lastLine ? `: ${lastLine}` : "."}`;
      const feedback = `"${name}" ${ending}. Its output:\n\n${clip(ran.output, MAX_FEEDBACK_BYTES)}`;
      return { ...facts, result: { status: "failed", text, data: null, error, feedback } };
    }
    const data = await readData(outputFile);
    if (!ran.isCut || Buffer.byteLength(ran.stdout) < MAX_HANDOFF_BYTES)
      return { ...facts, result: { status: "passed", text, data } };
    const error = "Its output was over 16 MB, so the middle is left out. Write it to a file instead.";
    return { ...facts, result: { status: "warned", text, data, error } };
  });
}

async function readData(file: string): Promise<unknown> {
  const size = (await stat(file).catch(() => undefined))?.size ?? 0;
  if (size === 0) return null;
  if (size > MAX_HANDOFF_BYTES)
    throw new Error("$GATEWORK_OUTPUT is over 16 MB. Hand over the path of a file instead.");
  const text = decodeText(await readFile(file));
  const data = parseJson(text);
  if (data === undefined)
    throw new Error(`$GATEWORK_OUTPUT must hold one JSON value, but it starts: ${headline(text, 80)}`);
  return data;
}
