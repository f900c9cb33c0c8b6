import type { IncomingMessage } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { formatDuration } from "../../core/duration.js";
import { HttpError, retryAfterMs } from "../../core/http.js";
import { describe } from "../../core/http-call.js";
import { decodeText } from "../../core/text.js";
import { parseJson } from "../../core/values.js";
import type { Connector, ConnectorContext, Http, HttpRequest, HttpResponse } from "./connector.js";
import { adviceFor, wordsOf } from "./explain.js";
import { ConnectorError } from "./fault.js";
import { isRepeatable } from "./request.js";
import { headOf, type Route } from "./route.js";
import { credentialNames } from "./settings.js";

const MAX_BODY_BYTES = 16 << 20;
const MAX_RETRIES = 3;
const MAX_PAGES = 200;
const MAX_WAIT_MS = 300_000;

export const backOffMs = (attempt: number): number => 250 * 2 ** attempt * (1 + Math.random() / 4);

/** The one way from a connector to its service. */
export class ServiceHttp implements Http {
  private readonly connector: Connector;
  private readonly context: () => ConnectorContext;
  private readonly route: Route;

  constructor(connector: Connector, context: () => ConnectorContext, route: Route) {
    this.connector = connector;
    this.context = context;
    this.route = route;
  }

  readonly send = (request: HttpRequest): Promise<HttpResponse> =>
    this.persist(request, (arrived) => this.whole(arrived, request));

  readonly open: Http["open"] = (request) => this.persist(request, async (body) => ({ ...headOf(body), body }));

  readonly json = async <Body>(request: HttpRequest): Promise<Body> =>
    this.bodyOf<Body>(await this.send(request), request);

  readonly pages: Http["pages"] = async (first, read, limit) => {
    const items: ReturnType<typeof read>["items"][number][] = [];
    const asked = new Set<string>();
    let next: HttpRequest | undefined = first;
    while (next && items.length < limit && asked.size < MAX_PAGES && !asked.has(JSON.stringify(next))) {
      asked.add(JSON.stringify(next));
      const response: HttpResponse = await this.send(next);
      const page = read(this.bodyOf(response, next), response);
      for (const item of page.items) items.push(item);
      next = page.next;
      if (next && items.length < limit) this.route.checkLink(first, next);
    }
    return { items: items.slice(0, limit), hasMore: items.length > limit || next !== undefined };
  };

  private bodyOf<Body>(response: HttpResponse, request: HttpRequest): Body {
    if (typeof response.json === "object" && response.json !== null) return response.json as Body;
    const what = response.text.trim() ? wordsOf({ ...this.route.masked(response), json: undefined }) : "an empty body";
    throw new ConnectorError(`${this.connector.title} answered HTTP ${response.status} with no JSON, but ${what}.`, {
      status: response.status,
      mayHaveHappened: !isRepeatable(request),
    });
  }

  private async persist<Result>(
    request: HttpRequest,
    take: (arrived: IncomingMessage) => Promise<Result>,
  ): Promise<Result> {
    const { progress } = this.context();
    const { signal = this.context().signal } = request;
    const { title } = this.connector;
    let hasRenewed = false;
    for (let attempt = 0; ; attempt++) {
      let fault: ConnectorError;
      let waitMs: number | undefined;
      try {
        const arrived = await this.route.follow(request);
        const { status } = headOf(arrived);
        if ((status >= 200 && status < 300) || request.accept?.includes(status)) return await take(arrived);
        const response = await this.whole(arrived, request);
        [fault, waitMs] = this.refusal(this.route.masked(response), request, attempt);
        if (status === 401 && !hasRenewed && !request.isAnonymous) {
          hasRenewed = true;
          if (await this.route.hasNewCredentials(request)) waitMs = 0;
        }
      } catch (error) {
        signal.throwIfAborted();
        if (!(error instanceof HttpError)) throw error;
        const wasSent = error.kind !== "unreachable";
        const message = wasSent
          ? `The connection to ${title} broke (${error.message}).`
          : `${title} could not be reached (${error.message}). Check its address.`;
        fault = new ConnectorError(message, { mayHaveHappened: wasSent && !isRepeatable(request) });
        waitMs = fault.mayHaveHappened ? undefined : backOffMs(attempt);
      }
      if (waitMs === undefined || attempt >= MAX_RETRIES) throw fault;
      if (waitMs > MAX_WAIT_MS)
        throw new ConnectorError(
          `${fault.message} It asks for a wait of ${formatDuration(waitMs)}. Resume the run after that.`,
          fault,
        );
      if (waitMs > 0) progress(`${fault.message} Trying again in ${formatDuration(Math.ceil(waitMs))}.`);
      await sleep(waitMs, undefined, { signal });
    }
  }

  /** The error, and how long to wait if it is safe and worth trying again. */
  private refusal(response: HttpResponse, request: HttpRequest, attempt: number): [ConnectorError, number | undefined] {
    const { connector } = this;
    const { status, headers } = response;
    const throttle = connector.throttle?.(response) ?? status === 429;
    const words = (connector.explain?.(response) ?? wordsOf(response)).replace(/\.$/, "");
    const advice = throttle === false ? adviceFor(status, credentialNames(connector)) : "It is limiting requests.";
    const mayHaveHappened = throttle === false && status >= 500 && !isRepeatable(request);
    const message = `${connector.title} answered HTTP ${status}${words && `: ${words}`}. ${advice}`.trim();
    const fault = new ConnectorError(message, { status, mayHaveHappened });
    if (typeof throttle === "number" && !Number.isNaN(throttle)) return [fault, Math.max(0, throttle)];
    const mayPass = throttle !== false || (status >= 500 && status !== 501 && !mayHaveHappened);
    return [fault, mayPass ? (retryAfterMs(headers) ?? backOffMs(attempt)) : undefined];
  }

  private async whole(arrived: IncomingMessage, request: HttpRequest): Promise<HttpResponse> {
    const chunks: Buffer[] = [];
    let size = 0;
    try {
      for await (const chunk of arrived as AsyncIterable<Buffer>) {
        size += chunk.length;
        if (size > MAX_BODY_BYTES) break;
        chunks.push(chunk);
      }
    } catch (error) {
      throw new HttpError("broken", describe(error));
    }
    if (size > MAX_BODY_BYTES)
      throw new ConnectorError(`${this.connector.title} sent over 16 MB in one answer. Ask for less.`, {
        mayHaveHappened: !isRepeatable(request),
      });
    const text = decodeText(Buffer.concat(chunks));
    return { ...headOf(arrived), text, json: parseJson(text) };
  }
}
