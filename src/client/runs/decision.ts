import { userInfo } from "node:os";
import { ConfigurationError } from "../../core/errors.js";
import { suggest } from "../../core/suggest.js";
import type { ApprovalRequest, RunEvent } from "../../workflow/run-events.js";
import type { RunState } from "../../workflow/run-state.js";
import { lineageOf } from "../../workflow/step-path.js";
import type { ApprovalDecision } from "./options.js";

function openRequests({ finished, requests, decisions }: RunState): ApprovalRequest[] {
  return [...requests.values()].filter(
    (request) => !decisions.has(request.step) && (finished?.waiting.includes(request.step) ?? true),
  );
}

/** The one request that a decision is for. Throws `ConfigurationError` if there is none, or more than one. */
export function requestFor(state: RunState, { step }: ApprovalDecision): ApprovalRequest {
  const open = openRequests(state);
  // Workers journal their requests in any order.
  const paths = open.map((request) => request.step).sort();
  if (open.length === 0) throw new ConfigurationError("The run is not waiting for an approval.");
  const [request, another] = open.filter(
    (each) => step === undefined || each.step === step || lineageOf(each.step) === step,
  );
  if (another) throw new ConfigurationError(`More than one step waits: ${paths.join(", ")}. Name one with --step.`);
  if (!request) throw new ConfigurationError(`The step "${step}" is not waiting. ${suggest(step ?? "", paths)}`);
  return request;
}

/** Follows "Run <id>", for a run that another process has. */
export function whyUndecidable(state: RunState): string {
  return openRequests(state).length > 0
    ? "is still running other steps. Decide once they are over and it has parked."
    : "is running, and none of its steps is waiting for an approval.";
}

/** One decision releases one waiter. A request that has run out gets none, and its step then rejects it. */
export function decisionFor(state: RunState, approval: ApprovalDecision): RunEvent[] {
  const { decision, comment, by } = approval;
  const request = requestFor(state, approval);
  if (Date.now() >= request.expiresAt) return [];
  return [
    {
      type: "approval.decided",
      step: request.step,
      decision,
      by: by ?? userName(),
      comment: comment?.trim() || undefined,
      at: new Date().toISOString(),
    },
  ];
}

function userName(): string {
  try {
    return userInfo().username;
  } catch {
    // A container can run as a user that has no name.
    return `uid ${process.getuid?.()}`;
  }
}
