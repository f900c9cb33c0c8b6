import { HttpError, type ResponseHead, retryAfterMs } from "../core/http.js";
import { nearest } from "../core/suggest.js";
import { headline } from "../core/text.js";
import { parseJson } from "../core/values.js";
import { ALIASES } from "./catalog.js";
import { ModelError, type ModelErrorKind } from "./model.js";
import { GEMINI_QUOTA, QUOTA } from "./quota.js";
import { asCount, asRecord, asText } from "./vendor-values.js";
import type { Target } from "./wire.js";

/** Who was called, for the wording of errors. */
export interface Callee extends Target {
  /** Hidden in messages, as the key is. */
  readonly secrets?: readonly string[];
  readonly proxyHost?: string;
}

const anyOf = (...wordings: RegExp[]): RegExp => new RegExp(wordings.map(({ source }) => source).join("|"), "i");

const OVERFLOW = anyOf(
  /(prompt|input) (is )?too long|context[_ ](length|window|size|limit)|too many (input )?tokens|request_too_large/,
  /input token count.*exceeds|maximum prompt length|reduce the length of the messages|exceeded model token limit/,
  /max_new_tokens` must be <=|longer than the maximum model length|range of input length/,
);
const THINKING = anyOf(
  /signature.{0,40}thinking|thinking.{0,60}(signature|cannot be modified)|thought.?signature|invalid.{0,20}redacted_thinking/,
  /encrypted.content|'reasoning' (item|was provided without)|item with id 'rs_/,
);
/** The word alone, and not as part of a model's id or a tool's name. */
const IMAGE = /(?<![\w-])(images?|image_(url|parse_error)|input_image|invalid_image\w*|multi-?modal)(?![\w-])/i;

/** The status that an error inside a 200 stands for, by its type or code. */
const STATUS_BY_CODE: readonly (readonly [RegExp, number])[] = [
  [/overloaded|unavailable/, 529],
  [/rate_limit|resource_exhausted|too_many_requests/, 429],
  [/authenticat|permission|invalid_api_key/, 401],
  [/not_found/, 404],
  [/invalid_|context_length|too_large|image_parse/, 400],
];

/** An error response, or an error event inside a 200. Every vendor's shape is read, since gateways mix them. */
export function vendorError(target: Callee, head: ResponseHead, body: string): ModelError {
  const json = parseJson(body);
  const outer = asRecord(Array.isArray(json) ? json[0] : json);
  const inner = typeof outer.error === "object" ? asRecord(outer.error) : outer;
  const codes = [asRecord(inner.details).error_code, inner.code, inner.type, inner.status]
    .map(asText)
    .join(" ")
    .toLowerCase();
  const own = asText(inner.message) || asText(outer.error) || asText(outer.detail) || withoutMarkup(body);
  // OpenRouter says only "Provider returned error", and puts what was returned here.
  const said = `${own} ${asText(asRecord(inner.metadata).raw)}`.trim();
  const inStream = head.status < 300;
  const status = inStream ? impliedStatus(inner.code, codes) : head.status;
  const kind = kindOf(status, `${codes} ${said}`, body);
  const what = inStream ? `reported an error in its HTTP ${head.status} response` : `answered HTTP ${status}`;
  return new ModelError(kind, explain(target, kind, what, said), {
    status: head.status,
    retryAfterMs: retryAfterMs(head.headers) ?? retryDelayMs(body),
  });
}

export function connectionError(target: Callee, cause: HttpError): ModelError {
  const kind = cause.kind === "stalled" ? "stalled" : "network";
  const what = { unreachable: "could not be reached", broken: "broke the connection", stalled: "stalled" }[cause.kind];
  const via = target.proxyHost ? ` through the proxy ${target.proxyHost}` : "";
  // A caller's fetch can quote the request in what it throws.
  const isSafe = withoutSecrets(cause.message, target) === cause.message;
  return new ModelError(kind, explain(target, kind, what + via, cause.message), {
    cause: isSafe ? cause : new HttpError(cause.kind, withoutSecrets(cause.message, target)),
  });
}

/** A 200 that is not a whole reply. */
export function brokenReply(target: Callee, what: string, body = ""): ModelError {
  return new ModelError("network", explain(target, "network", what, withoutMarkup(body)));
}

/** Not worth a retry: the server would answer the same way, and might charge for it again. */
export function notStreamed(target: Callee, body: string): ModelError {
  return new ModelError("not_found", explain(target, "not_found", "answered with JSON, not an event stream", body));
}

function impliedStatus(code: unknown, codes: string): number {
  const stated = asCount(code) ?? Number(asText(code));
  if (stated >= 400 && stated < 600) return stated;
  return STATUS_BY_CODE.find(([pattern]) => pattern.test(codes))?.[1] ?? 500;
}

/** Gemini asks for its wait in the body. */
function retryDelayMs(body: string): number | undefined {
  const seconds = /retryDelay\W+(\d+(\.\d+)?)s/.exec(body)?.[1];
  return seconds === undefined ? undefined : Math.ceil(Number(seconds) * 1000);
}

function isQuota(words: string, body: string): boolean {
  if (QUOTA.test(words)) return true;
  const isGoogle = /RESOURCE_EXHAUSTED|googleapis\.com|google\.dev/.test(body);
  return isGoogle ? GEMINI_QUOTA.test(body) : /exceeded your current quota/i.test(words);
}

function kindOf(status: number, words: string, body: string): ModelErrorKind {
  const isBadRequest = [400, 413, 415, 422].includes(status);
  if (status === 402 || isQuota(words, body)) return "quota";
  if (status === 429) return "rate_limit";
  if (status === 401 || status === 403 || /API key (not valid|expired)/.test(words)) return "authentication";
  if (OVERFLOW.test(words)) return "context_overflow";
  if (isBadRequest && THINKING.test(words)) return "thinking_rejected";
  if ((isBadRequest && IMAGE.test(words)) || /image input/i.test(words)) return "image_rejected";
  if (status === 413) return "context_overflow";
  if (status === 503 || status === 529) return "overloaded";
  if (status === 407) return "network";
  if (status === 404 || status === 405 || status === 501 || status < 400) return "not_found";
  return status === 408 || status >= 500 ? "server" : "invalid_request";
}

function explain(target: Callee, kind: ModelErrorKind, what: string, said: string): string {
  // Servers quote the key that they refuse. It goes before the text is cut, so that no part of it is left.
  const quoted = headline(withoutSecrets(said, target).replace(/[\s\p{Cc}]+/gu, " "), 500);
  const detail = quoted && `: ${quoted.replace(/\.$/, "")}`;
  return `${target.baseURL.host} ${what}${detail}. ${nextStep(target, kind, said)}`;
}

function withoutSecrets(text: string, { credential, secrets = [] }: Callee): string {
  // A placeholder such as "x" is no secret, and hiding it would shred the message.
  const hidden = [credential?.secret ?? "", ...secrets].filter((secret) => secret.length >= 6);
  return hidden
    .flatMap((secret) => [secret, secret.replaceAll("/", "\\/"), JSON.stringify(secret).slice(1, -1)])
    .sort((a, b) => b.length - a.length)
    .reduce((rest, secret) => rest.replaceAll(secret, "[key]"), text);
}

function withoutMarkup(body: string): string {
  return body.trimStart().startsWith("<") ? body.replace(/<(style|script)\b.*?<\/\1>|<[^<>]*>/gis, " ") : body;
}

function nextStep({ id, apiType, credential, proxyHost }: Callee, kind: ModelErrorKind, said: string): string {
  switch (kind) {
    case "authentication":
      return credential
        ? `Check the key in ${credential.source}, and that it may use ${id}.`
        : "No key was sent. Give one with --api-key or the apiKey option.";
    case "quota":
      return "The quota is spent. Add credit or raise the account's limit, use another key, or set fallbackModels.";
    case "rate_limit":
      return "Try again later, or run fewer agents at once.";
    case "overloaded":
    case "server":
      return "Try again later, or choose another model.";
    case "network":
      if (proxyHost) return "Check the proxy, its login and NO_PROXY.";
      return said.includes("ECONNREFUSED")
        ? "Nothing listens there. Start the model's server, or check the base URL."
        : "Check the network and the base URL.";
    case "stalled":
      return "If the model is only slow, raise streamIdleTimeoutMs or streamProgressTimeoutMs.";
    case "context_overflow":
      return "Split the task, or choose a model with a larger context window.";
    case "thinking_rejected":
      return "Ask again without the earlier thinking, or start a new session.";
    case "image_rejected":
      return "Leave the image out, or choose a model that takes images.";
    case "not_found": {
      const meant = nearest(id, ALIASES.keys());
      return `Check the model id (${id}), the base URL and the API type (${apiType}).${meant ? ` Did you mean --model ${meant}?` : ""}`;
    }
    case "invalid_request":
      return `Check that ${id} is served on ${apiType} and can use tools.`;
  }
}
