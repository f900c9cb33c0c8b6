import { join } from "node:path";
import { publishFile } from "../../core/publish-file.js";
import type { ProofStatus } from "../../workflow/run-events.js";
import type { RunFacts } from "../evidence.js";
import { encodeEnvelope, keyIdOf, seal } from "./envelope.js";
import { reportOf } from "./report.js";
import { pemOf, signingKey } from "./signing-key.js";
import { statementOf } from "./statement.js";

export const PROOF_SUFFIX = ".dsse.json";

interface WrittenProof {
  readonly path: string;
  /** The path of the Markdown report. */
  readonly report: string;
  readonly status: ProofStatus;
}

export function proofsFolder(home: string): string {
  return join(home, "proofs");
}

export function proofPaths(home: string, runId: string): Pick<WrittenProof, "path" | "report"> {
  return { path: join(proofsFolder(home), runId + PROOF_SUFFIX), report: join(proofsFolder(home), `${runId}.md`) };
}

/** The report that `writeProof` would write. */
export async function draftReport(home: string, facts: RunFacts): Promise<string> {
  const { publicKey } = await signingKey(home);
  return reportOf(facts, { home, proofName: facts.run.id + PROOF_SUFFIX, keyId: keyIdOf(publicKey) });
}

/** Signs the facts as they are, so they must be free of secrets. Replaces an earlier proof of the same run. */
export async function writeProof(home: string, facts: RunFacts): Promise<WrittenProof> {
  const { privateKey, publicKey } = await signingKey(home);
  const statement = statementOf(facts, pemOf(publicKey));
  const { path, report } = proofPaths(home, facts.run.id);
  // The proof comes last, so that it never exists without its report.
  await publishFile(report, await draftReport(home, facts));
  await publishFile(path, encodeEnvelope(seal(Buffer.from(JSON.stringify(statement)), privateKey), publicKey));
  return { path, report, status: statement.predicate.status };
}
