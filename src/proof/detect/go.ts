import { posix } from "node:path";
import { shellQuote } from "../../workspace/command.js";
import type { Detected, Project } from "./project.js";

export async function detectGo(project: Project): Promise<Detected | undefined> {
  const modules = project.has("go.work") ? usedModules(await project.text("go.work")) : ["."];
  const present = modules.filter((folder) => project.has(posix.join(folder, "go.mod")));
  if (present.length === 0) return undefined;
  const hasDownloads = present.some((folder) => project.has(posix.join(folder, "go.sum")));
  const packages = present.map((folder) => shellQuote(`./${posix.join(folder, "...")}`));
  return {
    setup: hasDownloads && !project.has("vendor/modules.txt") ? ["go mod download"] : [],
    // A cached result is no evidence that the tests ran.
    checks: [`go test -v -count=1 ${packages.join(" ")}`],
  };
}

function usedModules(goWork: string): string[] {
  const directives = goWork.replace(/\/\/.*/g, "").matchAll(/^\s*use\s*(?:\(([^)]*)\)|(.+))/gm);
  const words = [...directives].flatMap(([, block, line]) => (block ?? line)?.match(/"[^"]*"|\S+/g) ?? []);
  return words.map((word) => word.replaceAll('"', ""));
}
