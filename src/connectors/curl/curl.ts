import { isRecord, parseJson } from "../../core/values.js";
import type { Connector, ConnectorContext, Field, HttpRequest, ReadAction, WriteAction } from "../frame/connector.js";
import { ConnectorError } from "../frame/fault.js";
import { isHttpUrl } from "../frame/http-url.js";
import { download } from "./download.js";
import { credentialsIn, isForm } from "./headers.js";

interface Input {
  readonly url: string;
  readonly method?: string;
  readonly headers?: Readonly<Record<string, string | number | boolean>>;
  readonly body?: unknown;
}

const TITLE = "curl";

const REQUEST: Readonly<Record<string, Field>> = {
  url: {
    type: "string",
    required: true,
    description:
      "An `https://` or `http://` address. An expression in its path or in a query parameter's value is percent-encoded, but for slashes in the path. One that the address starts with is taken as it is.",
  },
  headers: {
    type: "object",
    additionalProperties: { type: ["string", "number", "boolean"] },
    description: "By name. They do not follow a redirect to another origin.",
  },
  body: {
    type: ["string", "object", "array"],
    description:
      "A mapping or a list is sent as JSON, and the values in it stay values. So they do in text that is written as JSON. With the `Content-Type` of a form, both are sent as one. Other text is sent as it is.",
  },
};

const get: ReadAction<unknown, Input & { readonly max_bytes: number }> = {
  description:
    "Fetches a URL and saves the body as it came. The next agent gets text of up to 1 MB, with HTML as Markdown. Tried again up to three times after a 429 or a server error.",
  input: {
    ...REQUEST,
    method: {
      type: "string",
      enum: ["GET", "HEAD", "POST", "get", "head", "post"],
      description: "Default: `GET`, or `POST` with a body. It must change nothing, since a dry run sends it too.",
    },
    max_bytes: { type: "integer", minimum: 1, default: 2 ** 30, description: "A larger body fails the step." },
  },
  outputs: ["url", "status", "content_type", "json"],
  async read(input, context) {
    const { url, request } = requestOf(input, context);
    const response = await naming(url, context.http.open({ ...request, isRepeatable: true }));
    const { json = null, ...saved } = await download(response, url.host, input.max_bytes);
    const fields = {
      url: url.href,
      status: response.status,
      content_type: response.headers["content-type"] ?? "",
      json,
    };
    return { ...saved, fields };
  },
};

const send: WriteAction<unknown, Input & { readonly idempotency_header?: string }> = {
  description:
    "Sends a request that changes something. Tried again after a 429. After a server error or a lost answer its outcome is unknown, unless it is a `PUT` or has an `idempotency_header`, which are sent again. Its `url` field has the origin alone, since a path can be a secret.",
  input: {
    ...REQUEST,
    method: { type: "string", pattern: "^[A-Za-z]+$", default: "POST", description: "Such as `PUT` or `DELETE`." },
    idempotency_header: {
      type: "string",
      minLength: 1,
      description:
        "The header by which this server knows a repeat, such as `Idempotency-Key`. It gets the write's key.",
    },
  },
  content: "body",
  outputs: ["url", "status", "json"],
  // A second DELETE would meet a 404, and fail a step whose work is done.
  isIdempotent: ({ method, idempotency_header }) => method?.toUpperCase() === "PUT" || idempotency_header !== undefined,
  async write(input, context) {
    const { url, request } = requestOf(input, context);
    const key = input.idempotency_header === undefined ? {} : { [input.idempotency_header]: context.uuid };
    const headers = { ...request.headers, ...key };
    const { status, text, json } = await naming(url, context.http.send({ ...request, headers, isRepeatable: false }));
    return {
      // A webhook's path is its credential.
      fields: { url: url.origin, status, json: text.length > 1 << 20 ? null : (json ?? null) },
      text: `Sent a ${input.method?.toUpperCase()} to ${url.host}, which answered HTTP ${status}.`,
    };
  },
};

/** `url` is for showing, and has no login in it. */
function requestOf(input: Input, { hide }: ConnectorContext<unknown>): { url: URL; request: HttpRequest } {
  const address = input.url.trim();
  if (!isHttpUrl(address))
    throw new ConnectorError('The "url" for curl must be a URL that starts with https:// or http://.');
  const url = new URL(address);
  if (url.password) hide(url.password);
  Object.assign(url, { username: "", password: "" });

  const given = Object.entries(input.headers ?? {}).map(([name, value]) => [name.toLowerCase(), `${value}`] as const);
  for (const secret of credentialsIn(input.headers)) hide(secret);
  const headers: Record<string, string> = { accept: "*/*", ...Object.fromEntries(given) };
  const request = { path: address, method: input.method, headers };
  const { body } = input;
  if (isRecord(body) && isForm(headers)) return { url, request: { ...request, body: formOf(body) } };
  if (typeof body !== "string") return { url, request: { ...request, json: body } };
  headers["content-type"] ??= typeOf(body);
  return { url, request: { ...request, body } };
}

/** A list repeats its name. */
function formOf(fields: Readonly<Record<string, unknown>>): string {
  const form = new URLSearchParams();
  for (const [name, given] of Object.entries(fields))
    for (const value of [given ?? []].flat())
      form.append(name, typeof value === "string" ? value : JSON.stringify(value));
  return String(form);
}

function typeOf(body: string): string {
  const json = parseJson(body);
  if (isRecord(json) || Array.isArray(json)) return "application/json";
  if (!/^[\s[]*\{\s*"/.test(body)) return "text/plain; charset=utf-8";
  throw new ConnectorError(
    'The "body" for curl starts like JSON and is not, as when a value in it has a quote. Write it as a mapping, or give a Content-Type header.',
  );
}

/** The service is whichever host the step names. Its error may quote the path, which can be a secret. */
function naming<Result>({ host, pathname }: URL, sending: Promise<Result>): Promise<Result> {
  return sending.catch((error: unknown) => {
    if (!(error instanceof ConnectorError)) throw error;
    const message = pathname.length > 8 ? error.message.replaceAll(pathname, "/…") : error.message;
    throw new ConnectorError(message.replace(TITLE, host), error);
  });
}

export default {
  title: TITLE,
  description: "Any HTTP request. It has no settings, and does not need the `curl` program.",
  testedAgainst: "HTTP servers on loopback.",
  settings: {},
  actions: { get, send },
  defaults: { source: "get", target: "send" },
} satisfies Connector;
