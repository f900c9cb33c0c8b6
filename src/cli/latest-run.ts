import type { Runs } from "../client/runs/report.js";
import { ConfigurationError } from "../core/errors.js";
import { existingFolder } from "../workspace/folder.js";

/** The id of the last run that was started in this folder. */
export async function latestRun({ store, namespace }: Runs): Promise<string> {
  const [latest] = await store.list({ namespace, kind: "run", parent: null, cwd: existingFolder("."), limit: 1 });
  if (!latest)
    throw new ConfigurationError("No run was started in this folder. Give a run's id: `gatework runs` lists them.");
  return latest.id;
}
