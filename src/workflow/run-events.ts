import type { Charge } from "../core/budget.js";
import type { Spend } from "../core/spend.js";
import type { FileChange } from "../workspace/git/diff.js";
import type { Completion, Standing, Task } from "./host.js";
import type { Plan } from "./plan.js";
import type { StepResult } from "./step.js";

export type RunStatus = "running" | "waiting" | "passed" | "failed" | "cancelled";

/** `needs_review` is a run that passed with no gate on its final tree, or with a gate that asks for a look. */
export type ProofStatus = "passed" | "needs_review" | "failed" | "blocked";

/** What started a run that no person or program is waiting on. */
export interface Trigger {
  readonly kind: "api" | "schedule" | "webhook" | "mcp" | "dispatch";
  /** Which schedule, delivery or ticket. */
  readonly name?: string;
  /** Set if an agent started it: 1 more than that of the agent's own run. */
  readonly depth?: number;
}

/** How a run's files reach workers that do not have its folder. */
export interface Travel {
  /** Git addresses, without credentials. `remotes` are the project's own, by name, which the git connector pushes to. */
  readonly remote: string;
  readonly remotes: Readonly<Record<string, string>>;
  /** The blob that lists its hidden tests. */
  readonly hidden?: string;
  /** The repository's root where the run was started, which its paths are within. */
  readonly root: string;
  /** The commit of the files that it starts from. */
  readonly base: string;
}

/** Everything that the run is judged by, fixed before any step starts. It is enough to resume the run from. */
export interface Charter {
  readonly plan: Plan;
  /** `source` is the absolute path that it was loaded from, unless it was an object. The hash covers sub-workflows. */
  readonly definition: { readonly source?: string; readonly sha256: string };
  /** Set once a resume has taken up an edit to `source`, which gates then do not hold against the agent. */
  readonly isRevised?: boolean;
  readonly title: string;
  readonly inputs: Readonly<Record<string, unknown>>;
  readonly message?: string;
  readonly cwd: string;
  readonly trigger?: Trigger;
  /** Variables with credentials that no step may have, whichever process goes on with the run. */
  readonly withheld?: readonly string[];
  /** Set if a cluster's workers do it. */
  readonly cluster?: { readonly travel?: Travel };
  /** Connectors show their writes and send none. */
  readonly isDryRun?: boolean;
  /** Set if the run uses git. `prefix` is the project's folder, from the repository's root. */
  readonly git?: { readonly prefix: string; readonly head?: string };
  /** For gates' checkouts, and for the workspace if `setsUpWorkspace`. */
  readonly setup: readonly string[];
  readonly setsUpWorkspace: boolean;
  /** What a gate with no commands of its own runs. */
  readonly checks: readonly string[];
  /** The reviewers that its steps use, by the name that each step gives. */
  readonly reviewers?: Readonly<Record<string, unknown>>;
  /** The caller's options that are plain and no secret, and the names of those that must be given again to resume. */
  readonly options: Readonly<Record<string, unknown>>;
  readonly unrecordedOptions: readonly string[];
}

export interface WorkspaceOpened {
  readonly type: "workspace.opened";
  readonly dir: string;
  readonly branch?: string;
  /** The commit and the tree that the run began from. Neither is set outside git. */
  readonly baseCommit?: string;
  readonly baseTree?: string;
  readonly isSandboxed: boolean;
}

/** A command that the engine ran itself. */
export interface CommandRecord {
  readonly command: string;
  /** `null` if it was stopped. */
  readonly exit_code: number | null;
  readonly duration_ms: number;
  /** Its output is a blob in the store. */
  readonly log_sha256: string;
}

export interface StepFinished extends Omit<Completion, "path"> {
  readonly type: "step.finished";
  readonly step: string;
  readonly id: string;
  readonly phase: Task["phase"];
  readonly isGate?: boolean;
  /** The tree that a review judged. */
  readonly tree?: string;
  readonly error?: string;
  readonly durationMs: number;
  /** A large result is a blob of JSON. */
  readonly output: Pick<StepResult, "text" | "data" | "feedback"> | { readonly blob: string };
}

export interface ApprovalRequest {
  readonly step: string;
  readonly message: string;
  /** Milliseconds since the epoch. */
  readonly expiresAt: number;
}

export interface Decision {
  readonly step: string;
  readonly decision: "approved" | "rejected";
  /** `timeout` when nobody decided in time. */
  readonly by: string;
  readonly comment?: string;
  /** ISO 8601. */
  readonly at: string;
}

export interface RunResumed {
  readonly type: "run.resumed";
  /** Set if the definition or the limits have changed. */
  readonly charter?: Charter;
  /** The paths whose results no longer count. */
  readonly forget: readonly string[];
  /** The steps that start again from nothing, by id. */
  readonly restart: readonly string[];
}

export interface FinalStep extends Standing {
  readonly id: string;
  readonly rounds: number;
}

/** The run has ended, or is parked. It can be resumed unless it passed. */
export interface RunFinished {
  readonly type: "run.finished";
  readonly status: RunStatus;
  readonly steps: readonly FinalStep[];
  /** The paths of the steps that it waits for. */
  readonly waiting: readonly string[];
  readonly outputs: Readonly<Record<string, unknown>>;
  readonly errors: readonly string[];
  readonly total: Spend;
  readonly commit?: string;
  readonly tree?: string;
  readonly changes: readonly FileChange[];
  /** The worktree, if it is kept. */
  readonly worktree?: string;
  readonly proof?: {
    readonly path: string;
    readonly report: string;
    readonly status: ProofStatus;
    /** The same two files in the store, for other hosts than the one that wrote them. */
    readonly blobs?: { readonly proof: string; readonly report: string };
  };
}

/** A step's files at some moment, as a commit on the remote. `base` is the run's commit that they grew from. */
export interface Checkpoint {
  readonly base: string;
  readonly commit: string;
}

/** Where the files of a run that travels stand. `lineage` names the piece of work, whatever its round or attempt. */
export type FilesEvent =
  | ({ readonly type: "files.kept"; readonly lineage: string } & Checkpoint)
  /** Counts only if the run's commit is still `from`, so that of two steps that land at once, one tries again. */
  | { readonly type: "files.landed"; readonly lineage: string; readonly from: string; readonly to: string };

/** What a run's journal holds. `step` is always a step path. */
export type RunEvent =
  | { readonly type: "run.started"; readonly charter: Charter }
  | RunResumed
  | WorkspaceOpened
  | { readonly type: "run.warned"; readonly message: string }
  | { readonly type: "setup.started" }
  | { readonly type: "setup.finished"; readonly passed: boolean; readonly commands: readonly CommandRecord[] }
  | { readonly type: "baseline.started" }
  | { readonly type: "baseline.finished"; readonly durationMs: number }
  /** Something that was costly to find out, as a blob of JSON, with what it cost if it was paid for. */
  | ({
      readonly type: "value.kept";
      readonly key: string;
      readonly blob: string;
      readonly step?: string;
    } & Partial<Charge>)
  | { readonly type: "step.started"; readonly step: string; readonly id: string; readonly round: number }
  | StepFinished
  | FilesEvent
  | ({ readonly type: "approval.requested" } & ApprovalRequest)
  | ({ readonly type: "approval.decided" } & Decision)
  | RunFinished;
