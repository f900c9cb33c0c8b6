import type { Place } from "../../agent/setup.js";
import { homeDirectory } from "../../core/environment.js";
import { ConfigurationError } from "../../core/errors.js";
import { addSpend, NO_SPEND, type Usage } from "../../core/spend.js";
import { sharedStore } from "../../store/shared-store.js";
import { DEFAULT_NAMESPACE, type JournalRecord } from "../../store/store.js";
import type { FinalStep, ProofStatus, RunStatus, Trigger } from "../../workflow/run-events.js";
import { type Blobs, readResult } from "../../workflow/run-log.js";
import { foldRun, type RunState, usedBy } from "../../workflow/run-state.js";
import type { StepStatus } from "../../workflow/step.js";
import { lineageOf } from "../../workflow/step-path.js";
import type { FileChange } from "../../workspace/git/diff.js";
import { digestIn, hasDied, QUEUED } from "./digest.js";
import { handoffFolder } from "./folders.js";

export interface RunSummary {
  readonly id: string;
  readonly status: RunStatus;
  /** Its process ended before it did. It shows as failed, and can be resumed. */
  readonly died: boolean;
  /** It shows as running, and waits for a server to have room for it. */
  readonly queued: boolean;
  /** `null` for a run that was started directly. */
  readonly trigger: Trigger | null;
  readonly workflow: string;
  readonly title: string;
  readonly cwd: string;
  readonly branch: string | null;
  /** ISO 8601. */
  readonly started_at: string;
  /** `null` when it is not known. */
  readonly total_cost_usd: number | null;
}

export interface StepReport {
  readonly id: string;
  readonly status: StepStatus;
  readonly text: string;
  readonly data: unknown;
  readonly error?: string;
  /** How many times it was started. */
  readonly rounds: number;
}

/** What a parked run waits for. */
export interface Waiter {
  /** The step's path. */
  readonly step: string;
  /** An approval is settled by a decision, and a quota by resuming once there is more. */
  readonly reason: "approval" | "quota";
  readonly message: string;
  /** ISO 8601. After this an approval counts as rejected. */
  readonly expires_at?: string;
}

/** A run as its journal shows it. Until it is over, `steps` has only those that it has reached. */
export interface RunReport extends RunSummary {
  readonly steps: readonly StepReport[];
  readonly outputs: Readonly<Record<string, unknown>>;
  readonly waiting: readonly Waiter[];
  readonly base_commit: string | null;
  readonly base_tree: string | null;
  readonly commit: string | null;
  readonly tree: string | null;
  readonly changes: readonly FileChange[];
  /** The worktree of a run that has not passed. */
  readonly worktree: string | null;
  /** The folder that has `<step>/handoff.json` for each step. */
  readonly handoffs: string;
  /** The path of the proof. */
  readonly proof: string | null;
  /** The path of the proof's Markdown report. */
  readonly report: string | null;
  readonly proof_status: ProofStatus | null;
  readonly usage: Usage;
  /** Without the time that it lay dead or parked. */
  readonly duration_ms: number;
  readonly warnings: readonly string[];
  readonly errors: readonly string[];
}

export interface Runs extends Blobs {
  readonly home: string;
}

export async function runsIn(
  place: Place = { storeDir: homeDirectory(process.env), env: process.env, namespace: DEFAULT_NAMESPACE },
): Promise<Runs> {
  return { store: await sharedStore(place), namespace: place.namespace, home: place.storeDir };
}

export function summaryOf(record: JournalRecord): RunSummary {
  const summary = digestIn(record);
  const [died, queued] = [hasDied(record), record.status === QUEUED];
  return {
    id: record.id,
    status: died ? "failed" : queued ? "running" : (record.status as RunStatus),
    died,
    queued,
    trigger: summary.trigger ?? null,
    workflow: summary.workflow,
    title: summary.title,
    cwd: record.cwd,
    branch: summary.branch ?? null,
    started_at: new Date(record.createdAt).toISOString(),
    total_cost_usd: summary.costUsd,
  };
}

