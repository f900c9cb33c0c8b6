import { Deadline } from "../../core/deadline.js";
import type { Snapshot } from "../../workspace/workspace.js";
import type { Bench } from "./bench.js";
import type { Trial } from "./checks.js";
import type { Watcher } from "./commands.js";

/** The bug may be an endless loop, which must not use up the time that the agent has to fix it. */
const DEFAULT_TIMEOUT_MS = 10 * 60_000;

/** How a shell exits when it cannot find a program. */
const NOT_FOUND = 127;

/** Runs every check on the base tree. Throws if the set-up fails there, since no work could then be judged. */
export async function takeBaseline(
  bench: Bench,
  base: Snapshot,
  watcher: Watcher,
  timeoutMs = DEFAULT_TIMEOUT_MS,
): Promise<Trial> {
  const deadline = new Deadline(watcher.signal, timeoutMs);
  const trial = await bench
    .try(base, { ...watcher, signal: deadline.signal }, { isExhaustive: true })
    .finally(() => deadline.dispose());
  watcher.signal.throwIfAborted();
  // It is no refusal, since writing the missing program may be the task.
  for (const { record } of trial.checks.filter(({ record }) => record.exit_code === NOT_FOUND)) {
    const text = `\`${record.command}\` names a program that was not found. If that is a slip, stop the run and correct it.`;
    watcher.report({ kind: "warning", text });
  }
  if (!trial.obstacle) return trial;
  const { summary, details } = trial.obstacle;
  throw new Error(
    `The checks cannot run in a clean checkout. ${summary}\n${details.split("\n").slice(-20).join("\n")}`.trim(),
  );
}
