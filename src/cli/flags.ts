import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { type Command, InvalidArgumentError } from "commander";
import { PERMISSION_MODES, type PermissionMode } from "../agent/permissions.js";
import { parseDuration } from "../core/duration.js";
import { suggest } from "../core/suggest.js";
import type { Effort, ModelOptions } from "../models/model.js";
import { EFFORTS } from "../models/model.js";
import { API_TYPES } from "../models/providers.js";
import { parseBaseURL } from "../models/settings.js";

/** The parser keeps its `choices`, for the report of the public surface. */
export function choiceOf<Choice extends string>(choices: readonly Choice[]): (text: string) => Choice {
  const parse = (text: string): Choice => {
    const choice = choices.find((known) => known === text);
    if (choice === undefined) throw new InvalidArgumentError(suggest(text, choices));
    return choice;
  };
  return Object.assign(parse, { choices });
}

export function wholeNumber(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError("Give a whole number from 1 up.");
  return Number(text);
}

export function score(text: string): number {
  if (!/^\d+(\.\d+)?$/.test(text) || Number(text) > 100) throw new InvalidArgumentError("Give a number from 0 to 100.");
  return Number(text);
}

function dollars(text: string): number {
  const amount = Number(text.replace(/^\$/, ""));
  if (!(amount > 0 && Number.isFinite(amount))) throw new InvalidArgumentError("Give an amount above 0, such as 2.50.");
  return amount;
}

export function duration(text: string): string {
  if (parseDuration(text) === undefined) throw new InvalidArgumentError("Give a duration such as 90s, 45m or 1h30m.");
  return text;
}

function baseUrl(text: string): string {
  if (text.trim()) parseBaseURL({ value: text.trim(), source: "--base-url" });
  return text;
}

export function nonBlank(text: string): string {
  if (!text.trim()) throw new InvalidArgumentError("It must not be blank.");
  return text;
}

export function repeated(text: string, earlier: readonly string[] | undefined): string[] {
  return [...(earlier ?? []), nonBlank(text)];
}

export function commaList(text: string, earlier: readonly string[] | undefined): string[] {
  return [...(earlier ?? []), ...text.split(/[\s,]+/).filter(Boolean)];
}

export type Inputs = Readonly<Record<string, string>>;

export function inputPairs(text: string, earlier: Inputs | undefined): Inputs {
  const split = text.indexOf("=");
  if (split < 1) throw new InvalidArgumentError("Write it as KEY=VALUE.");
  const key = text.slice(0, split);
  if (earlier && Object.hasOwn(earlier, key))
    throw new InvalidArgumentError(`"${key}" is given twice. Write a list as JSON.`);
  return { ...earlier, [key]: text.slice(split + 1) };
}

export interface OutputFlags {
  readonly json?: boolean;
}

/** Lists the flags that `add` declares under a heading of their own in the help. */
function under(heading: string, command: Command, add: () => void): Command {
  const earlier = command.options.length;
  add();
  for (const option of command.options.slice(earlier)) option.helpGroup(heading);
  return command;
}

const [MODEL, LIMITS, CHECKS] = ["The model:", "Limits:", "Checks, set-up and sandbox:"];

export function addOutputFlags(command: Command): Command {
  return command.option("--json", "print one JSON document on stdout; progress goes to stderr");
}

export interface ModelFlags {
  readonly model?: string;
  readonly apiType?: ModelOptions["apiType"];
  readonly apiKey?: string;
  readonly baseUrl?: string;
  readonly effort?: Effort;
  readonly fallbackModel?: string[];
  readonly contextWindow?: number;
}

export function addModelFlags(command: Command): Command {
  return under(MODEL, command, () =>
    command
      .option("-m, --model <id>", "a model id, or an alias such as sonnet (env: GATEWORK_MODEL)")
      .option("--api-type <type>", `${API_TYPES.join(", ")} (default: from the model)`, choiceOf(API_TYPES))
      .option("--api-key <key>", "the provider's key; GATEWORK_API_KEY keeps it out of the process list")
      .option("--base-url <url>", "another endpoint for the model (env: GATEWORK_BASE_URL)", baseUrl)
      .option("--effort <level>", `how hard the model thinks: ${EFFORTS.join(", ")}`, choiceOf(EFFORTS))
      .option("--fallback-model <id>", "used when the model's quota is spent or it stays down; repeatable", repeated)
      .option("--context-window <tokens>", "the model's window (default: from the catalog)", wholeNumber),
  );
}

