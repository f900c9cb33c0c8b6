import { count } from "../../core/text.js";
import { isRecord } from "../../core/values.js";
import { whyIncomplete } from "../../review/flows/aggregate.js";
import type { AgentResult } from "../../review/result.js";
import type { StepResult } from "../../workflow/step.js";

const MAX_LISTED = 50;

export function isReview(data: unknown): data is AgentResult {
  return isRecord(data) && data.type === "agent" && Array.isArray(data.degradationMarkers);
}

/** A review as a step's result. One that is not whole is inconclusive, whatever it decided. */
export function stepResultOf(result: AgentResult): StepResult {
  const { name, decision, decisionCategory, score, recommendations, summary } = result;
  const verdict = `${name} decided ${decision}${score === null ? "" : `, with a score of ${score}`}.`;
  const findings = recommendations
    .slice(0, MAX_LISTED)
    .map(({ severity, title, description, filePath, lineNumber }) => {
      const place = filePath ? ` (${[filePath, lineNumber].filter(Boolean).join(":")})` : "";
      return `- ${severity}: ${title}${place}${description ? `. ${description}` : ""}`;
    });
  const rest = recommendations.length - findings.length;
  const text = [verdict, summary, ...findings, rest > 0 && `And ${count(rest, "more finding")}.`]
    .filter(Boolean)
    .join("\n");
  const error = whyIncomplete([result]);
  if (error) return { status: "inconclusive", text, data: result, error };
  if (!result.passed) return { status: "failed", text, data: result, error: verdict, feedback: text };
  return decisionCategory === "conditional"
    ? { status: "warned", text, data: result, error: verdict }
    : { status: "passed", text, data: result };
}
