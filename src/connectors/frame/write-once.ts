import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../core/errors.js";
import { hashOf } from "../../core/hash.js";
import type { Delivered, Http, HttpRequest, WriteAction, WriteContext } from "./connector.js";
import { ConnectorError, UndoneError } from "./fault.js";
import { backOffMs } from "./http.js";
import { isRepeatable } from "./request.js";

const MAX_TRIES = 3;

/** What the journal knows of one write. `tried` means that it may have got through. */
export type WriteRecord =
  | { readonly state: "tried" | "refused"; readonly since: number }
  | { readonly state: "done"; readonly delivered: Delivered };

export interface Ledger {
  read(): Promise<WriteRecord | undefined>;
  write(record: WriteRecord): Promise<void>;
}

/** The two forms of the key that names a write. */
export function keysOf(identity: string): Pick<WriteContext, "key" | "uuid"> {
  const key = hashOf(identity).slice(0, 32);
  return { key, uuid: key.replace(/^(.{8})(.{4}).(.{3}).(.{3})/, "$1-$2-4$3-8$4-") };
}

/** A write may have arrived, and nothing can tell. Its step is not tried again. */
export class OutcomeUnknownError extends ConnectorError {}

export interface Write {
  readonly title: string;
  readonly action: WriteAction;
  readonly input: never;
  readonly context: Omit<WriteContext, "since">;
  /** The author would rather have it twice than not at all. */
  readonly mayResend: boolean;
}

/** Makes a write happen once, however often this is called with one ledger and wherever the process died. */
export async function writeOnce(
  { title, action, input, context: given, mayResend }: Write,
  ledger: Ledger,
): Promise<Delivered> {
  const earlier = await ledger.read();
  if (earlier?.state === "done") return earlier.delivered;
  const since = earlier?.since ?? Date.now();
  const context = { ...given, since };
  const isIdempotent = typeof action.isIdempotent === "function" ? action.isIdempotent(input) : action.isIdempotent;
  const done = async (delivered: Delivered): Promise<Delivered> => {
    await ledger.write({ state: "done", delivered });
    return delivered;
  };

  let doubt = earlier?.state === "tried" ? "An earlier try has no recorded answer." : undefined;
  // Where each try may make a copy, the step's own retries must not multiply them.
  const Unsettled = action.find || isIdempotent ? ConnectorError : OutcomeUnknownError;
  for (let tries = 1; ; tries++) {
    if (doubt !== undefined && action.find) {
      const found = await action.find(input, context);
      if (found) return done(found);
    } else if (doubt !== undefined && !isIdempotent && !mayResend) {
      throw new OutcomeUnknownError(
        `${title}: outcome unknown. ${doubt} It cannot be looked up, so it is not sent again. Check whether it arrived; "resend: true" sends it regardless.`,
        { mayHaveHappened: true },
      );
    }
    if (tries > MAX_TRIES) throw new Unsettled(`${doubt} Gave up after ${MAX_TRIES} tries.`, { mayHaveHappened: true });

    await ledger.write({ state: "tried", since });
    let delivered: Delivered;
    const { http, isHalfDone } = watched(context.http);
    try {
      delivered = await action.write(input, { ...context, http });
    } catch (error) {
      context.signal.throwIfAborted();
      // Only a fault that says so is known to have changed nothing.
      if (!(error instanceof ConnectorError)) throw error;
      if (!error.mayHaveHappened) {
        if (doubt === undefined && (error instanceof UndoneError || !isHalfDone()))
          await ledger.write({ state: "refused", since });
        throw doubt === undefined ? error : new Unsettled(error.message, error);
      }
      doubt = messageOf(error);
      if (action.find || isIdempotent || mayResend)
        await sleep(backOffMs(tries), undefined, { signal: context.signal });
      continue;
    }
    return done(delivered);
  }
}

/** A write can be several requests, and the refusal of a later one does not undo an earlier one. */
function watched(http: Http): { http: Http; isHalfDone(): boolean } {
  let hasActed = false;
  let isHalfDone = false;
  const watch = async <Result>(request: HttpRequest, sending: Promise<Result>): Promise<Result> => {
    isHalfDone = hasActed;
    const result = await sending;
    hasActed ||= !isRepeatable(request);
    return result;
  };
  return {
    isHalfDone: () => isHalfDone,
    http: {
      send: (request) => watch(request, http.send(request)),
      json: (request) => watch(request, http.json(request)),
      open: (request) => watch(request, http.open(request)),
      pages: (first, read, limit) => watch(first, http.pages(first, read, limit)),
    },
  };
}
