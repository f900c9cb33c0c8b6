import { stripVTControlCharacters } from "node:util";
import { MAX_TIMER_MS } from "../../../core/duration.js";
import { ConfigurationError } from "../../../core/errors.js";
import { LineSplitter } from "../../../core/line-splitter.js";
import { isRecord, parseJson } from "../../../core/values.js";
import { type ProcessResult, runProcess } from "../../../workspace/process.js";
import type { Sandbox } from "../../../workspace/sandbox/sandbox.js";
import { minimalEnvironment } from "../minimal-environment.js";
import type { Cli, Request, Transcript } from "./cli.js";
import { removeStateFiles, writeStateFiles } from "./state-files.js";

/** One run of the program. */
export interface Attempt {
  readonly transcript: Transcript;
  readonly result: ProcessResult;
  /** Whether a model was seen to say or do anything. */
  readonly hasWorked: boolean;
}

/** An id goes on a command line, where it must not pass for a flag. */
export const SESSION_ID = /^\w[\w.:-]{0,199}$/;
const MAX_LINE_BYTES = 32 << 20;

export async function runCli(
  cli: Cli,
  program: string,
  request: Request,
  prompt: string,
  sandbox: Sandbox | undefined,
): Promise<Attempt> {
  const { job, access } = request;
  const reserved = Object.keys(job.stepEnv).find((name) => cli.reserved.test(name) || name in access.env);
  if (reserved)
    throw new ConfigurationError(`A step's env cannot set ${reserved} for this agent. Set it where Gatework runs.`);
  const launch = await cli.launch(request);
  const transcript: Transcript = { text: "", bills: new Map() };
  const unkept = new AbortController();
  let kept = Promise.resolve();
  let hasWorked = false;

  const lines = new LineSplitter(MAX_LINE_BYTES, (line) => {
    if (line === undefined)
      job.report({ kind: "warning", text: `An event of over ${MAX_LINE_BYTES >> 20} MiB was dropped.` });
    const event = line && parseJson(line);
    if (!isRecord(event)) return;
    const known = transcript.session;
    for (const activity of cli.read(event, transcript)) {
      hasWorked ||= activity.kind !== "warning";
      job.report(activity);
    }
    const { session } = transcript;
    if (session && session !== known && SESSION_ID.test(session))
      kept = kept.then(() => job.keepSession(session)).catch((error: unknown) => unkept.abort(error));
  });

  const blanks = Object.fromEntries(launch.blanks?.map((name) => [name, ""]) ?? []);
  await writeStateFiles(job.stateDir, launch.files);
  try {
    const result = await runProcess(program, launch.args, {
      cwd: job.cwd,
      env: { ...blanks, ...minimalEnvironment(request.env, []), ...job.stepEnv, ...access.env, ...launch.env },
      input: asPlainText(cli, prompt),
      // The job's signal carries its deadline.
      timeoutMs: MAX_TIMER_MS,
      signal: AbortSignal.any([job.signal, unkept.signal]),
      maxOutputBytes: 16 << 10,
      onOutput: (chunk, stream) => stream === "stdout" && lines.add(chunk),
      sandbox,
    });
    lines.end();
    await kept;
    unkept.signal.throwIfAborted();
    await cli.settle?.(transcript, job.stateDir);
    return { transcript, hasWorked, result: { ...result, stderr: stripVTControlCharacters(result.stderr) } };
  } finally {
    // They can hold what the user's own configuration keeps secret.
    await removeStateFiles(job.stateDir, launch.files);
  }
}

/** A prompt that starts like one of a CLI's own commands would be run as one. */
function asPlainText(cli: Cli, prompt: string): string {
  const text = cli.quote?.(prompt) ?? prompt;
  return /^\s*[/!]/.test(text) ? `The task:\n${text}` : text;
}
