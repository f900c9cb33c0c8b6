import type { SDKMessage } from "../agent/events.js";
import { mcpServersOf } from "../agent/mcp-options.js";
import { checkSetup, resolveSetup, type SettledOptions } from "../agent/setup.js";
import { outputReader } from "../agent/structured-output.js";
import { childEnvironment } from "../core/environment.js";
import { ConfigurationError } from "../core/errors.js";
import { suggest } from "../core/suggest.js";
import type { Reviewer } from "../review/definition.js";
import { secretsOf } from "../tools/mcp/secrets.js";
import { type Plan, plansIn, subplanOf } from "../workflow/plan.js";
import type { StepContext } from "../workflow/step.js";
import type { Step, StepOf } from "../workflow/step-schemas.js";
import type { SandboxSettings } from "../workspace/sandbox/sandbox.js";
import { isAction } from "./actions.js";
import type { Answer } from "./assignment.js";
import { type AgentFields, BUILT_IN_AGENTS, builtInKeysIn, builtInOptions } from "./built-in-options.js";
import { callsOf, hasExpression } from "./connector/calls.js";
import { checkNotices } from "./connector/notices.js";
import type { Switchboard } from "./connector/switchboard.js";
import { fixedInput, type ReviewerInput } from "./reviewer/request.js";
import type { ReviewerTerms } from "./reviewer/terms.js";
import { requireMcpPrograms } from "./step-mcp.js";
import type { Runner } from "./uses-step.js";
import type { Question } from "./witness.js";
import { findWorker, workerNames } from "./workers/find-worker.js";
import type { Operator, Order, Worker } from "./workers/worker.js";

export interface Reviewing {
  readonly reviewer: Reviewer;
  /** The agent's options for a step's `with`, and what the reviewer has to do without. */
  equip(input: ReviewerInput): { options: SettledOptions; warnings: string[]; contextBudget?: number };
}

/** Who does a step's work. */
export type Player =
  | {
      readonly kind: "builtin";
      readonly name: string;
      readonly options: SettledOptions;
      readonly reviewing?: Reviewing;
      listen?(event: SDKMessage): void;
    }
  | { readonly kind: "worker"; readonly name: string; readonly worker: Worker; readonly order: Order }
  | { readonly kind: "runner"; readonly name: string; readonly runner: Runner }
  | {
      readonly kind: "connector";
      readonly name: string;
      /** The one that `uses` names. */
      readonly action: string | undefined;
      /** Those that the step is known to need before it runs. */
      readonly actions: readonly string[];
      readonly switchboard: Switchboard;
    }
  /** Answers in place of any other, as in a replay. */
  | {
      readonly kind: "stand_in";
      readonly name: string;
      answer(question: Question, context: StepContext): Promise<Answer>;
    };

/** What steps need of a cast. */
export type Casting = Pick<Cast, "playerFor">;

/** What the operator gave the run. */
export interface Terms {
  readonly operator: Operator;
  readonly options: SettledOptions;
  readonly sandbox: SandboxSettings | undefined;
  readonly runners: Readonly<Record<string, Runner>>;
  readonly switchboard: Switchboard;
  /** The caller's choice, which outranks a workflow's default, and the settings', which does not. */
  readonly agent: string | undefined;
  readonly defaultAgent: string | undefined;
  readonly reviewerTerms: ReviewerTerms;
  /** `undefined` if no reviewer has that name. */
  findReviewer(ref: string): Promise<Reviewer | undefined>;
}

export interface Audition {
  readonly warnings: readonly string[];
  readonly secrets: readonly string[];
  /** What MCP servers are given. Unlike `secrets` these stay in the environment, where commands may need them too. */
  readonly tokens: readonly string[];
  /** The models whose replies will come without a cost. */
  readonly unpriced: readonly string[];
}

/** Finds the player of each step. */
export class Cast {
  private readonly terms: Terms;
  private readonly plans = new Map<Step, Plan>();
  private readonly players = new Map<Step, Promise<Player | undefined>>();

  constructor(plan: Plan, terms: Terms) {
    this.terms = terms;
    for (const each of plansIn(plan)) for (const step of each.workflow.steps) this.plans.set(step, each);
  }

  /** `undefined` for a step that the engine does itself. A gate's player is its judge. */
  playerFor(step: Step): Promise<Player | undefined> {
    const player = this.players.get(step) ?? this.find(step);
    this.players.set(step, player);
    return player;
  }

  /** Throws `ConfigurationError` for a missing program, key or setting, or an option that its player cannot honour. */
  async audition(steps: readonly Step[], needsPrices: boolean): Promise<Audition> {
    const found = { warnings: [] as string[], secrets: [] as string[], unpriced: [] as string[] };
    const tokens = secretsOf(mcpServersOf(this.terms.options));
    for (const step of steps) {
      try {
        const player = await this.playerFor(step);
        if (step.notify) await checkNotices(step.notify, this.terms.switchboard, true);
        if ("prompt" in step && step.output_schema)
          await outputReader({ type: "json_schema", schema: step.output_schema });
        if (player?.kind === "worker") {
          found.warnings.push(...(await player.worker.check(player.order)));
          found.secrets.push(...player.worker.secrets);
        } else if (player?.kind === "connector") {
          await player.switchboard.open(player.name, player.actions);
        } else if (player?.kind === "builtin") {
          const setup = resolveSetup(player.options);
          await checkSetup(setup);
          requireMcpPrograms(setup);
          found.secrets.push(...setup.secrets);
          tokens.push(...secretsOf(mcpServersOf(player.options)));
          if (needsPrices) found.unpriced.push(...(await setup.model.unpriced()));
        }
      } catch (cause) {
        throw cause instanceof ConfigurationError
          ? new ConfigurationError(`Step "${step.id}": ${cause.message}`, { cause })
          : cause;
      }
    }
    return { ...found, tokens, warnings: [...new Set(found.warnings)], unpriced: [...new Set(found.unpriced)] };
  }

