import { markExecuted, type QualityGate } from "../../core/quality-gates.js";
import type { ProofStatus } from "../../workflow/run-events.js";
import type { StepStatus } from "../../workflow/step.js";
import type { CheckRecord, GateVerdict, RunFacts, TestCounts } from "../evidence.js";
import { assembleProofOfWork, type ProofOfWork } from "./proof-of-work.js";
import { finalGates, proofStatus, reviewReasons, STATUS_MEANINGS } from "./proof-status.js";

export const STATEMENT_TYPE = "https://in-toto.io/Statement/v1";
export const PREDICATE_TYPE = "urn:gatework:proof:v1";

interface Subject {
  readonly name: string;
  readonly digest: Readonly<Record<string, string>>;
}

interface ProofPredicate extends RunFacts {
  readonly status: ProofStatus;
  readonly proof_of_work: ProofOfWork;
  /** Says which key signed, not whose it is: anyone can make a key. */
  readonly signer: { readonly public_key: string };
}

/** An in-toto Statement v1. */
export interface ProofStatement {
  readonly _type: typeof STATEMENT_TYPE;
  readonly subject: readonly Subject[];
  readonly predicateType: typeof PREDICATE_TYPE;
  readonly predicate: ProofPredicate;
}

const GATE_STATUSES: Readonly<Record<StepStatus, QualityGate["status"]>> = {
  passed: "passed",
  warned: "failed",
  failed: "failed",
  inconclusive: "failed",
  skipped: "skipped",
  waiting: "pending",
  cancelled: "pending",
};

export function subjectsOf({ tree, commit, workflow }: RunFacts): Subject[] {
  if (tree === null) return [{ name: "definition", digest: { sha256: workflow.sha256 } }];
  const subjects: Subject[] = [{ name: "tree", digest: { gitTree: tree } }];
  return commit === null ? subjects : [...subjects, { name: "commit", digest: { gitCommit: commit } }];
}

export function statementOf(facts: RunFacts, publicKeyPem: string): ProofStatement {
  const status = proofStatus(facts);
  const proofOfWork = assembleProofOfWork(
    {
      id: facts.run.id,
      target: { kind: "workflow", id: facts.run.id, title: facts.run.title },
      quality_gates: facts.gates.filter((gate) => gate.is_final).map((gate) => markExecuted(qualityGateOf(gate))),
      required_gates: finalGates(facts).map(({ id }) => id),
      references: facts.commit === null ? [] : [{ type: "commit", label: facts.commit }],
      risks: status === "needs_review" ? reviewReasons(facts) : [],
    },
    { status, reason: STATUS_MEANINGS[status] },
  );
  return {
    _type: STATEMENT_TYPE,
    subject: subjectsOf(facts),
    predicateType: PREDICATE_TYPE,
    predicate: { status, ...facts, proof_of_work: proofOfWork, signer: { public_key: publicKeyPem } },
  };
}

export function describeCounts({ passed, failed, skipped }: TestCounts): string {
  return `${passed} passed, ${failed} failed, ${skipped} skipped`;
}

export const describeExit = (code: number | null): string => (code === null ? "stopped" : `exit ${code}`);

export function describeCheck({ exit_code, tests }: CheckRecord): string {
  return `${describeExit(exit_code)}, ${tests ? describeCounts(tests) : "judged by exit code"}`;
}

function qualityGateOf({ id, status, error, evidence }: GateVerdict): QualityGate {
  return {
    name: id,
    status: GATE_STATUSES[status],
    summary: error,
    evidence: evidence?.commands.map((check) => ({
      type: check.tests ? "test" : "command",
      summary: `${check.command}: ${describeCheck(check)}`,
      source: "eval",
      id: check.log_sha256,
    })),
  };
}
