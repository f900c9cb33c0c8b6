import { isRecord } from "../../../core/values.js";
import type { ToolResult } from "../../../tools/tool.js";
import { WriteTool } from "../../../tools/write.js";
import { DEFAULT_PERMISSION_TIMEOUT_MS } from "../../authorise.js";
import type { QueryContext } from "../../context.js";
import { modeAllows } from "../../permissions.js";
import { loadTools } from "../../toolbox/toolbox.js";
import { callStamp } from "../call-stamp.js";
import { consult } from "../consult.js";
import type { Plan } from "../options.js";
import { stopAllCommands } from "../tasks/running.js";
import { type PlanInput, readPlan, reviewableGate } from "./review-plan.js";
import { isPlanning, PLAN, setPlanning } from "./state.js";

export async function enterPlanMode(agent: QueryContext): Promise<string> {
  await setPlanning(agent, true);
  const stopped = await stopAllCommands(agent);
  await loadTools(agent, "ExitPlanMode");
  return `You are in plan mode: writes and commands are frozen. Read what you need, then hand in your plan with ExitPlanMode. ${stopped}`.trim();
}

export async function exitPlanMode(agent: QueryContext, input: PlanInput): Promise<ToolResult> {
  // The host is shown no secret, as with events and hooks.
  const plan = readPlan(agent.setup.redact(input));
  const gate = reviewableGate(plan);
  const flaws = gate.status === "failed" && `A person could not review this plan. ${gate.summary}`;
  const result = (...parts: (string | false)[]): ToolResult => ({
    content: [...parts, flaws].filter(Boolean).join(" "),
    quality_gates: [gate],
  });

  const stamp = callStamp(agent);
  // After a crash, nobody is asked again about a plan that was approved.
  const { isAccepted, said } = PLAN.read(agent)?.stamp === stamp ? ACCEPTED : await putToHost(agent, plan);
  if (!isAccepted) {
    const next = isPlanning(agent) ? "You are still in plan mode." : "Do not carry it out.";
    return { ...result(said, next, "Hand in another plan, or end with this one as your answer."), is_error: true };
  }
  const steps = input.steps?.map((step) => `- ${step}`) ?? [];
  await PLAN.write(agent, { text: [input.plan, ...steps, input.verification].filter(Boolean).join("\n"), stamp });
  await setPlanning(agent, false);
  const freezing = agent.permissionModes().find((mode) => !modeAllows(mode, WriteTool));
  const next = freezing
    ? `Writes stay frozen by the permission mode "${freezing}", which you cannot lift. End with the plan as your answer.`
    : "Writes are not frozen, so you can carry it out.";
  return result(said, next);
}

interface Verdict {
  readonly isAccepted: boolean;
  readonly said: string;
}

const ACCEPTED: Verdict = { isAccepted: true, said: "The plan is recorded." };

async function putToHost({ setup, signal }: QueryContext, plan: Plan): Promise<Verdict> {
  const { onPlan, permissionTimeoutMs = DEFAULT_PERMISSION_TIMEOUT_MS } = setup.options;
  if (!onPlan) return ACCEPTED;
  const outcome = await consult((context) => onPlan(plan, context), signal, permissionTimeoutMs);
  if ("silence" in outcome) return { isAccepted: false, said: `The plan was not approved: ${outcome.silence}.` };
  const { decision, comment } = isRecord(outcome.reply) ? outcome.reply : ({} as Record<string, unknown>);
  const remark = typeof comment === "string" && comment ? ` The reviewer says: ${JSON.stringify(comment)}` : "";
  if (decision === "approved") return { isAccepted: true, said: `The plan was approved.${remark}` };
  const said =
    decision === "rejected"
      ? `The plan was sent back.${remark}`
      : "The plan was not approved: onPlan gave no valid decision.";
  return { isAccepted: false, said };
}