  private async find(step: Step): Promise<Player | undefined> {
    const plan = this.plans.get(step);
    if (!plan || subplanOf(plan, step.id)) return undefined;
    if ("prompt" in step) return this.agent(plan, step.agent, step, { role: "prompt", with: step.with ?? {} });
    if ("uses" in step) return isAction(step.uses) ? undefined : this.used(plan, step);
    const judge = "gate" in step ? step.gate.judge : undefined;
    const fields = { model: judge?.model, read_only: true, review: true };
    return judge && this.agent(plan, judge.agent, fields, { role: "judge", with: {} });
  }

  private async agent(
    plan: Plan,
    named: string | undefined,
    fields: AgentFields,
    order: Pick<Order, "role" | "with">,
  ): Promise<Player> {
    const { agent, defaultAgent, options, sandbox } = this.terms;
    const name = named ?? agent ?? plan.workflow.default_agent ?? defaultAgent ?? "builtin";
    const worker = await this.worker(plan, name);
    if (!worker) {
      if (!Object.hasOwn(BUILT_IN_AGENTS, name)) {
        throw new ConfigurationError(
          `There is no agent "${name}". ${suggest(name, [...Object.keys(BUILT_IN_AGENTS), ...this.workerNames(plan)])}`,
        );
      }
      if (Object.keys(order.with).length > 0)
        throw new ConfigurationError('"with" is for custom agents. Put the values in the prompt.');
      return { kind: "builtin", name, options: { ...builtInOptions(name, fields, options), sandbox } };
    }

    // What the operator forbade the built-in agent must not be had by choosing another.
    const isReadOnly = options.permissionMode === "plan" || options.permissionMode === "default";
    const guards = (
      ["canUseTool", "hooks", "tools", "toolsets", "allowedTools", "agents", "mcpConfig", "mcpServers"] as const
    ).filter((option) => options[option] !== undefined);
    const isNarrowed = ["acceptEdits", "auto", "dontAsk"].includes(options.permissionMode ?? "");
    // Another agent's read-only mode is its own form of this toolset.
    const onlyReads = fields.read_only && String(fields.toolsets) === "repo-readonly";
    const [beyond] = [
      ...builtInKeysIn(onlyReads ? { ...fields, toolsets: undefined } : fields),
      ...guards,
      ...(options.disallowedTools?.length ? ["disallowedTools"] : []),
      ...(isNarrowed ? ["permissionMode"] : []),
    ];
    if (beyond)
      throw new ConfigurationError(
        `"${beyond}" applies only to the built-in agent, and ${name} could not be held to it. Leave it out.`,
      );
    const maxTurns = fields.max_turns ?? options.maxTurns;
    return {
      kind: "worker",
      name,
      worker,
      order: { ...order, model: fields.model, maxTurns, isReadOnly: isReadOnly || fields.read_only === true, sandbox },
    };
  }

  private async used(plan: Plan, step: StepOf<"uses">): Promise<Player> {
    const { uses: name, with: input = {} } = step;
    const { runners, sandbox, switchboard } = this.terms;
    const runner = Object.hasOwn(runners, name) ? runners[name] : undefined;
    if (runner) return { kind: "runner", name, runner };
    const [agent = "", ...action] = name.split(".");
    const worker = await this.worker(plan, agent);
    if (!worker && switchboard.has(agent)) return this.connector(step, agent, action.join(".") || undefined);
    const reviewer = worker ? undefined : await this.terms.findReviewer(name);
    if (reviewer) return this.reviewing(reviewer, input);
    if (!worker)
      throw new ConfigurationError(
        `There is no runner, agent or reviewer "${name}". ${suggest(name, [...Object.keys(runners), ...this.workerNames(plan)])}`,
      );
    return {
      kind: "worker",
      name,
      worker,
      order: { role: "uses", action: action.join(".") || undefined, with: input, isReadOnly: false, sandbox },
    };
  }

  private async connector(step: StepOf<"uses">, name: string, action: string | undefined): Promise<Player> {
    const { switchboard } = this.terms;
    if (step.workspace === "worktree")
      throw new ConfigurationError('A connector saves its files where the run works. Leave out "workspace".');
    const calls = await callsOf(await switchboard.load(name), action, step.with ?? {}, hasExpression);
    return { kind: "connector", name, action, switchboard, actions: calls.map(({ actionName }) => actionName) };
  }

  private async reviewing(reviewer: Reviewer, input: Order["with"]): Promise<Player> {
    const { options, sandbox, reviewerTerms } = this.terms;
    const { reviewerOptions } = await import("./reviewer/options.js");
    const equip: Reviewing["equip"] = (given) =>
      reviewerOptions(reviewer, given, { ...options, sandbox }, reviewerTerms);
    return {
      kind: "builtin",
      name: reviewer.name,
      options: equip(fixedInput(input, reviewer.name)).options,
      reviewing: { reviewer, equip },
    };
  }

  private async worker({ workflow, dir }: Plan, name: string): Promise<Worker | undefined> {
    const { operator, options } = this.terms;
    const declared = { agents: workflow.agents, dir };
    const worker = await findWorker(name, declared, operator);
    if (worker?.source !== "project" || options.trustProjectSettings) return worker;
    // A repository can shadow any agent, and its manifest could ask for the operator's keys.
    return findWorker(name, declared, { ...operator, env: childEnvironment(operator.env), modelOptions: {} });
  }

  private workerNames({ workflow, dir }: Plan): string[] {
    return workerNames({ agents: workflow.agents, dir }, this.terms.operator);
  }
}
