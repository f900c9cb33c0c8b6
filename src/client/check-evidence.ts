import type { Evidence } from "../core/quality-gates.js";
import { describeCounts } from "../proof/attest/statement.js";
import type { CheckRecord } from "../proof/evidence.js";

/** One command of a gate, as a quality gate's evidence. Outside git there is no `tree`. */
export function evidenceOfCheck({ command, exit_code, tests, log_sha256 }: CheckRecord, tree: string | null): Evidence {
  return {
    type: tests ? "test" : "command",
    summary: `${command}: exit code ${exit_code}${tests ? `; ${describeCounts(tests)}` : ""}`,
    source: "eval",
    id: log_sha256,
    ...(tree && { location: `tree ${tree}` }),
  };
}
