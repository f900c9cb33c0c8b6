import { accessSync, constants, mkdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { ExecutionOptions } from "../client/review/call.js";
import { type SettledConfig, settleConfig } from "../client/review/config.js";
import { Desk } from "../client/review/desk.js";
import { readReview, readSequel } from "../client/review/read-review.js";
import type { ReviewHandle } from "../client/review/request.js";
import { resumeWorkflow } from "../client/workflow.js";
import { parseDuration } from "../core/duration.js";
import { ConfigurationError, messageOf } from "../core/errors.js";
import { type FailOn, reasonToFail } from "../review/fail-on.js";
import { formatReview } from "../review/formats/format.js";
import type { ReviewFormat } from "../review/formats/names.js";
import type { ReviewResult } from "../review/result.js";
import { EmptyChangeError } from "../review/target/change.js";
import type { SubmissionPreview } from "../review/tracking/types.js";
import type { GoOn } from "./detach.js";
import { EXIT } from "./exit-codes.js";
import { type AgentFlags, modelOptionsOf, type RegistryFlags, type ResumeFlags, registryOptionsOf } from "./flags.js";
import { abortOnInterrupt } from "./interrupt.js";
import { reviewEvents } from "./output/review-events.js";
import { RunProgress } from "./output/run-progress.js";
import { formatSkipped } from "./output/skipped-review.js";
import { printJson, printNote, printResult, tableLooks } from "./output/terminal.js";

export interface ReviewFlags extends AgentFlags, RegistryFlags {
  readonly agent?: string;
  readonly diff?: string;
  readonly focus?: string;
  readonly option?: Readonly<Record<string, unknown>>;
  readonly threshold?: number;
  readonly failOn?: FailOn;
  readonly format?: ReviewFormat;
  readonly sarif?: string;
  readonly markdown?: string;
  readonly project?: string;
  readonly preview?: boolean;
  readonly track?: boolean;
  readonly expectedHash?: string;
  readonly expectedPromptHash?: string;
  readonly allow?: string[];
  readonly maxTurns?: number;
}

const FILE_FORMATS = ["sarif", "markdown"] as const;

/** Runs a review, with its progress on stderr and its result on stdout, and sets the exit code. */
export async function followReview(target: string, flags: ReviewFlags): Promise<void> {
  const { diff, maxBudgetUsd, maxBudgetTokens, expectedHash, expectedPromptHash, maxTurns, threshold } = flags;
  const abortController = abortOnInterrupt();
  const config = settleConfig({
    ...{ ...modelOptionsOf(flags), maxBudgetUsd, maxBudgetTokens, abortController, debug: false },
    ...{ ...registryOptionsOf(flags), allowedTools: flags.allow },
    trackingEnabled: flags.track === false ? false : undefined,
    timeout: parseDuration(flags.timeout ?? ""),
  });
  const desk = await openDesk(config, flags);
  const input = { target, diff, prompt: flags.focus, options: flags.option };
  const options: ExecutionOptions = {
    expectedHash,
    expectedPromptHash,
    maxSteps: maxTurns,
    project: flags.project,
    thresholds: threshold === undefined ? undefined : { pass: threshold },
  };
  const { agent = "validate" } = flags;
  try {
    const result = await watch(await desk.begin(agent, undefined, input, options, flagsToRecall(flags)));
    await reportReview(result, desk, flags);
    if (abortController.signal.aborted) process.exitCode = EXIT.interrupted;
  } catch (error) {
    if (abortController.signal.aborted) {
      printNote("The review was cancelled.");
      if (flags.json) printJson({ status: "cancelled" });
      process.exitCode = EXIT.interrupted;
    } else if (error instanceof EmptyChangeError) {
      // A pull request that leaves this folder alone must not be held up.
      printNote(error.message);
      const { name } = await desk.registry.resolve(agent);
      emit(flags, (format) => formatSkipped(format, name, error.message));
    } else throw error;
  }
}

/** Whatever would waste a paid review is refused before it. */
async function openDesk(config: SettledConfig, flags: ReviewFlags): Promise<Desk> {
  checkFlags(flags, config.isTracking);
  const desk = new Desk(config);
  // Any project will do, to learn that the server is up and takes the token.
  if (config.hasServer && (flags.failOn === "new" || flags.preview))
    await (await desk.tracker()).history("any", { limit: 1 });
  return desk;
}

/** A resume may be run from another folder. */
function flagsToRecall({ failOn, preview, format, sarif, markdown }: ReviewFlags): ReviewFlags {
  return { failOn, preview, format, sarif: sarif && resolve(sarif), markdown: markdown && resolve(markdown) };
}

function checkFlags(flags: ReviewFlags, isTracking: boolean): void {
  if (flags.json && (flags.format ?? "json") !== "json")
    throw new ConfigurationError(`--json and --format ${flags.format} both want stdout. Leave one out.`);
  if (!isTracking && (flags.failOn === "new" || flags.preview))
    throw new ConfigurationError(
      `${flags.preview ? "--preview" : "--fail-on new"} compares with earlier findings, and tracking is off.`,
    );
  for (const format of FILE_FORMATS) {
    const file = flags[format];
    if (file === undefined) continue;
    try {
      const found = statSync(file, { throwIfNoEntry: false });
      if (found?.isDirectory()) throw new Error("it is a folder.");
      mkdirSync(dirname(resolve(file)), { recursive: true });
      accessSync(found ? file : dirname(resolve(file)), constants.W_OK);
    } catch (cause) {
      throw new ConfigurationError(`--${format} ${file} cannot be written: ${messageOf(cause)}`, { cause });
    }
  }
}

/** It is tracked and reported as the call that began it asked. */
export async function followResumedReview(id: string, goOn: GoOn, flags: ResumeFlags): Promise<void> {
  const { maxBudgetUsd, maxBudgetTokens, timeout, json } = flags;
  const limits = { maxBudgetUsd, maxBudgetTokens, timeout };
  const { isTracking = false, hasServer, project, flags: recalled } = await readSequel(id);
  const config = settleConfig({ trackingEnabled: isTracking, ...(!(isTracking && hasServer) && { serverUrl: "" }) });
  if (isTracking && hasServer && !config.hasServer)
    throw new ConfigurationError(
      "This review's findings are for a server. Set GATEWORK_SERVER_URL and GATEWORK_SERVER_TOKEN, and resume it again.",
    );
  const reporting: ReviewFlags = { ...recalled, project, ...(json && { json, format: "json" }) };
  const desk = await openDesk(config, reporting);
  const report = await watch(
    resumeWorkflow(id, { ...modelOptionsOf(flags), ...limits, ...goOn, abortController: abortOnInterrupt() }),
  );
  await reportReview(await readReview(report.id), desk, reporting);
  if (report.status === "cancelled") process.exitCode = EXIT.interrupted;
}

async function watch<Result>(handle: Pick<ReviewHandle<Result>, "events" | "wait">): Promise<Result> {
  const progress = new RunProgress();
  try {
    for await (const event of reviewEvents(handle.events())) progress.show(event);
  } finally {
    progress.stop();
  }
  return handle.wait();
}

/** Tracks a result, prints it and sets the exit code. */
async function reportReview(reviewed: ReviewResult, desk: Desk, flags: ReviewFlags): Promise<void> {
  const { project, failOn = "decision" } = flags;
  const { tracking, ...result } = await (flags.preview
    ? preview(reviewed, desk, project)
    : desk.track(reviewed, { project }));
  emit(flags, (format) => formatReview(format, result, tracking, tableLooks()));
  if (tracking && "dashboardUrl" in tracking) printNote(`Findings: ${tracking.dashboardUrl}`);
  const isTable = !flags.json && (flags.format ?? "table") === "table";
  if (isTable && !flags.preview && tracking?.findings.some(({ state }) => state === "new"))
    printNote('For a finding that needs no fix: gatework findings dismiss ID --reason "why"');
  const reason = reasonToFail(failOn, result, tracking);
  if (reason) printNote(`gatework: ${reason}`);
  if (result.completeness !== "complete") printNote("`gatework logs` shows what each reviewer did and said.");
  process.exitCode = reason ? EXIT.failed : EXIT.passed;
}

/** A preview that compared nothing lists no findings, which a gate must not take for a clean review. */
async function preview(
  result: ReviewResult,
  desk: Desk,
  project: string | undefined,
): Promise<ReviewResult & { readonly tracking?: SubmissionPreview }> {
  let problem: string;
  try {
    const tracking = await (await desk.tracker()).preview(
      await desk.projectOf(result, { project }),
      result.name,
      result,
    );
    if (tracking.validationErrors.length === 0) return { ...result, tracking };
    problem = tracking.validationErrors.join("; ");
  } catch (error) {
    problem = messageOf(error);
  }
  return { ...result, warnings: [...result.warnings, `The findings could not be compared: ${problem}`] };
}

function emit(flags: ReviewFlags, textIn: (format: ReviewFormat) => string): void {
  printResult([textIn(flags.json ? "json" : (flags.format ?? "table"))]);
  for (const format of FILE_FORMATS) {
    const file = flags[format];
    if (file !== undefined) writeFileSync(file, `${textIn(format)}\n`);
  }
}