/** Newest first, from the one that follows `after`. The cost of a run that is under way is not known here. */
export async function listRuns(
  { store, namespace }: Blobs,
  limit: number,
  { status, after }: { readonly status?: RunStatus; readonly after?: string } = {},
): Promise<RunSummary[]> {
  const query = { namespace, kind: "run", after, limit } as const;
  if (status !== "running" && status !== "failed") return (await store.list({ ...query, status })).map(summaryOf);
  // Which of the runs that are stored as running have died is known only once they are read.
  const open = await store.list({ ...query, status: "running", limit: undefined });
  const rest = await store.list({ ...query, status: status === "running" ? QUEUED : status });
  return [...open.filter((record) => hasDied(record) === (status === "failed")), ...rest]
    .sort((a, b) => b.createdAt - a.createdAt)
    .slice(0, limit)
    .map(summaryOf);
}

/** The run whose id starts with `idPrefix`. */
export async function findRun({ store, namespace }: Blobs, idPrefix: string): Promise<JournalRecord> {
  // Every id starts with the empty text, which is what an unset shell variable gives.
  const [record, another] = idPrefix ? await store.list({ namespace, kind: "run", idPrefix, limit: 2 }) : [];
  if (!record) throw new ConfigurationError(`There is no run "${idPrefix}". \`gatework runs\` lists them.`);
  if (another) throw new ConfigurationError(`More than one run starts with "${idPrefix}". Give more of the id.`);
  return record;
}

export async function readRun(runs: Runs, idPrefix: string): Promise<RunReport> {
  const record = await findRun(runs, idPrefix);
  // Until a run is over, its spend is known only from the turns in its sessions.
  const stored = await runs.store.read(record, { withChildren: ["running", QUEUED].includes(record.status) });
  const state = foldRun(record.id, stored);
  const { opened, finished } = state;
  const { charges, activeMs } = usedBy(stored);
  const spend = finished?.total ?? charges.map((charge) => charge.spend).reduce(addSpend, NO_SPEND);
  const summary = summaryOf(record);
  const proof = finished?.proof?.blobs
    ? await (await import("../cluster/proof-copy.js")).proofHere(runs, record.id, finished.proof)
    : finished?.proof;
  const isLive = !finished && record.isOwned;
  return {
    ...summary,
    status: finished?.status ?? (summary.died ? "failed" : "running"),
    steps: await stepsOf(runs, state),
    outputs: finished?.outputs ?? {},
    waiting: finished?.waiting.map((step) => waiterAt(step, state)) ?? [],
    branch: opened?.branch ?? null,
    base_commit: opened?.baseCommit ?? null,
    base_tree: opened?.baseTree ?? null,
    commit: finished?.commit ?? null,
    tree: finished?.tree ?? null,
    changes: finished?.changes ?? [],
    worktree: (finished ? finished.worktree : opened?.branch && opened.dir) ?? null,
    handoffs: handoffFolder(runs.home, record.id),
    proof: proof?.path ?? null,
    report: proof?.report ?? null,
    proof_status: finished?.proof?.status ?? null,
    usage: spend.usage,
    total_cost_usd: spend.costUsd,
    duration_ms: activeMs + (isLive ? Date.now() - (stored.at(-1)?.at ?? 0) : 0),
    warnings: [...state.warnings],
    errors:
      finished?.errors ??
      (summary.died ? [`The run's process died before the run ended. Go on with: gatework resume ${record.id}`] : []),
  };
}

function waiterAt(step: string, { requests, results }: RunState): Waiter {
  const request = requests.get(step);
  if (!request) return { step, reason: "quota", message: results.get(step)?.error ?? "" };
  return { step, reason: "approval", message: request.message, expires_at: new Date(request.expiresAt).toISOString() };
}

async function stepsOf(blobs: Blobs, { finished, results }: RunState): Promise<StepReport[]> {
  const reached = new Map<string, FinalStep>();
  for (const { id, step: path, status, phase } of finished ? [] : results.values()) {
    const isOpening = (phase === "expand" || phase === "enter") && status === "passed";
    if (lineageOf(path) === id && !isOpening)
      reached.set(id, { id, status, path, rounds: Number(/@(\d+)/.exec(path)?.[1] ?? 1) });
  }
  const reports: StepReport[] = [];
  for (const { id, status, path, rounds } of finished?.steps ?? reached.values()) {
    const event = results.get(path ?? "");
    const { text, data, error } = event ? await readResult(blobs, event) : { text: "", data: null, error: undefined };
    reports.push({ id, status, text, data, ...(error !== undefined && { error }), rounds });
  }
  return reports;
}
