import { markExecuted, type QualityGate, type QualityGateResult } from "../../core/quality-gates.js";
import type { GateEvidence } from "../../proof/evidence.js";
import { nameOf } from "../../proof/gate/commands.js";
import { evidenceOfCheck } from "../check-evidence.js";
import type { StepReport } from "../runs/report.js";
import type { NamedGate } from "./find-gates.js";

/** The verifier's one verdict, told gate by gate. Empty until it has given one. */
export function gateResults(gates: readonly NamedGate[], verifier: StepReport | undefined): QualityGateResult[] {
  const evidence = verifier?.data as GateEvidence | null | undefined;
  if (!verifier || !evidence) return [];
  return gates.map((gate) => {
    const records = evidence.commands.filter(({ command }) => gate.commands.includes(command));
    const own = records.map((record) => evidenceOfCheck(record, evidence.tree));
    return markExecuted({ name: gate.name, ...outcomeOf(gate, verifier, evidence), evidence: own });
  });
}

function outcomeOf(
  gate: NamedGate,
  { status, error = "" }: StepReport,
  { commands: ran, review }: GateEvidence,
): Pick<QualityGate, "status" | "summary"> {
  const passed = { status: "passed", summary: `${gate.commands.map(nameOf).join(" and ")} passed.` } as const;
  if (status === "passed") return passed;
  if (status === "warned") return { status: "pending", summary: `It needs review. ${review.join(" ")}` };

  const at = ran.findIndex(({ command, exit_code }) => exit_code !== 0 || error.startsWith(nameOf(command)));
  const culprit = ran[at]?.command;
  // An objection to the work as a whole, such as an edited test, leaves no command's exit code worth anything.
  if (culprit === undefined || gate.commands.includes(culprit)) return { status: "failed", summary: error };
  const before = ran.slice(0, at).map(({ command }) => command);
  return gate.commands.every((command) => before.includes(command))
    ? passed
    : { status: "skipped", summary: `It comes after ${nameOf(culprit)}, which failed.` };
}
