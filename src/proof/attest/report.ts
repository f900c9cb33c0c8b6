import { formatUsd, totalTokens } from "../../core/spend.js";
import { count } from "../../core/text.js";
import type { ProofStatus } from "../../workflow/run-events.js";
import type { CheckRecord, GateEvidence, GateVerdict, RunFacts } from "../evidence.js";
import { codeSpan, withoutLocalPaths } from "./markdown-text.js";
import { proofStatus, reviewReasons, STATUS_MEANINGS } from "./proof-status.js";
import { describeCheck, describeCounts, describeExit } from "./statement.js";

/** Every string that is not our own wording goes through this. */
type Quote = (text: string) => string;

interface ReportContext {
  readonly home: string;
  readonly proofName: string;
  readonly keyId: string;
}

const MAX_ITEMS = 15;

const VERDICTS: Readonly<Record<ProofStatus, string>> = {
  passed: "passed",
  needs_review: "needs review",
  failed: "failed",
  blocked: "blocked",
};

/** Markdown for a pull request. It has no tables, because a `|` ends a cell even inside a code span. */
export function reportOf(facts: RunFacts, { home, proofName, keyId }: ReportContext): string {
  const quote: Quote = (text) => codeSpan(withoutLocalPaths(text, home));
  const status = proofStatus(facts);
  const approvals = facts.approvals.map(
    ({ step, decision, by, comment }) =>
      `${quote(step)} ${decision} by ${quote(by)}${comment ? `: ${quote(comment)}` : ""}`,
  );
  const blocks = [
    `## Gatework: ${VERDICTS[status]}`,
    STATUS_MEANINGS[status],
    bullets(overview(facts, quote)),
    ...section("Errors", facts.run.errors.map(quote)),
    ...section("Needs review", status === "needs_review" ? reviewReasons(facts).map(quote) : []),
    ...facts.gates.filter((gate) => gate.is_final).flatMap((gate) => gateSection(gate, quote)),
    ...section("Approvals", approvals),
    ...changesSection(facts, quote),
    "### Verify",
    `This report is not signed; the proof is. In the repository, run ${codeSpan(`gatework verify ${proofName}`)}. ` +
      `Add \`--key <file>\` to pin the signer, whose key id is \`${keyId}\`, and \`--rerun\` to repeat the gates.`,
  ];
  return `${blocks.join("\n\n")}\n`;
}

function capped(items: readonly string[]): readonly string[] {
  return items.length > MAX_ITEMS ? [...items.slice(0, MAX_ITEMS), `and ${items.length - MAX_ITEMS} more`] : items;
}

function bullets(items: readonly string[]): string {
  return items.map((item) => `- ${item}`).join("\n");
}

function section(title: string, items: readonly string[]): string[] {
  return items.length > 0 ? [`### ${title}`, bullets(capped(items))] : [];
}

function overview(facts: RunFacts, quote: Quote): string[] {
  const { run, branch, commit, base_commit, tree, models, total_cost_usd } = facts;
  const short = (id: string): string => quote(id.slice(0, 12));
  const cost = total_cost_usd === null ? "cost unknown" : formatUsd(total_cost_usd);
  return [
    ...(run.title ? [`Task: ${quote(run.title)}`] : []),
    `Workflow: ${quote(facts.workflow.name)}`,
    ...(branch ? [`Branch: ${quote(branch)}${commit ? ` at ${short(commit)}` : ""}`] : []),
    tree ? `Tree: ${short(tree)}${base_commit ? `, from commit ${short(base_commit)}` : ""}` : "Bound to no git tree",
    `Sandboxed: ${facts.sandboxed ? "yes" : "no"}`,
    models.length > 0
      ? `Models: ${models.map(quote).join(", ")}; ${count(totalTokens(facts.usage), "token")}, ${cost}`
      : "Models: none",
  ];
}

function gateSection({ id, status, error, evidence }: GateVerdict, quote: Quote): string[] {
  const lines = [...(error ? [quote(error)] : []), ...(evidence ? evidenceLines(evidence, quote) : [])];
  return [`### Gate ${quote(id)}: ${status}`, ...(lines.length > 0 ? [bullets(lines)] : [])];
}

function evidenceLines(evidence: GateEvidence, quote: Quote): string[] {
  const { commands, fixed_tests, new_tests, hidden, flaky, violations } = evidence;
  const list = (label: string, items: readonly string[]): string[] =>
    items.length > 0 ? [[`${label}:`, ...capped(items.map(quote))].join("\n  - ")] : [];
  const onBase = either(
    new_tests?.fail_on_base,
    "which fail on the base",
    "which pass on the base too",
    "not judged on the base",
  );
  return [
    ...commands.map((check) => checkLine(check, quote)),
    ...list("Failed on the base, pass now", fixed_tests ?? []),
    ...list(`New tests, ${onBase}`, new_tests?.files ?? []),
    ...(hidden
      ? [`Hidden tests (${count(hidden.files, "file")}): ${either(hidden.passed, "passed", "failed", "not run")}`]
      : []),
    ...list("Flaky: failed, then passed on the same tree", flaky),
    ...list(
      "Protected files that changed",
      violations.map(({ path }) => path),
    ),
  ];
}

function either(value: boolean | null | undefined, yes: string, no: string, unknown: string): string {
  if (typeof value !== "boolean") return unknown;
  return value ? yes : no;
}

function checkLine(check: CheckRecord, quote: Quote): string {
  const line = `${quote(check.command)}: ${describeCheck(check)}`;
  if (!check.baseline) return line;
  const { tests, exit_code } = check.baseline;
  return `${line} (on the base: ${tests ? describeCounts(tests) : describeExit(exit_code)})`;
}

function changesSection({ changes }: RunFacts, quote: Quote): string[] {
  const sum = (field: "insertions" | "deletions"): number => changes.reduce((total, each) => total + each[field], 0);
  return section(
    `Changes: ${count(changes.length, "file")}, +${sum("insertions")} -${sum("deletions")}`,
    changes.map(
      ({ path, status, from, insertions, deletions }) =>
        `${quote(path)} ${status}${from ? ` from ${quote(from)}` : ""}, +${insertions} -${deletions}`,
    ),
  );
}
