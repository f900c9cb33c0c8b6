import { dirname, resolve } from "node:path";
import { checkOptions, rule } from "../../core/check-options.js";
import { ConfigurationError, codeOf, messageOf } from "../../core/errors.js";
import { isRecord } from "../../core/values.js";

/** A WORKFLOW.md, as it is written. */
export interface WorkflowContract {
  /** Absolute. Relative paths in `config` start at its folder, or without one at the current folder. */
  readonly path?: string;
  /** The front matter. */
  readonly config: Readonly<Record<string, unknown>>;
  readonly prompt_template: string;
}

export interface LoadContractOptions {
  cwd?: string;
  /** Default: WORKFLOW.md. */
  path?: string;
}

export const CONTRACT_FILE = "WORKFLOW.md";

/** Rejects with the `code` `missing_workflow_file`, `workflow_parse_error` or `workflow_front_matter_not_a_map`. */
export async function loadWorkflowDefinition(
  options: LoadContractOptions = {},
): Promise<WorkflowContract & { readonly path: string }> {
  checkOptions<LoadContractOptions>("loadWorkflowDefinition()", options, { cwd: rule.text, path: rule.text });
  const path = resolve(options.cwd ?? ".", options.path ?? CONTRACT_FILE);
  const lines = (await textOf(path)).split("\n");
  const isFence = (line: string | undefined): boolean => line?.trimEnd() === "---";
  const start = lines.findIndex((line) => line.trim() !== "");
  if (!isFence(lines[start])) return { path, config: {}, prompt_template: lines.join("\n").trim() };

  const end = lines.findIndex((line, at) => at > start && isFence(line));
  if (end < 0) throw unreadable(`${path}: the front matter never ends. Close it with a line "---".`);
  const body = lines.slice(end + 1).join("\n");
  // Blank lines stand in for the fence, so that the parser counts lines as the file does.
  const head = lines.slice(0, end).map((line, at) => (at > start ? line : ""));
  return { path, config: await parseHead(`${head.join("\n")}\n`, path), prompt_template: body.trim() };
}

export function folderOf({ path }: WorkflowContract): string {
  return path === undefined ? process.cwd() : dirname(path);
}

export function checkContract(caller: string, contract: WorkflowContract): void {
  if (isRecord(contract) && isRecord(contract.config) && typeof contract.prompt_template === "string") return;
  throw new ConfigurationError(`${caller} takes what loadWorkflowDefinition() resolves with. Did you await it?`);
}

const unreadable = (message: string, cause?: unknown): ConfigurationError =>
  new ConfigurationError(message, { cause }, "workflow_parse_error");

async function textOf(path: string): Promise<string> {
  const { readTextFile } = await import("../read-text-file.js");
  try {
    return readTextFile(path, "/nowhere").text;
  } catch (cause) {
    if (!["ENOENT", "ENOTDIR", "EISDIR"].includes(codeOf((cause as Error).cause) ?? ""))
      throw unreadable(messageOf(cause), cause);
    throw new ConfigurationError(
      `There is no file ${path}. Write it, or name another.`,
      { cause },
      "missing_workflow_file",
    );
  }
}

async function parseHead(text: string, path: string): Promise<WorkflowContract["config"]> {
  const { readYaml } = await import("../read-yaml.js");
  let config: unknown;
  try {
    config = readYaml(text, path).value ?? {};
  } catch (cause) {
    throw unreadable(messageOf(cause), cause);
  }
  if (isRecord(config)) return config;
  throw new ConfigurationError(
    `${path}: the front matter must be a map, with lines such as "tracker:".`,
    undefined,
    "workflow_front_matter_not_a_map",
  );
}
