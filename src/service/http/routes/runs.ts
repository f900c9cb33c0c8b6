import * as z from "zod";
import { QUEUED } from "../../../client/runs/digest.js";
import { findRun, listRuns, type RunReport, readRun } from "../../../client/runs/report.js";
import { ConfigurationError, DefinitionError } from "../../../core/errors.js";
import type { JournalRecord } from "../../../store/store.js";
import { INPUT_TYPES } from "../../../workflow/inputs.js";
import { lineageOf } from "../../../workflow/step-path.js";
import { Refusal } from "../../errors.js";
import type { Service } from "../../service.js";
import { fieldAtFault, offers, requireInputs } from "../../workflows.js";
import { type Call, type Route, route } from "../route.js";
import { runSchema, runStatusSchema, runSummarySchema, text } from "../schemas.js";

/** A workflow whose agent starts it again would otherwise spend for ever, since each run has a budget of its own. */
const MAX_TRIGGER_DEPTH = 5;

/** The run that a path's `:id` names. */
export function runIn({ params }: Pick<Call<unknown, unknown>, "params">, { runs }: Service): Promise<JournalRecord> {
  return findRun(runs, params.id ?? "").catch((error: unknown) => {
    if (!(error instanceof ConfigurationError)) throw error;
    throw new Refusal("NOT_FOUND", `No one run has the id "${params.id}". GET /api/runs lists them.`);
  });
}

const reportIn = async (call: Pick<Call<unknown, unknown>, "params">, service: Service): Promise<RunReport> =>
  readRun(service.runs, (await runIn(call, service)).id);

/** Turns the engine's word on what it cannot do into a refusal that names the field. */
const blame =
  (fieldOf: (error: Error) => string | undefined) =>
  (error: unknown): never => {
    if (!(error instanceof ConfigurationError || error instanceof DefinitionError)) throw error;
    const field = fieldOf(error);
    throw new Refusal(field === undefined ? "CONFLICT" : "BAD_REQUEST", error.message, field);
  };

/** The path of the approval that `step` names, if it can still be decided. */
function approvalAt({ id, status, waiting }: RunReport, step: string | undefined): string {
  const open = waiting.filter(({ reason }) => reason === "approval");
  if (open.length === 0)
    throw new Refusal("CONFLICT", `Run ${id} is not parked at an approval. Its status is ${status}.`);
  const [one, another] = open.filter((each) => step === undefined || [each.step, lineageOf(each.step)].includes(step));
  if (!one || another)
    throw new Refusal("BAD_REQUEST", `step: name one of ${open.map((each) => each.step).join(", ")}.`, "step");
  if (Date.parse(one.expires_at ?? "") <= Date.now())
    throw new Refusal("CONFLICT", `The time to decide ran out at ${one.expires_at}, which counts as a rejection.`);
  return one.step;
}

const decide = (verb: "approve" | "reject", decision: "approved" | "rejected"): Route =>
  route({
    method: "POST",
    path: `/api/runs/:id/${verb}`,
    operationId: `${verb}Run`,
    summary: `Settle the approval that a run waits at as ${decision}, and continue the run`,
    body: z.strictObject({ step: text.optional(), comment: z.string().optional(), by: text.optional() }),
    answers: runSchema,
    async handle(call, service) {
      const run = await reportIn(call, service);
      const approval = { by: "api", ...call.body, step: approvalAt(run, call.body.step), decision };
      return service.supervisor.resume(run.id, { approval }).catch(blame(() => undefined));
    },
  });

export const runRoutes: readonly Route[] = [
  route({
    method: "GET",
    path: "/api/workflows",
    operationId: "listWorkflows",
    summary: "List the workflows that can be started",
    answers: z.array(
      z.object({
        name: z.string(),
        description: z.string(),
        inputs: z.record(
          z.string(),
          z.object({
            type: z.enum(INPUT_TYPES),
            required: z.boolean(),
            default: z.unknown().optional(),
            description: z.string().optional(),
          }),
        ),
        problem: z.string().optional().describe("Why it cannot be read, if so."),
      }),
    ),
    handle: (_, { options }) =>
      offers(options).map(({ name, description, inputs, problem }) => ({ name, description, inputs, problem })),
  }),
  route({
    method: "POST",
    path: "/api/runs",
    operationId: "startRun",
    summary: "Start one of the server's workflows",
    body: z.strictObject({
      workflow: text,
      inputs: z.record(z.string(), z.unknown()).optional(),
      message: text.optional(),
      title: text.optional(),
      depth: z
        .int()
        .min(1)
        .max(MAX_TRIGGER_DEPTH, `runs may start one another ${MAX_TRIGGER_DEPTH} deep at most. Do the work in this one`)
        .optional()
        .describe("For a run that another starts: 1 more than that one's trigger.depth."),
    }),
    answers: runSchema,
    status: 201,
    handle({ body: { depth, ...body } }, { supervisor, options }) {
      const { workflow, inputs = {} } = body;
      requireInputs(workflow, inputs, options);
      return supervisor.start({ ...body, trigger: { kind: "api", ...(depth && { depth }) } }).catch(
        blame((error) => {
          if (error instanceof DefinitionError) return fieldAtFault(workflow, inputs, options);
          return error.message.includes("run.message") ? "message" : "workflow";
        }),
      );
    },
  }),
  route({
    method: "GET",
    path: "/api/runs",
    operationId: "listRuns",
    summary: "List runs, newest first",
    query: z.strictObject({
      limit: z.coerce.number().int().min(1).max(1000).default(50),
      status: runStatusSchema.optional(),
      after: text.optional().describe("The id of the last run of the page before."),
    }),
    answers: z.array(runSummarySchema),
    async handle({ query: { limit, status, after } }, { runs }) {
      if (after !== undefined && (await runs.store.get({ namespace: runs.namespace, id: after }))?.kind !== "run")
        throw new Refusal("BAD_REQUEST", `after: there is no run "${after}". Give the whole id of one.`, "after");
      return listRuns(runs, limit, { status, after });
    },
  }),
  route({
    method: "GET",
    path: "/api/runs/:id",
    operationId: "getRun",
    summary: "Read a run",
    answers: runSchema,
    handle: reportIn,
  }),
  route({
    method: "POST",
    path: "/api/runs/:id/cancel",
    operationId: "cancelRun",
    summary: "Cancel a run, and answer once it has stopped",
    body: z.strictObject({ reason: text.optional().describe("It becomes the run's first error.") }),
    answers: runSchema,
    async handle(call, service) {
      const run = await service.supervisor.cancel((await runIn(call, service)).id, call.body.reason);
      if (run.status === "cancelled") return run;
      throw new Refusal("CONFLICT", `Run ${run.id} was already over: ${run.status}.`);
    },
  }),
  route({
    method: "POST",
    path: "/api/runs/:id/resume",
    operationId: "resumeRun",
    summary: "Continue a run that died, waits, failed or was cancelled",
    body: z.strictObject({ from: text.optional(), keep_definition: z.boolean().optional() }),
    answers: runSchema,
    async handle(call, service) {
      const { from, keep_definition: keepDefinition } = call.body;
      const { id, status } = await runIn(call, service);
      if (status === QUEUED) throw new Refusal("CONFLICT", `Run ${id} is queued, and goes on once there is room.`);
      if (status === "passed" && from === undefined)
        throw new Refusal("CONFLICT", `Run ${id} has passed. To run a step of it again, name the step in "from".`);
      return service.supervisor.resume(id, { from, keepDefinition }).catch(blame(() => from && "from"));
    },
  }),
  decide("approve", "approved"),
  decide("reject", "rejected"),
];