export function modelOptionsOf(flags: ModelFlags): ModelOptions {
  const { model, apiType, apiKey, baseUrl: baseURL, effort, fallbackModel: fallbackModels, contextWindow } = flags;
  return { model, apiType, apiKey, baseURL, effort, fallbackModels, contextWindow };
}

/** The flags of every command that sets an agent to work. */
export interface AgentFlags extends ModelFlags, OutputFlags {
  readonly cwd?: string;
  readonly permissionMode?: PermissionMode;
  readonly mcpConfig?: true | string;
  readonly maxBudgetUsd?: number;
  readonly maxBudgetTokens?: number;
  readonly timeout?: string;
}

/** The flags of every command that continues a run. */
export interface ResumeFlags extends Omit<AgentFlags, "cwd" | "permissionMode"> {
  readonly detach?: boolean;
  readonly tmux?: boolean;
}

export interface RunFlags extends AgentFlags, ResumeFlags {
  readonly check?: string[];
  readonly agent?: string;
  readonly message?: string;
  readonly dryRun?: boolean;
  readonly sandbox?: boolean;
  readonly network?: boolean;
  readonly setup?: string[] | false;
}

export function addPermissionFlag(command: Command): Command {
  return command.option(
    "--permission-mode <mode>",
    `which tools may run: ${PERMISSION_MODES.join(", ")} (default: trustedAutomation)`,
    choiceOf(PERMISSION_MODES),
  );
}

export function addMcpFlag(command: Command): Command {
  // A file that is not where the user is, is looked for in the folder of --cwd.
  return command.option("--mcp-config [file]", "use the MCP servers of this file (default: .mcp.json)", (file) =>
    existsSync(nonBlank(file)) ? resolve(file) : file,
  );
}

export function addCwdFlag(command: Command): Command {
  return command.option("--cwd <folder>", "work in this folder");
}

export interface RegistryFlags {
  readonly cwd?: string;
  readonly definitions?: string;
  readonly registry?: string[];
}

export function addRegistryFlags(command: Command): Command {
  return addCwdFlag(command)
    .option("--definitions <folder>", "look for definitions there first", nonBlank)
    .option("--registry <address>", "a git repository or HTTP index of definitions; repeatable", repeated);
}

export function registryOptionsOf({ cwd, definitions, registry }: RegistryFlags): {
  cwd?: string;
  localDefinitions?: string;
  registries?: string[];
} {
  return { cwd, localDefinitions: definitions, registries: registry };
}

export function addCheckFlags(command: Command): Command {
  under(CHECKS, command, () =>
    command.option("--check <command>", "a check to run in place of the detected ones; repeatable", repeated),
  );
  return addWorkplaceFlags(command);
}

export function addWorkplaceFlags(command: Command): Command {
  return under(CHECKS, command, () =>
    command
      .option(
        "--setup <command>",
        "a command that installs dependencies; repeatable",
        (text, earlier: string[] | false | undefined) => repeated(text, earlier || undefined),
      )
      .option("--no-setup", "install nothing")
      .option("--sandbox", "confine agents and checks, or refuse to run")
      .option("--no-sandbox", "confine nothing")
      .option("--no-network", "confine agents and checks, with the network off"),
  );
}

export function addTimeoutFlag(command: Command, fallback: string): Command {
  return under(LIMITS, command, () =>
    command.option("--timeout <duration>", `stop after this long (default: ${fallback})`, duration),
  );
}

export function addBudgetFlags(command: Command, fallback: string): Command {
  return under(LIMITS, command, () =>
    command
      .option("--max-budget-usd <dollars>", `make no model call past this spend (default: ${fallback})`, dollars)
      .option("--max-budget-tokens <n>", "make no model call past this many tokens, in and out", wholeNumber),
  );
}

export function addDryRunFlag(command: Command): Command {
  return command.option("--dry-run", "show what connectors and notifications would write, and send none of it");
}

export function addDetachFlag(command: Command): Command {
  return command.option("--detach", "print the run's id, and go on in the background");
}

export function addRunArgument(command: Command): Command {
  return command.argument("<run>", "a run's id, or the start of it");
}

/** For a command that only reads. One that acts on a run must be told which. */
export function addLatestRunArgument(command: Command): Command {
  return command.argument("[run]", "a run's id, or the start of it (default: this folder's latest)");
}

export function addResumeFlags(command: Command): Command {
  addTimeoutFlag(addBudgetFlags(addDetachFlag(command), "the run's"), "the run's");
  return addOutputFlags(addModelFlags(command));
}

/** The hidden command that `--detach` starts. */
export const DETACHED_COMMAND = "__detached";
