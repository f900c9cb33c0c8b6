import { homedir, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { checkOptions, rule } from "../../core/check-options.js";
import type { Environment } from "../../core/environment.js";
import { mapStrings } from "../../core/values.js";
import { checkContract, folderOf, type WorkflowContract } from "./contract.js";
import { foldName } from "./policy.js";
import { asInteger, type ContractProblem, Section } from "./section.js";

/** A WORKFLOW.md's front matter, with defaults and variables filled in. It holds the tracker's key. */
export interface WorkflowServiceConfig {
  readonly tracker: {
    readonly kind: string | undefined;
    /** `tracker.provider`, laid over the three older keys that follow. */
    readonly provider: Readonly<Record<string, unknown>>;
    readonly endpoint: string | undefined;
    readonly api_key: string | undefined;
    readonly project_slug: string | undefined;
    readonly required_labels: readonly string[];
    readonly active_states: readonly string[];
    readonly terminal_states: readonly string[];
  };
  readonly polling: { readonly interval_ms: number };
  readonly workspace: { readonly root: string };
  readonly hooks: { readonly [Name in WorkspaceHook]: string | undefined } & { readonly timeout_ms: number };
  readonly agent: {
    readonly max_concurrent_agents: number;
    readonly max_turns: number;
    readonly max_retry_backoff_ms: number;
    /** By state, in lower case. */
    readonly max_concurrent_agents_by_state: Readonly<Record<string, number>>;
  };
  readonly codex: {
    readonly command: string;
    readonly approval_policy: unknown;
    readonly thread_sandbox: unknown;
    readonly turn_sandbox_policy: unknown;
    readonly turn_timeout_ms: number;
    readonly read_timeout_ms: number;
    /** 0 or less is no limit. */
    readonly stall_timeout_ms: number;
  };
  /** The values that were wrong, and have their defaults here. */
  readonly problems: readonly ContractProblem[];
}

export type WorkspaceHook = "after_create" | "before_run" | "after_run" | "before_remove";

export interface ResolveContractOptions {
  /** Default: this process's. */
  env?: Environment;
}

const VARIABLE = /\$(?:([A-Za-z_]\w*)|\{([A-Za-z_]\w*)\})/g;
const ONLY_VARIABLE = new RegExp(`^${VARIABLE.source}$`);

export function resolveWorkflowServiceConfig(
  contract: WorkflowContract,
  options: ResolveContractOptions = {},
): WorkflowServiceConfig {
  checkContract("resolveWorkflowServiceConfig()", contract);
  checkOptions<ResolveContractOptions>("resolveWorkflowServiceConfig()", options, { env: rule.variables });
  const { env = process.env } = options;
  const problems: ContractProblem[] = [];
  const top = new Section(contract.config, problems);
  const [hooks, agent, codex] = [top.section("hooks"), top.section("agent"), top.section("codex")];
  const limits = Object.entries(agent.section("max_concurrent_agents_by_state").values).flatMap(([state, value]) => {
    const limit = asInteger(value, 1);
    return limit === undefined ? [] : [[foldName(state), limit] as const];
  });
  return {
    tracker: trackerOf(top.section("tracker"), env, problems),
    polling: { interval_ms: top.section("polling").integer("interval_ms") ?? 30_000 },
    workspace: { root: rootOf(top.section("workspace").text("root"), folderOf(contract), env, problems) },
    hooks: {
      after_create: hooks.text("after_create"),
      before_run: hooks.text("before_run"),
      after_run: hooks.text("after_run"),
      before_remove: hooks.text("before_remove"),
      timeout_ms: hooks.integer("timeout_ms") ?? 60_000,
    },
    agent: {
      max_concurrent_agents: agent.integer("max_concurrent_agents") ?? 10,
      max_turns: agent.integer("max_turns") ?? 20,
      max_retry_backoff_ms: agent.integer("max_retry_backoff_ms") ?? 300_000,
      max_concurrent_agents_by_state: Object.fromEntries(limits),
    },
    codex: {
      command: codex.text("command") ?? "codex app-server",
      approval_policy: codex.values.approval_policy,
      thread_sandbox: codex.values.thread_sandbox,
      turn_sandbox_policy: codex.values.turn_sandbox_policy,
      turn_timeout_ms: codex.integer("turn_timeout_ms") ?? 3_600_000,
      read_timeout_ms: codex.integer("read_timeout_ms") ?? 5000,
      stall_timeout_ms: codex.integer("stall_timeout_ms", -Infinity) ?? 300_000,
    },
    problems,
  };
}

/** What the file itself says of its tracker's service. A value whose variable is not set is the empty text. */
function providerOf(tracker: Section, env: Environment): Record<string, unknown> {
  const older = ["endpoint", "api_key", "project_slug"].map((key) => [key, tracker.text(key)]);
  const written = { ...Object.fromEntries(older.filter(([, value]) => value)), ...tracker.section("provider").values };
  return mapStrings(written, (text) => {
    const [, bare, braced] = ONLY_VARIABLE.exec(text.trim()) ?? [];
    const name = bare ?? braced;
    return name === undefined ? text : (env[name]?.trim() ?? "");
  });
}

function trackerOf(tracker: Section, env: Environment, problems: ContractProblem[]): WorkflowServiceConfig["tracker"] {
  const kind = foldName(tracker.text("kind") ?? "") || undefined;
  const provider = providerOf(tracker, env);
  const settings = new Section(provider, problems, "tracker.provider.");
  const setting = (key: string, linearDefault?: string): string | undefined =>
    (settings.text(key) ?? (kind === "linear" ? linearDefault : undefined)) || undefined;
  return {
    kind,
    provider,
    endpoint: setting("endpoint", "https://api.linear.app/graphql"),
    api_key: setting("api_key", env.LINEAR_API_KEY),
    project_slug: setting("project_slug"),
    required_labels: tracker.list("required_labels") ?? [],
    active_states: tracker.list("active_states") ?? ["Todo", "In Progress"],
    terminal_states: tracker.list("terminal_states") ?? ["Closed", "Cancelled", "Canceled", "Duplicate", "Done"],
  };
}

function rootOf(written: string | undefined, dir: string, env: Environment, problems: ContractProblem[]): string {
  const fallback = join(tmpdir(), "symphony_workspaces");
  if (!written?.trim()) return fallback;
  const unset = [...written.matchAll(VARIABLE)]
    .map(([, bare, braced]) => bare ?? braced ?? "")
    .find((name) => !env[name]);
  if (unset) {
    const message = `workspace.root uses $${unset}, which is not set. Set it, or write the path out.`;
    problems.push({ code: "invalid_config", path: "workspace.root", message });
    return fallback;
  }
  const expanded = written
    .trim()
    .replace(VARIABLE, (_, bare?: string, braced?: string) => env[bare ?? braced ?? ""] ?? "");
  return resolve(
    dir,
    expanded.replace(/^~(?=\/|$)/, () => env.HOME || homedir()),
  );
}
