import { expect, test } from "vitest";
import { loopback } from "../../test/support/loopback.js";
import { type Arrival, type Post, post, retryAfterMs } from "./http.js";

async function send(url: string, overrides: Partial<Post> = {}, arrival: Arrival = "progress") {
  let text = "";
  await post({
    url: new URL(url),
    headers: {},
    body: [Buffer.from("caf"), Buffer.from("é")],
    signal: new AbortController().signal,
    idleTimeoutMs: 30_000,
    progressTimeoutMs: 30_000,
    onResponse: () => (piece) => {
      text += piece;
      return arrival;
    },
    ...overrides,
  });
  return text;
}

test("requests in a row share one connection", async () => {
  const { url, received } = await loopback((response) => response.end("ok"));
  expect([await send(url, {}, "done"), await send(url)]).toEqual(["ok", "ok"]);
  expect(received.map(({ body }) => body)).toEqual(["café", "café"]);
  expect(received[0]?.request.socket).toBe(received[1]?.request.socket);
});

test("a kept connection that the server has dropped is replaced without an error", async () => {
  const { url } = await loopback((response, index) => (index === 1 ? response.destroy() : response.end(`${index}`)));
  expect([await send(url), await send(url)]).toEqual(["0", "2"]);
});

test("a new connection that is dropped is an error, and is not sent again", async () => {
  const { url, received } = await loopback((response) => response.destroy());
  await expect(send(url)).rejects.toMatchObject({ kind: "broken" });
  expect(received).toHaveLength(1);
});

test("a closed port is unreachable", async () => {
  const { url, close } = await loopback(() => {});
  await close();
  await expect(send(url)).rejects.toMatchObject({
    kind: "unreachable",
    message: expect.stringContaining("ECONNREFUSED"),
  });
});

test("silence ends in a stall", async () => {
  const { url } = await loopback(() => {});
  await expect(send(url, { idleTimeoutMs: 40 })).rejects.toThrow("nothing arrived for 40ms");
});

test("endless keep-alives end in a stall", async () => {
  const { url } = await loopback((response) => {
    const pings = setInterval(() => response.write("."), 5);
    response.on("close", () => clearInterval(pings));
  });
  await expect(send(url, { progressTimeoutMs: 80 }, "noise")).rejects.toThrow("only keep-alives");
});

test("a response that never ends is cut off", async () => {
  const chunk = Buffer.alloc(1 << 20, "x");
  const { url } = await loopback((response) => {
    const pour = () => response.write(chunk, (error) => error || pour());
    pour();
  });
  await expect(send(url, { onResponse: () => () => "progress" })).rejects.toThrow("over 256 MiB");
});

test("a response that is done but left open does not hold the caller", async () => {
  const { url } = await loopback((response) => response.write("all"));
  expect(await send(url, {}, "done")).toBe("all");
});

test("abort rejects with the reason and closes the connection", async () => {
  const stop = new AbortController();
  const reason = new Error("enough");
  let closed = false;
  const { url } = await loopback((response) => {
    response.on("close", () => (closed = true));
    stop.abort(reason);
  });
  await expect(send(url, { signal: stop.signal })).rejects.toBe(reason);
  await expect.poll(() => closed, { timeout: 30_000 }).toBe(true);
});

test.each([
  [{ "retry-after": "2" }, 2000],
  [{ "retry-after": "0.5" }, 500],
  [{ "retry-after": "9", "retry-after-ms": "20" }, 20],
  [{ "retry-after": "Thu, 01 Jan 1970 00:01:00 GMT" }, 50_000],
  [{ "retry-after": "Thu, 01 Jan 1970 00:00:01 GMT" }, 0],
  [{ "retry-after": "-1" }, undefined],
  [{}, undefined],
])("%j asks for a wait of %s ms", (headers, expected) => {
  expect(retryAfterMs(headers, 10_000)).toBe(expected);
});
