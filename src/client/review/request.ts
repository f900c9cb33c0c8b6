import type { Wishes } from "../../definitions/udl/flows/builder.js";
import type { ReviewResult } from "../../review/result.js";
import type { ReviewerInput } from "../../steps/reviewer/request.js";
import type { WorkflowEvent } from "../runs/events.js";

/** One call's wishes, checked. Each outranks what a definition says. */
export type ReviewRequest = Wishes;

/** What is to become of a review's result. Its run records this, for whoever resumes it. */
export interface Sequel {
  readonly isTracking: boolean;
  readonly hasServer: boolean;
  readonly project?: string;
  /** How the command line is to report it. */
  readonly flags?: object;
}

export interface ReviewHandle<Result = ReviewResult> {
  /** Of its run. */
  readonly id: string;
  /** The result so far. */
  status(): Promise<Result>;
  events(): AsyncIterable<WorkflowEvent>;
  wait(): Promise<Result>;
  /** Stops the reviewers that are running, and resolves like `wait`. */
  cancel(): Promise<Result>;
}

/** A request as the `with` of a reviewer's step, without what it leaves out. */
export function inputOf({ timeoutMs, maxTokens, maxSteps, ...same }: ReviewRequest): ReviewerInput {
  const input = { ...same, timeout_ms: timeoutMs, max_tokens: maxTokens, max_steps: maxSteps };
  return Object.fromEntries(Object.entries(input).filter(([, value]) => value !== undefined));
}
