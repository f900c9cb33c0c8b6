import { GateworkError } from "../core/errors.js";
import type { ApiType, AssistantMessage, Message, ToolSpec } from "../core/messages.js";
import type { Spend } from "../core/spend.js";

/** A language model of the AI SDK. Typed loosely, so that nobody needs that package's types. */
export interface LanguageModelObject {
  readonly specificationVersion: string;
  readonly provider: string;
  readonly modelId: string;
  doStream(options: never): PromiseLike<unknown>;
}

export type ThinkingConfig =
  { readonly type: "adaptive" | "disabled" } | { readonly type: "enabled"; readonly budgetTokens?: number };

export const EFFORTS = ["low", "medium", "high", "xhigh", "max"] as const;
export type Effort = (typeof EFFORTS)[number];

export type Capability = "tools" | "images" | "thinking";

/** Corrects or adds to what the catalog knows of a model. */
export interface CatalogEntry {
  aliases?: readonly string[];
  tier?: "budget" | "standard" | "premium";
  contextWindow?: number;
  maxOutputTokens?: number;
  capabilities?: Readonly<Partial<Record<Capability, boolean>>>;
  /** Dollars per million tokens. The cache prices default to the input price. */
  price?: { input: number; output: number; cacheRead?: number; cacheWrite?: number };
}

/** Which model, and how to reach it. The first five fall back to their `GATEWORK_*` variables. */
export interface ModelChoice {
  /** An id, an alias such as `sonnet`, `provider/id`, or a language model of the AI SDK. */
  model?: string | LanguageModelObject;
  /** Inferred from the model when absent. */
  apiType?: ApiType;
  apiKey?: string;
  /** Sent as a bearer token, in place of an API key. */
  authToken?: string;
  /** With or without `/v1`. */
  baseURL?: string;
  /** Added to each request. */
  headers?: Readonly<Record<string, string>>;
}

export interface ModelOptions extends ModelChoice {
  /** Tried in order when a model's quota is spent or it stays unavailable. */
  fallbackModels?: readonly (string | ModelChoice)[];
  /** Default: adaptive, on models that have it. */
  thinking?: ThinkingConfig;
  /** Default: high, on models that take one. */
  effort?: Effort;
  /** From 0 to 2, for the first model only. Refused where a model is known not to take it. Default: the server's. */
  temperature?: number;
  /** The most output in one turn. Default: from the catalog. */
  maxOutputTokens?: number;
  /** In tokens. Default: from the catalog. */
  contextWindow?: number;
  /** By model id. */
  catalog?: Readonly<Record<string, CatalogEntry>>;
  /** Sends the requests, in place of our own connections and the proxy variables. */
  fetch?: typeof fetch;
  /** How often a call that fails in a way that may pass is made again. Default: 6, or 2 after a stall. */
  maxRetries?: number;
  /** How long a response may be silent before it is given up and retried. Default: 5 minutes. */
  streamIdleTimeoutMs?: number;
  /** How long a response may send nothing but keep-alives. Default: four times `streamIdleTimeoutMs`. */
  streamProgressTimeoutMs?: number;
}

/** The part of every request that is frozen for a session. Adapters key their caches on this object's identity. */
export interface Prefix {
  /** Stable for the session; steers the provider's prompt cache. */
  readonly cacheKey: string;
  readonly system: string;
  readonly tools: readonly ToolSpec[];
}

export type Delta =
  | { readonly type: "text"; readonly text: string }
  | { readonly type: "thinking"; readonly text: string }
  | { readonly type: "tool_use"; readonly name: string; readonly input: string };

export interface Retry {
  /** The attempt that failed, from 1. Whatever deltas it produced are withdrawn. */
  readonly attempt: number;
  readonly waitMs: number;
  readonly error: ModelError;
}

export interface ModelRequest {
  readonly prefix: Prefix;
  /** Usually the previous request's messages, by identity, and a few more. Any other list is correct too, only slower. */
  readonly messages: readonly Message[];
  readonly signal: AbortSignal;
  readonly onDelta?: (delta: Delta) => void;
  readonly onRetry?: (retry: Retry) => void;
  /** If the call ends with no reply, this is first told what each attempt had used, as far as the server said. */
  readonly onLoss?: (model: string, spend: Spend) => void;
}

export type StopReason = "end_turn" | "tool_use" | "max_tokens" | "refusal" | "other";

export interface Reply {
  readonly message: AssistantMessage;
  readonly stopReason: StopReason;
  /** The vendor's own word for why it stopped, with its explanation if it gave one. */
  readonly stopDetail: string;
  /** The id of the model that answered, which may be a fallback. */
  readonly model: string;
  readonly spend: Spend;
  /** Set when the server reported no usage, so that `spend` is our estimate. */
  readonly isEstimated?: boolean;
}

export interface Model {
  /** The id that is sent. */
  readonly id: string;
  readonly apiType: ApiType | "ai-sdk";
  /** Every key and secret header value that it may send, for redaction. */
  readonly secrets: readonly string[];
  /** Throws `ConfigurationError` if it, or a fallback, is known to lack a capability. An unknown model passes. */
  require(capability: Capability): void;
  /** Loads what it needs to be asked, and throws `ConfigurationError` if that is missing. It sends nothing. */
  prepare(): Promise<void>;
  /** The ids, its own or its fallbacks', whose replies will come without a cost. */
  unpriced(): Promise<string[]>;
  /** In tokens, of the model that will be asked next; `undefined` when it is not known. May load the price table. */
  contextWindow(): Promise<number | undefined>;
  /**
   * One whole reply, with passing faults retried inside. Throws `ModelError` when it gives up, and the signal's
   * reason, promptly, on abort. A stream that ends early is a fault, never a short reply.
   */
  ask(request: ModelRequest): Promise<Reply>;
  /** For a model that is tied to one conversation: the one that answers the subagent of a call. */
  forSubagent?(toolUseId: string): Model;
}

export type ModelErrorKind =
  | "authentication"
  | "rate_limit"
  | "quota"
  | "overloaded"
  | "server"
  | "network"
  | "stalled"
  | "context_overflow"
  /** The provider refused the signed thinking in the history. */
  | "thinking_rejected"
  /** The provider refused an image in the history. */
  | "image_rejected"
  | "not_found"
  | "invalid_request";

export interface ModelErrorDetails extends ErrorOptions {
  readonly status?: number;
  readonly retryAfterMs?: number;
}

/** A model call that failed, in the same terms for every vendor. */
export class ModelError extends GateworkError {
  override readonly name: string = "ModelError";
  readonly kind: ModelErrorKind;
  readonly status: number | undefined;
  /** How long the provider asked us to wait. */
  readonly retryAfterMs: number | undefined;

  constructor(kind: ModelErrorKind, message: string, details: ModelErrorDetails = {}) {
    super("MODEL_ERROR", message, details);
    this.kind = kind;
    this.status = details.status;
    this.retryAfterMs = details.retryAfterMs;
  }
}
