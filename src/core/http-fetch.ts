import { type Arrival, describe, HttpError, MAX_RESPONSE_LENGTH, type Post, watch } from "./http-call.js";

/** `post` through a caller's `fetch`. The clocks and the signal hold even if that function ignores its signal. */
export async function postWithFetch(call: Post, send: typeof fetch): Promise<void> {
  const { signal } = call;
  signal.throwIfAborted();
  const stop = new AbortController();
  const stopped = new Promise<never>((_, reject) => {
    stop.signal.addEventListener("abort", () => reject(stop.signal.reason));
  });
  const abort = (): void => stop.abort(signal.reason);
  signal.addEventListener("abort", abort);
  const watchdog = watch(
    call,
    () => false,
    (error) => stop.abort(error),
  );
  try {
    await Promise.race([stopped, exchange(call, send, stop.signal, watchdog.note)]);
  } finally {
    watchdog.stop();
    signal.removeEventListener("abort", abort);
    stop.abort();
  }
}

async function exchange(
  call: Post,
  send: typeof fetch,
  signal: AbortSignal,
  note: (arrival: Arrival) => void,
): Promise<void> {
  const failAs =
    (kind: HttpError["kind"]) =>
    (cause: unknown): never => {
      throw new HttpError(kind, describe(cause), { cause });
    };
  // Text, because wrappers that sign, log or rewrite a request expect what the vendors' SDKs give them.
  const body = Buffer.concat(call.body).toString();
  const init = { method: "POST", headers: { ...call.headers }, body, signal, redirect: "manual" } as const;
  const sent = (async (): Promise<Response> => send(call.url.href, init))();
  call.onSent?.();
  const response = await sent.catch(failAs("unreachable"));
  const reader = response.body?.getReader();
  const cancel = (): void => void reader?.cancel().catch(() => undefined);
  if (signal.aborted) return cancel();
  signal.addEventListener("abort", cancel);
  note("noise");

  const read = call.onResponse({ status: response.status, headers: Object.fromEntries(response.headers) });
  const decoder = new TextDecoder();
  let received = 0;
  while (reader) {
    const { done, value } = await reader.read().catch(failAs("broken"));
    if (done || signal.aborted) return;
    received += value.length;
    if (received > MAX_RESPONSE_LENGTH)
      throw new HttpError("broken", `the response is over ${MAX_RESPONSE_LENGTH >> 20} MiB, and does not end`);
    const arrival = read(decoder.decode(value, { stream: true }));
    if (arrival === "done") return;
    note(arrival);
  }
}
