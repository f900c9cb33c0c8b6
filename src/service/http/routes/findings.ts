import * as z from "zod";
import { SubmissionError } from "../../../review/errors.js";
import { SEVERITIES } from "../../../review/result.js";
import { StoreKeeper } from "../../../review/tracking/store-keeper.js";
import { FINDING_STATES, type FindingPage, MAX_NAME_LENGTH } from "../../../review/tracking/types.js";
import { ANSWERS, reportSchema } from "../../../review/tracking/wire.js";
import { Refusal } from "../../errors.js";
import { type Route, route } from "../route.js";
import { text } from "../schemas.js";

const name = text.max(MAX_NAME_LENGTH);

/** The field tells a wrong id from a wrong address, which is a 404 too. */
function refuseId(error: unknown): never {
  if (!(error instanceof SubmissionError)) throw error;
  throw new Refusal(error.code === "NOT_FOUND" ? "NOT_FOUND" : "CONFLICT", error.message, "id");
}

// A project is named in the query or the body: its name has slashes, which proxies rewrite in a path.
export const findingRoutes: readonly Route[] = [
  route({
    method: "GET",
    path: "/api/projects",
    operationId: "listProjects",
    summary: "List the projects that have been reviewed, latest first",
    answers: z.array(z.looseObject({ name: z.string() })),
    handle: (_, { runs }) => new StoreKeeper(runs).projects(),
  }),
  route({
    method: "GET",
    path: "/api/findings",
    operationId: "listFindings",
    summary: "List a project's findings, worst first",
    query: z.strictObject({
      project: name,
      state: z.enum(["open", ...FINDING_STATES]).optional(),
      agent: text.optional(),
      severity: z.enum(SEVERITIES).optional(),
      limit: z.coerce.number().int().min(1).optional().describe("Default: all of them."),
      offset: z.coerce.number().int().min(0).default(0),
    }),
    answers: ANSWERS.page,
    async handle({ query: { project, severity, limit, offset, ...filter } }, { runs }): Promise<FindingPage> {
      const all = await new StoreKeeper(runs).findings(project, filter);
      const found = all.filter((finding) => !severity || finding.severity === severity);
      return { total: found.length, findings: found.slice(offset, limit && offset + limit) };
    },
  }),
  route({
    method: "GET",
    path: "/api/findings/paths",
    operationId: "listFindingPaths",
    summary: "List the files that a project's findings are in, for a submitter to say which are gone",
    query: z.strictObject({ project: name }),
    answers: ANSWERS.paths,
    handle: ({ query }, { runs }) => new StoreKeeper(runs).paths(query.project),
  }),
  route({
    method: "POST",
    path: "/api/findings/:id/dismiss",
    operationId: "dismissFinding",
    summary: "Say that a finding needs no fix",
    body: z.strictObject({ project: name, reason: text, by: text.optional() }),
    answers: ANSWERS.finding,
    handle: ({ params, body: { project, ...why } }, { runs }) =>
      new StoreKeeper(runs).dismiss(project, params.id ?? "", why).catch(refuseId),
  }),
  route({
    method: "POST",
    path: "/api/findings/:id/reopen",
    operationId: "reopenFinding",
    summary: "Take back a dismissal",
    body: z.strictObject({ project: name }),
    answers: ANSWERS.finding,
    handle: ({ params, body }, { runs }) => new StoreKeeper(runs).reopen(body.project, params.id ?? "").catch(refuseId),
  }),
  route({
    method: "GET",
    path: "/api/reviews",
    operationId: "listReviews",
    summary: "List a project's reviews with their scores, newest first",
    query: z.strictObject({
      project: name,
      limit: z.coerce.number().int().min(1).default(50),
      workflowType: text.optional(),
    }),
    answers: ANSWERS.history,
    handle: ({ query: { project, ...options } }, { runs }) => new StoreKeeper(runs).history(project, options),
  }),
  route({
    method: "POST",
    path: "/api/reviews",
    operationId: "submitReview",
    summary: "Compare a review with its project's findings, and record it. A repeat gets the first answer again",
    body: z.strictObject({ project: name, workflowType: name, report: reportSchema, idempotencyKey: text.optional() }),
    answers: ANSWERS.submission,
    handle: ({ body }, { runs }) => new StoreKeeper(runs).submit(body),
  }),
  route({
    method: "POST",
    path: "/api/reviews/preview",
    operationId: "previewReview",
    summary: "Compare a review with its project's findings, and record nothing",
    body: z.strictObject({ project: name, report: reportSchema }),
    answers: ANSWERS.comparison,
    handle: ({ body }, { runs }) => new StoreKeeper(runs).compare(body.project, body.report),
  }),
  route({
    method: "GET",
    path: "/api/reviews/:id",
    operationId: "getReview",
    summary: "Read a review with its findings, by the id of its submission or of its run",
    answers: ANSWERS.run,
    handle: ({ params }, { runs }) => new StoreKeeper(runs).getRun(params.id ?? "").catch(refuseId),
  }),
];
