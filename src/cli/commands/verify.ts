import type { Command } from "commander";
import { EXIT } from "../exit-codes.js";
import { addCwdFlag, addOutputFlags, type OutputFlags } from "../flags.js";
import { abortOnInterrupt } from "../interrupt.js";
import { printJson, printNote, printResult } from "../output/terminal.js";
import type { VerifyReport } from "../output/verification.js";

interface VerifyFlags extends OutputFlags {
  readonly key?: string;
  readonly ref?: string;
  readonly rerun?: boolean;
  readonly requirePassed?: boolean;
  readonly cwd?: string;
}

const HELP = `
The exit code is 0 for an authentic proof of these files, even of a run that
failed. In CI, add --require-passed.

Examples:
  gatework verify 3f9a
  gatework verify proof.dsse.json --key ci.pub.pem --ref HEAD --require-passed`;

export function addVerify(program: Command): void {
  const command = program
    .command("verify")
    .description("check a proof's signature and tree, offline")
    .argument("<proof>", "a proof's path, or a run's id or the start of it")
    .option("--key <file>", "accept only this signer: a public key in PEM")
    .option("--ref <revision>", "what must have the attested tree (default: the proof's branch)")
    .option("--require-passed", "fail unless the proof's status is passed")
    .option("--rerun", "show the gates' commands, then run them again on this machine")
    .addHelpText("after", HELP);
  addOutputFlags(addCwdFlag(command)).action(verify);
}

async function verify(proof: string, { key, ref, cwd, rerun, requirePassed, json }: VerifyFlags): Promise<void> {
  const { verifyProof } = await import("../../client/verify.js");
  const { formatVerification } = await import("../output/verification.js");
  let report: VerifyReport = await verifyProof({ proof, key, ref, cwd });
  if (requirePassed && report.status !== null && report.status !== "passed") {
    report = withErrors(report, [`The proof's status is ${report.status}, and --require-passed accepts only passed.`]);
  }
  const signal = rerun && report.verified ? abortOnInterrupt().signal : undefined;
  if (signal) report = await withRerun(report, cwd ?? ".", signal);

  if (json) printJson(report);
  else printResult(formatVerification(report));
  if (!report.verified) process.exitCode = signal?.aborted ? EXIT.interrupted : EXIT.failed;
}

function withErrors(report: VerifyReport, errors: readonly string[]): VerifyReport {
  return { ...report, verified: report.verified && errors.length === 0, errors: [...report.errors, ...errors] };
}

async function withRerun(report: VerifyReport, cwd: string, signal: AbortSignal): Promise<VerifyReport> {
  const facts = report.statement?.predicate;
  if (!facts?.tree) return withErrors(report, ["The proof is bound to no tree, so its gates cannot be repeated."]);
  const { repeatGates } = await import("../../client/verify-rerun.js");
  const { formatRerunPlan } = await import("../output/verification.js");
  for (const line of formatRerunPlan(facts, report.signer?.trust !== "unknown")) printNote(line);

  const rerun = await repeatGates(facts, { cwd, signal, report: ({ text }) => printNote(`  … ${text}`) });
  const failures = rerun.filter(({ passed }) => !passed).map(({ gate }) => `The gate "${gate}" did not pass again.`);
  return withErrors({ ...report, rerun }, rerun.length > 0 ? failures : ["The proof has no gate to repeat."]);
}
