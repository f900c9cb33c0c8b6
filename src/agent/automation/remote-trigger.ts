import { TimeoutError } from "../../core/api-errors.js";
import { ConfigurationError } from "../../core/errors.js";
import { callServer, serverAccess } from "../../core/server-call.js";
import { isRecord } from "../../core/values.js";
import { sharedStore } from "../../store/shared-store.js";
import type { QueryContext } from "../context.js";

export interface TriggerRequest {
  readonly workflow: string;
  readonly inputs?: Readonly<Record<string, unknown>>;
  readonly message?: string;
}

export async function triggerRun(request: TriggerRequest, agent: QueryContext, signal?: AbortSignal): Promise<string> {
  const server = serverAccess({}, agent.setup.env);
  if (!server)
    throw new ConfigurationError("No server is configured. The user must set GATEWORK_SERVER_URL and its token.");
  const body = { ...request, depth: (await depthOf(agent)) + 1 };
  const run = await callServer(server, { path: "/api/runs", body, signal }).catch((cause: unknown) => {
    if (!(cause instanceof TimeoutError)) throw cause;
    throw new Error(`${cause.message} The run may have started all the same, so do not try again.`, { cause });
  });
  if (!isRecord(run) || typeof run.id !== "string")
    throw new Error(`${server.url} did not answer with a run. Check that it is a Gatework server.`);
  return JSON.stringify({ run_id: run.id, workflow: run.workflow, status: run.queued ? "queued" : run.status });
}

/** How many agents' triggers led to the run that this agent works for. The server ends a chain that grows too long. */
async function depthOf({ id, setup }: QueryContext): Promise<number> {
  if (setup.options.persistSession === false) return 0;
  const [store, { namespace }] = [await sharedStore(setup), setup];
  const runId = (await store.get({ namespace, id }))?.parent;
  const trigger = runId && (await store.get({ namespace, id: runId }))?.summary.trigger;
  return isRecord(trigger) && typeof trigger.depth === "number" ? trigger.depth : 0;
}
