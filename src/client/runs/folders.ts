import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Handoff } from "../../workflow/step.js";
import { lineageOf } from "../../workflow/step-path.js";

/** A run's own files in Gatework's home: its handoffs, its agents' state and its steps' worktrees. */
export const runFolder = (home: string, runId: string): string => join(home, "runs", runId);

export const handoffFolder = (home: string, runId: string): string => join(runFolder(home, runId), "handoffs");

export function leaveHandoff(handoffs: string, path: string, { text, data }: Handoff): void {
  const folder = `${handoffs}/${lineageOf(path)}`;
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeFileSync(`${folder}/handoff.json`, `${JSON.stringify({ text, data }, null, 2)}\n`);
}
