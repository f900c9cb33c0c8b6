import type { AgentGate } from "../agent/gate-options.js";
import { type Setup, sandboxSettings } from "../agent/setup.js";
import { ConfigurationError } from "../core/errors.js";
import { hashOf } from "../core/hash.js";
import type { GateKeeper, GateOutcome, GateWatch } from "../core/ports.js";
import { markExecuted, type QualityGateResult } from "../core/quality-gates.js";
import type { GateDefinition, GateEvidence } from "../proof/evidence.js";
import { takeBaseline } from "../proof/gate/baseline.js";
import { Bench, type GateSite } from "../proof/gate/bench.js";
import type { Trial } from "../proof/gate/checks.js";
import type { Watcher } from "../proof/gate/commands.js";
import { type HiddenTests, loadHiddenTests } from "../proof/gate/hidden-tests.js";
import { judge, type Verdict } from "../proof/gate/judge.js";
import { sharedStore } from "../store/shared-store.js";
import { findRepository, type Repository } from "../workspace/git/repository.js";
import { snapshotTree } from "../workspace/git/snapshot.js";
import type { SandboxSettings } from "../workspace/sandbox/sandbox.js";
import { evidenceOfCheck } from "./check-evidence.js";
import { findCommands } from "./runs/commands.js";

interface Planned {
  readonly name: string;
  readonly definition: GateDefinition;
  readonly hidden: HiddenTests | undefined;
}

interface Begun extends Planned {
  readonly bench: Bench;
  baseline?: Trial;
  readonly earlier: GateEvidence[];
}

/** The gates of one agent query. They are the same gates as a workflow's, on a snapshot of the agent's folder. */
export class AgentGates implements GateKeeper {
  private readonly setup: Setup;
  private readonly repository: Repository | undefined;
  private readonly planned: readonly Planned[];
  private readonly begun: Begun[] = [];
  private git: GateSite["git"];

  private constructor(setup: Setup, repository: Repository | undefined, planned: readonly Planned[]) {
    this.setup = setup;
    this.repository = repository;
    this.planned = planned;
  }

  /** Throws `ConfigurationError` for a gate that could not run. */
  static async plan(gates: readonly AgentGate[], setup: Setup): Promise<AgentGates> {
    const [cwd, env] = [setup.cwd, setup.commandEnv()];
    const repository = await findRepository(cwd, env);
    const planned: Planned[] = [];
    for (const {
      name,
      run,
      setup: given,
      protect = [],
      junit = [],
      minTests,
      hidden,
      allowTestChanges = false,
    } of gates) {
      if (planned.some((other) => other.name === name))
        throw new ConfigurationError(`Two gates are named "${name}". Rename one.`);
      if (!repository && (given?.length || protect.length > 0)) {
        throw new ConfigurationError(`The gate "${name}" has "setup" or "protect", which need a git repository.`);
      }
      const checks = typeof run === "string" ? [run] : run;
      const found = await findCommands({ setup: given, checks }, { cwd, repository, isCommitted: false, env });
      planned.push({
        name,
        definition: {
          ...{ folder: found.prefix, setup: found.setup, commands: found.checks, junit, protect, carry: [] },
          ...{ min_tests: minTests ?? null, allow_test_changes: allowTestChanges, require_change: false },
        },
        hidden:
          hidden === undefined ? undefined : await loadHiddenTests(hidden, { cwd, repository, isWorktree: false }),
      });
    }
    return new AgentGates(setup, repository, planned);
  }

  /** The agent's sandbox, if it has one, with the hidden tests masked. */
  get sandbox(): SandboxSettings | undefined {
    const settings = sandboxSettings(this.setup.options);
    const masked = this.planned.flatMap(({ hidden }) => hidden?.dir ?? []);
    return settings && { ...settings, denyRead: [...(settings.denyRead ?? []), ...masked] };
  }

  async begin(baseTree: string | undefined, watch: GateWatch): Promise<string | undefined> {
    const { repository, setup, sandbox } = this;
    const git = repository && { repository, base: { tree: baseTree ?? (await snapshotTree(repository)) } };
    this.git = git;
    for (const planned of this.planned) {
      const bench = new Bench(planned.definition, {
        dir: setup.cwd,
        git,
        home: setup.storeDir,
        env: setup.commandEnv(),
        sandbox,
      });
      const gate: Begun = { ...planned, bench, earlier: [] };
      this.begun.push(gate);
      gate.baseline = git && (await takeBaseline(bench, git.base, this.watcherFor(watch)));
    }
    return git?.base.tree;
  }

  async judge(watch: GateWatch): Promise<GateOutcome> {
    const { git } = this;
    const snapshot = git && { tree: await snapshotTree(git.repository) };
    const gates: QualityGateResult[] = [];
    const feedback: string[] = [];
    for (const { name, definition, hidden, bench, baseline, earlier } of this.begun) {
      const verdict = await judge({
        definition,
        git,
        bench,
        snapshot,
        baseline,
        hidden,
        earlier,
        watcher: this.watcherFor(watch),
      });
      earlier.push(verdict.evidence);
      gates.push(resultOf(name, this.setup.redact(verdict)));
      if (verdict.status === "failed" && !verdict.isStuck)
        feedback.push(`${verdict.summary}\n\n${verdict.details}`.trim());
    }
    return { gates, feedback: this.setup.redact(feedback.join("\n\n")) || undefined };
  }

  async close(): Promise<void> {
    await Promise.all(this.begun.map(({ bench }) => bench.close()));
  }

  private watcherFor(watch: GateWatch): Watcher {
    const { commandEnv, redact, namespace, options } = this.setup;
    const saveLog = async (text: string): Promise<string> =>
      options.persistSession === false
        ? hashOf(redact(text))
        : (await sharedStore(this.setup)).putBlob(namespace, Buffer.from(redact(text)));
    return { ...watch, env: commandEnv(), saveLog };
  }
}

/** A pass that needs a person's review is pending, and so satisfies no policy that requires it. */
function resultOf(name: string, { status, summary, evidence }: Verdict): QualityGateResult {
  return markExecuted({
    name,
    status: status === "passed" ? "passed" : status === "warned" ? "pending" : "failed",
    summary,
    evidence: evidence.commands.map((record) => evidenceOfCheck(record, evidence.tree)),
  });
}
