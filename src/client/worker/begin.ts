import type { Outline } from "../../cluster/protocol.js";
import { Deadline } from "../../core/deadline.js";
import { messageOf } from "../../core/errors.js";
import type { Graph } from "../../workflow/host.js";
import { graphOf } from "../../workflow/plan.js";
import type { RunLog } from "../../workflow/run-log.js";
import type { RunState } from "../../workflow/run-state.js";
import { openUp, setUp, takeBaselines, watcherOf } from "../runs/advance.js";
import { timeLeftMs } from "../runs/sitting.js";
import { mayPass } from "./may-pass.js";
import type { Mirror } from "./mirror.js";
import { notifierFor } from "./notifier-for.js";
import type { Post } from "./roster.js";
import type { Shift } from "./shift.js";

/** Temporal allows a workflow 2,000 activities at once, and a payload 2 MB. */
const MAX_PARALLEL = 500;
const RESULTS_PER_PAGE = 2000;

/** How a sitting's beginning went. */
export interface Beginning {
  readonly fault?: string;
  /** The run's time ran out, perhaps before the workspace was ready. */
  readonly hasExpired?: boolean;
}

const keyOf = ({ sittings }: RunState): string => `begun ${sittings}`;

export const beginningIn = (log: RunLog): Promise<Beginning | undefined> => log.recall<Beginning>(keyOf(log.state));

export function clusterGraph({ charter }: RunState): Graph {
  const graph = graphOf(charter.plan);
  return { ...graph, maxParallel: Math.min(graph.maxParallel, MAX_PARALLEL) };
}

export function outlineOf({ state, used }: Mirror, offset: number): Outline {
  const known = state.completionsSoFar;
  const leftMs = timeLeftMs(state.charter, used);
  return {
    graph: clusterGraph(state),
    remainingMs: leftMs === 1 ? 0 : leftMs,
    order: state.history.length,
    known: known.slice(offset, offset + RESULTS_PER_PAGE),
    knownCount: known.length,
  };
}

/** Does what comes before the steps, once. `bareLog` is for a run that this worker cannot even be equipped for. */
export async function begin(post: Post, shift: Shift, attempt: number, bareLog: RunLog): Promise<Beginning> {
  const known = await beginningIn(bareLog);
  if (known) return known;
  let log = bareLog;
  const beginning: Beginning = await post
    .engage(true)
    .then(async (engagement) => {
      const { equipment, site, mirror } = engagement;
      log = engagement.log;
      for (const message of equipment.warnings)
        if (!log.state.warnings.has(message)) await log.record({ type: "run.warned", message });
      const sitting = engagement.sitting();
      const deadline = new Deadline(shift.signal, timeLeftMs(log.state.charter, mirror.used));
      try {
        const watcher = watcherOf(sitting, deadline.signal);
        const isResumed = log.state.opened !== undefined;
        const workspace = await openUp(sitting, { errors: [] }, deadline.signal);
        if (!site) await setUp(sitting, workspace, watcher);
        else if (isResumed) await site.followBranch();
        if (workspace.git) await takeBaselines(sitting, engagement.gatesIn(workspace), watcher);
      } catch (error) {
        if (!deadline.hasExpired) throw error;
      } finally {
        deadline.dispose();
      }
      const { hasExpired } = deadline;
      const notifier = await notifierFor(sitting);
      notifier?.started();
      await notifier?.sent();
      return { hasExpired };
    })
    .catch((error: unknown) => {
      if (mayPass(error, attempt) || shift.signal.aborted) throw error;
      return { fault: messageOf(error) };
    });
  await log.keep(keyOf(log.state), beginning);
  return beginning;
}
