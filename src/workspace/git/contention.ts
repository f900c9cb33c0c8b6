import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../core/errors.js";
import { type GitPlace, gitValue } from "./run-git.js";

/** Another process holds a lock, or is halfway through writing or removing the record of its own worktree. */
const CONTENDED =
  /\.lock': File exists|could not lock|failed to read .*commondir|could not create directory of|(failed to read|Invalid path) .*worktrees\//;
const RETRY_DELAYS_MS = [50, 100, 200, 400, 800, 1600, 3200];

/** Runs a git command that uses what worktrees share, waiting a few seconds for other processes. */
export async function gitPatiently(place: GitPlace, args: readonly string[]): Promise<string> {
  for (let attempt = 0; ; attempt++) {
    try {
      return await gitValue(place, args);
    } catch (error) {
      const delayMs = RETRY_DELAYS_MS[attempt];
      if (delayMs === undefined || !CONTENDED.test(messageOf(error))) throw error;
      await sleep(delayMs * (1 + Math.random() / 2));
    }
  }
}
