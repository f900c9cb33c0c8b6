import type { Ordered } from "../../cluster/protocol.js";
import { folderFor } from "../../steps/connector/files.js";
import { Gates } from "../../steps/gate-step.js";
import { runByKind } from "../../steps/step-runner.js";
import type { JournalEvent } from "../../store/store.js";
import type { Task } from "../../workflow/host.js";
import type { Perform } from "../../workflow/local-host.js";
import { performTask, type RunContext } from "../../workflow/perform-task.js";
import { plansIn, stepsIn } from "../../workflow/plan.js";
import type { RunLog } from "../../workflow/run-log.js";
import { completionOf } from "../../workflow/run-state.js";
import { clearsTheWay, type StepContext, type StepResult } from "../../workflow/step.js";
import type { Step, StepOf } from "../../workflow/step-schemas.js";
import { RemoteFault } from "../../workspace/git/remote.js";
import { packSavedFiles } from "../cluster/luggage.js";
import { pinHiddenTests } from "../runs/advance.js";
import { type Sitting, stage } from "../runs/sitting.js";
import type { Engagement } from "./engagement.js";
import type { Mirror } from "./mirror.js";
import { notifierFor } from "./notifier-for.js";
import type { Post } from "./roster.js";
import type { Shift } from "./shift.js";
import type { Site } from "./site.js";
import { watchForPause } from "./watch-for-pause.js";

/** After one of these, a conversation or a step believes that what it did to the files is done. */
const TAKES_FILES_AS_WRITTEN = new Set(["tool.finished", "query.finished", "value.kept"]);

const UNDONE =
  "Your last changes conflicted with another step's, and were undone. Read the files as they are now, and make them again.";

export function orderedResult(mirror: Mirror, { path }: Task): Ordered | undefined {
  const found = mirror.resultOf(path);
  return found && { completion: completionOf(found.event), order: found.order };
}

/** Does one task as the local host would, with the run's state, budget and files taken from the journal. */
export async function perform(task: Task, post: Post, shift: Shift): Promise<void> {
  const engagement = await post.engage(true);
  const { site, equipment, log } = engagement;
  const sitting = engagement.sitting();
  const workspace = await engagement.joinWorkspace();
  const gates = engagement.gatesIn(workspace);
  const { context } = stage(sitting, workspace, gates);
  const stopCounting = await countOthers(task, sitting, context, engagement, shift);

  const runStep: RunContext["runStep"] = async (step, own) => {
    if ("gate" in step) await prepareGate(step, task, sitting, gates, own);
    // A gate's commands have a checkout of their own.
    const needsFiles = "gate" in step ? step.gate.judge !== undefined : !("approval" in step);
    const done = site && needsFiles ? onLoan(step, own, { site, sitting, gates, shift }) : context.runStep(step, own);
    return done.catch((error: unknown) => {
      if (error instanceof RemoteFault) shift.spoil(error);
      throw error;
    });
  };
  const here: Perform = (each, signal) => performTask(each, { ...context, runStep }, signal);
  const notifier = await notifierFor(sitting);
  const stopWatching = watchForPause(shift);
  try {
    await noteConfinement(log, equipment.sandbox !== undefined);
    await (notifier?.watch(here) ?? here)(task, shift.signal);
    await notifier?.sent();
  } finally {
    stopWatching();
    stopCounting();
  }
}

/** Other workers' spending is read after each record, so it is known before the next model call as on one machine. */
async function countOthers(
  task: Task,
  { used, log }: Sitting,
  { frames }: RunContext,
  { mirror }: Engagement,
  { hooks }: Shift,
): Promise<() => void> {
  const budgets = plansIn(log.state.charter.plan).map(({ workflow }) => workflow.budget);
  if (budgets.every(({ usd, tokens }) => usd === undefined && tokens === undefined)) return () => {};
  const count = await frames.chargeCounter(task);
  const { charges } = mirror.used;
  let counted = used.charges.length;
  hooks.after = () => mirror.catchUp();
  return mirror.listen(() => {
    for (const charge of charges.slice(counted)) if (charge.step !== task.path) count(charge);
    counted = charges.length;
  });
}

/** The proof may say that the run was confined only if it was so on every worker. */
async function noteConfinement(log: RunLog, isSandboxed: boolean): Promise<void> {
  const { opened, wasAlwaysSandboxed } = log.state;
  if (opened && wasAlwaysSandboxed && !isSandboxed) await log.record({ ...opened, isSandboxed });
}

async function prepareGate(
  step: StepOf<"gate">,
  { frames }: Task,
  sitting: Sitting,
  gates: Gates,
  context: StepContext,
): Promise<void> {
  await pinHiddenTests(sitting);
  const hasWork = !stepsIn(sitting.log.state.charter.plan).every((each) => "gate" in each);
  // Unless the gate is routed elsewhere, this only reads it from the journal.
  if (frames.length === 0 && hasWork && Gates.isForeseeable(step)) await gates.takeBaseline(step, context);
}

interface Lending {
  readonly site: Site;
  readonly sitting: Sitting;
  readonly gates: Gates;
  readonly shift: Shift;
}

/** Every step that travels works apart. One that asked to keeps its changes to itself unless it succeeds. */
async function onLoan(step: Step, context: StepContext, { site, sitting, gates, shift }: Lending): Promise<StepResult> {
  const { workspace, isAfterConflict, checkpoint, land, giveBack } = await site.lend(sitting, context);
  const feedback =
    isAfterConflict && "prompt" in step ? [UNDONE, context.feedback].filter(Boolean).join("\n\n") : context.feedback;
  const isApart = "workspace" in step && step.workspace === "worktree";
  const needsFiles = ({ type }: JournalEvent): boolean => TAKES_FILES_AS_WRITTEN.has(type);
  shift.hooks.before = async (events) => (events.some(needsFiles) ? checkpoint() : undefined);
  let result: StepResult | undefined;
  try {
    result = await runByKind(step, { ...context, workspace, feedback }, stage(sitting, workspace, gates).services);
    if ("uses" in step) await packSavedFiles(sitting.log, workspace.dir, folderFor(sitting.id, context.path));
    return result;
  } finally {
    shift.hooks.before = undefined;
    const save = isApart && !(result && clearsTheWay(result.status)) ? checkpoint : land;
    await (shift.isSpoilt ? Promise.resolve() : save()).finally(giveBack);
  }
}
