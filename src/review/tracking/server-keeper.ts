import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type * as z from "zod";
import { NetworkError, SdkApiError, ServiceUnavailableError } from "../../core/api-errors.js";
import {
  callServer,
  MAX_REQUEST_BYTES,
  type ServerAccess,
  type ServerCall,
  ServerRefusal,
} from "../../core/server-call.js";
import { count } from "../../core/text.js";
import { SubmissionError } from "../errors.js";
import { checkoutOf } from "./coverage.js";
import type { Delivery, Keeper } from "./keeper.js";
import type { Report } from "./read-result.js";
import type {
  Comparison,
  DismissOptions,
  FindingFilter,
  FindingPage,
  HistoryEntry,
  HistoryOptions,
  Submission,
  TrackedFinding,
  TrackedRun,
} from "./types.js";
import { ANSWERS } from "./wire.js";

/** Before each further try. They bridge a dropped connection, and leave a server that is down to be reported soon. */
const PAUSES_MS = [250, 1000];

/** The findings that a server keeps. It also throws the errors of `callServer`. */
export class ServerKeeper implements Keeper {
  private readonly server: ServerAccess;
  private readonly dashboard: string;

  constructor(server: ServerAccess, dashboardUrl: string = server.url) {
    this.server = server;
    this.dashboard = dashboardUrl.replace(/\/+$/, "");
  }

  async submit({ project, workflowType, report, idempotencyKey: given }: Delivery): Promise<Submission> {
    // Without a key or a run's id, a second try would count as a second review.
    const idempotencyKey = given ?? (report.runId ? undefined : randomUUID());
    const rest = { project, workflowType, idempotencyKey };
    const submission = await this.send<Submission>("/api/reviews", ANSWERS.submission, report, rest);
    return { ...submission, dashboardUrl: `${this.dashboard}/findings?project=${encodeURIComponent(project)}` };
  }

  compare(project: string, report: Report): Promise<Comparison> {
    return this.send("/api/reviews/preview", ANSWERS.comparison, report, { project });
  }

  history(project: string, options: HistoryOptions): Promise<HistoryEntry[]> {
    return this.ask({ path: "/api/reviews", query: { project, ...options } }, ANSWERS.history);
  }

  getRun(id: string): Promise<TrackedRun> {
    return this.ask({ path: `/api/reviews/${encodeURIComponent(id)}` }, ANSWERS.run);
  }

  async findings(project: string, filter: FindingFilter): Promise<TrackedFinding[]> {
    const page = await this.ask<FindingPage>({ path: "/api/findings", query: { project, ...filter } }, ANSWERS.page);
    return [...page.findings];
  }

  dismiss(project: string, id: string, options: DismissOptions): Promise<TrackedFinding> {
    const path = `/api/findings/${encodeURIComponent(id)}/dismiss`;
    return this.ask({ path, body: { project, ...options } }, ANSWERS.finding);
  }

  reopen(project: string, id: string): Promise<TrackedFinding> {
    // Tried once: after a first try that got through, a second would be refused.
    return this.ask({ path: `/api/findings/${encodeURIComponent(id)}/reopen`, body: { project } }, ANSWERS.finding, []);
  }

  private async send<Answer>(
    path: string,
    schema: z.ZodType,
    report: Report,
    rest: { readonly project: string },
  ): Promise<Answer> {
    const reviewers = report.reviewers.map(({ name, completeness, extractionConfidence, fault, scope }) => {
      const { folder: _, ...place } = scope;
      return { name, completeness, extractionConfidence, fault: Boolean(fault), scope: place };
    });
    const body = { ...rest, report: { ...report, reviewers, gone: await this.goneFrom(rest.project, report) } };
    const bytes = Buffer.byteLength(JSON.stringify(body));
    if (bytes > MAX_REQUEST_BYTES)
      throw new SubmissionError(
        "VALIDATION_ERROR",
        `A review with ${count(report.sightings.length, "finding")} comes to ${Math.ceil(bytes / 1024)} KB, and a server takes 1 MB at most. Review a smaller folder or change at a time.`,
      );
    return this.ask({ path, body }, schema);
  }

  /** A finding follows its code to another file only if its own is gone, which the server has no checkout to tell. */
  private async goneFrom(project: string, { reviewers, sightings }: Report): Promise<string[] | undefined> {
    const checkout = sightings.length > 0 ? checkoutOf(reviewers) : undefined;
    if (!checkout) return undefined;
    const paths = await this.ask<string[]>({ path: "/api/findings/paths", query: { project } }, ANSWERS.paths);
    return paths.filter(checkout.lacks);
  }

  private async ask<Answer>(call: ServerCall, schema: z.ZodType, pausesMs = PAUSES_MS): Promise<Answer> {
    let answer: unknown;
    try {
      answer = await callServer(this.server, call);
    } catch (error) {
      const [pauseMs, ...later] = pausesMs;
      const mayPass = error instanceof NetworkError || error instanceof ServiceUnavailableError;
      if (!mayPass || pauseMs === undefined) throw asLocal(error);
      await sleep(pauseMs);
      return this.ask(call, schema, later);
    }
    const [issue] = schema.safeParse(answer).error?.issues ?? [];
    if (!issue) return answer as Answer;
    throw new SdkApiError(
      `The answer of ${this.server.url} cannot be read (${issue.path.join(".") || "the top"}: ${issue.message}). Check that it is a Gatework server, of this version.`,
    );
  }
}

/** A wrong id is the same error wherever the findings are kept. */
function asLocal(error: unknown): unknown {
  const refusal = error instanceof SdkApiError ? error.cause : undefined;
  if (!(refusal instanceof ServerRefusal) || refusal.field !== "id") return error;
  return new SubmissionError(refusal.code === "NOT_FOUND" ? "NOT_FOUND" : "CONFLICT", refusal.message);
}
