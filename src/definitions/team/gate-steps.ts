import type { WrittenStep } from "../../workflow/step-schemas.js";
import { type Phase, upstreamOf } from "./phases.js";
import { headOf, type Translation, workerOf } from "./translation.js";

const DEFAULT_ROUNDS = 3;
const DEFAULT_REVIEW_TIMEOUT = "24h";

export function gateSteps(phase: Phase, team: Translation): WrittenStep[] {
  const run = commandsOf(phase, team);
  const judge = workerOf(phase, team);
  if (judge) {
    const earlier = upstreamOf(phase, team.phases).filter(({ type }) => type !== "gate");
    const routes = [...supportPhases(team), ...earlier].map(({ id }) => id);
    if (routes.length === 0) warnOfNoWayBack(phase, team);
    const onFail = routes.length > 0 ? { max_rounds: phase.max_iterations ?? DEFAULT_ROUNDS } : undefined;
    return [{ ...headOf(phase, team), gate: { run, judge: { ...judge, routes: onFail && routes } }, on_fail: onFail }];
  }

  const advice = `Write what to judge in roles/${phase.name}.md`;
  if (run.length === 0)
    team.notes.refuse(phase.place, `gate "${phase.name}" checks nothing. ${advice}, or give it "commands".`);
  for (const key of ["agent", "model"] as const) {
    if (phase[key])
      team.notes.refuse([...phase.place, key], `a gate with no role has no judge. ${advice}, or remove "${key}".`);
  }
  const target = onlyOne(supportPhases(team)) ?? authorOf(phase, team);
  if (!target) warnOfNoWayBack(phase, team);
  return [{ ...headOf(phase, team), gate: { run }, on_fail: backTo(target, phase) }];
}

/** The commands pass first, and then a person decides. The approval keeps the phase's id, so dependants wait for it. */
export function humanGateSteps(phase: Phase, team: Translation): WrittenStep[] {
  const head = headOf(phase, team);
  const run = commandsOf(phase, team);
  const [support, author] = [onlyOne(supportPhases(team)), authorOf(phase, team)];
  // Work that a support phase does for the approval would not pass through the commands again.
  const onRejection = run.length > 0 ? author : (support ?? author);
  if (!onRejection) warnOfNoWayBack(phase, team);
  const decision = { approval: approvalOf(phase, team), on_fail: backTo(onRejection, phase) };
  if (run.length === 0) return [{ ...head, ...decision }];

  const id = team.ids.fresh(`${phase.id}-checks`);
  const notify = head.notify && { ...head.notify, on_complete: undefined };
  return [
    { id, needs: head.needs, notify, gate: { run }, on_fail: backTo(support ?? author, phase) },
    // It needs the earlier phases too, so that their handoffs are its own.
    { ...head, needs: [...(head.needs ?? []), id], ...decision },
  ];
}

/** The steps that a step can send the work to. */
export function targetsOf(step: WrittenStep): string[] {
  const judge = "gate" in step ? step.gate.judge : undefined;
  return [step.on_fail?.back_to ?? [], (typeof judge === "object" && judge.routes) || []].flat();
}

function approvalOf(phase: Phase, team: Translation): { message: string; timeout: string } {
  const { reviewer = [], artifacts = [], timeout = DEFAULT_REVIEW_TIMEOUT, remind_every } = phase.review ?? {};
  const warn = (key: string, message: string): void => team.notes.warn([...phase.place, "review", key], message);
  if (reviewer.length > 0) {
    const notice = phase.notify?.on_escalate
      ? ""
      : ' To send a notice, add "notify: { on_escalate: { agent: slack } }".';
    warn("reviewer", `"reviewer" is only shown: anyone who can run \`gatework approve\` can approve.${notice}`);
  }
  if (remind_every !== undefined) warn("remind_every", '"remind_every" has no effect: no reminders are sent.');

  const listed = (label: string, key: string, items: readonly string[]): string[] =>
    items.length > 0 ? [`${label}: ${team.variables.inText(items.join(", "), phase, "review", key)}`] : [];
  const lines = [
    workerOf(phase, team)?.prompt ?? `Approve "${phase.id}"?`,
    ...listed("Reviewer", "reviewer", reviewer),
    ...listed("Look at", "artifacts", artifacts),
  ];
  return { message: lines.join("\n"), timeout };
}

function commandsOf(phase: Phase, { variables, notes }: Translation): string[] {
  return (phase.commands ?? []).map(({ run, escalate_on_fail }, index) => {
    if (escalate_on_fail !== undefined) {
      const place = [...phase.place, "commands", index, "escalate_on_fail"];
      notes.refuse(place, '"escalate_on_fail" does not apply to a gate, whose commands must all pass. Remove it.');
    }
    return variables.inText(run, phase, "commands", index, "run");
  });
}

function supportPhases({ phases }: Translation): Phase[] {
  return [...phases.values()].filter(({ isSupport }) => isSupport);
}

/** The agent phase whose work a gate checks: the one upstream that no other agent phase follows, if there is just one. */
function authorOf(gate: Phase, { phases, roles }: Translation): Phase | undefined {
  const agents = upstreamOf(gate, phases).filter((phase) => phase.type === "standard" && roles.has(phase));
  const earlier = new Set(upstreamOf({ depends_on: agents.flatMap(({ depends_on }) => depends_on) }, phases));
  return onlyOne(agents.filter((phase) => !earlier.has(phase)));
}

function onlyOne(phases: readonly Phase[]): Phase | undefined {
  return phases.length === 1 ? phases[0] : undefined;
}

function backTo(target: Phase | undefined, gate: Phase): WrittenStep["on_fail"] {
  return target && { back_to: target.id, max_rounds: gate.max_iterations ?? DEFAULT_ROUNDS };
}

function warnOfNoWayBack({ name, max_iterations, place }: Phase, { notes }: Translation): void {
  if ((max_iterations ?? 1) === 1) return;
  notes.warn(
    [...place, "max_iterations"],
    `gate "${name}" has no one phase to send the work back to, so a "no" from it is final.`,
  );
}
