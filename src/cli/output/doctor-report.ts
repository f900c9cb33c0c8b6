import type { AgentFacts } from "../../client/doctor/cast-checks.js";
import type { DoctorReport } from "../../client/doctor/check.js";
import { statusMark } from "./run-summary.js";
import { paint, plain } from "./terminal.js";

const AS_STEP = { ok: "passed", warn: "warned", error: "failed" } as const;
const VERDICTS = { ok: "Ready.", warn: "Ready, with warnings.", error: "Not ready." } as const;

export function formatChecks({ status, checks }: DoctorReport): string[] {
  const colours = paint(process.stdout);
  const width = Math.max(...checks.map(({ name }) => name.length));
  const aligned = (message: string): string => plain(message).replaceAll("\n", `\n${" ".repeat(width + 4)}`);
  const lines = checks.map(
    (check) => `${statusMark(AS_STEP[check.status], colours)} ${check.name.padEnd(width)}  ${aligned(check.message)}`,
  );
  const troubled = checks.filter((check) => check.status === status).map(({ name }) => name);
  const where = status === "ok" ? "" : ` See above: ${troubled.join(", ")}.`;
  return [...lines, "", colours.bold(VERDICTS[status]) + where];
}

export function formatAgent({ name, source, version, capabilities, location, shadows }: AgentFacts): string[] {
  const lines = [
    name,
    `  source        ${source}`,
    `  version       ${version ?? "unknown"}`,
    `  capabilities  ${capabilities.join(", ") || "none"}`,
    `  location      ${location}`,
    ...shadows.map((other) => `  shadows       ${other.source} (${other.location})`),
    "",
  ];
  return lines.map(plain);
}
