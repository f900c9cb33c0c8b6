import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { join } from "node:path";
import { hashOf } from "../core/hash.js";
import { distPath } from "../core/package.js";
import { publishFile } from "../core/publish-file.js";
import { once } from "../core/values.js";
import { loadWorker } from "./packages.js";

const SOURCE = "temporal-workflow.js";

/**
 * Our workflow code is bundled when Gatework is built. Temporal's runtime is added here, because a worker takes a bundle
 * only of its own exact version. That takes seconds, so the result is kept.
 */
export async function workflowBundle(home: string): Promise<{ code: string }> {
  const { version } = createRequire(import.meta.url)("@temporalio/worker/package.json") as { version: string };
  const folder = join(home, "workers");
  const file = join(folder, `workflow-${version}-${hashOf(await readFile(distPath(SOURCE))).slice(0, 16)}.js`);
  const kept = await readFile(file, "utf8").catch(() => undefined);
  if (kept) return { code: kept };

  const code = await bundle();
  await publishFile(file, code);
  return { code };
}

const bundle = once(async (): Promise<string> => {
  const { bundleWorkflowCode, DefaultLogger } = await loadWorker();
  return (await bundleWorkflowCode({ workflowsPath: distPath(SOURCE), logger: new DefaultLogger("ERROR") })).code;
});
