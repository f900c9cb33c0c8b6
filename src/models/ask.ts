import type { Environment } from "../core/environment.js";
import { HttpError, type Post, post } from "../core/http.js";
import { VERSION } from "../core/package.js";
import { proxyFor } from "../core/proxy.js";
import type { Attempt } from "./candidate.js";
import { connectionError } from "./classify-error.js";
import type { ModelChoice } from "./model.js";
import { type ResponseReader, responseReader } from "./read-response.js";
import { withoutFields } from "./refusals.js";
import { requestBodies } from "./request-bodies.js";
import type { Target, Wire, WireReply } from "./wire.js";

/** How requests travel, whichever API they are for. */
export interface Link extends Pick<Post, "fetch" | "idleTimeoutMs" | "progressTimeoutMs" | "onSent"> {
  readonly env: Environment;
  readonly headers: ModelChoice["headers"];
  readonly secrets: readonly string[];
}

/** One request to an API that streams server-sent events, less the `omitted` fields. */
export function askOverWire(wire: Wire, target: Target, link: Link, omitted: ReadonlySet<string>): Attempt {
  const { env, secrets, headers: custom = {}, ...settings } = link;
  const url = wire.url(target);
  const proxy = link.fetch ? undefined : proxyFor(url, env);
  const headers = {
    "content-type": "application/json",
    "user-agent": `gatework/${VERSION}`,
    ...wire.headers(target),
    ...Object.fromEntries(Object.entries(custom).map(([name, value]) => [name.toLowerCase(), value])),
  };
  const everyPost = { ...settings, url, proxy, headers };
  const callee = { ...target, secrets, proxyHost: proxy?.host };
  const origin = { apiType: target.apiType, model: target.id };
  const bodyOf = requestBodies(wire, target);

  return async ({ prefix, messages, signal, onDelta }, onLoss) => {
    const whole = bodyOf(prefix, messages);
    const body = omitted.size > 0 ? withoutFields(whole, omitted) : whole;
    // A call that has waited is in the heap's old space, where all that it points to is kept until a full collection.
    // So the reader is made late and dropped early.
    let response: ResponseReader | undefined;
    const opened = (): ResponseReader => {
      response ??= responseReader(callee, wire.reader(onDelta));
      return response;
    };
    try {
      await post({ ...everyPost, body, signal, onResponse: (head) => opened().start(head) });
      return { reply: withTrueStop(opened().finish(), target), origin };
    } catch (error) {
      const used = opened().usageSoFar();
      if (used) onLoss(used);
      throw error instanceof HttpError ? (opened().refusal() ?? connectionError(callee, error)) : error;
    } finally {
      response = undefined;
    }
  };
}

/** Some servers report a normal stop for a reply that used every token that it was allowed. */
function withTrueStop(reply: WireReply, { maxOutputTokens }: Target): WireReply {
  const isAtLimit = maxOutputTokens !== undefined && reply.usage?.output_tokens === maxOutputTokens;
  return isAtLimit && reply.stopReason === "end_turn"
    ? { ...reply, stopReason: "max_tokens", stopDetail: `${reply.stopDetail}, at the output limit` }
    : reply;
}
