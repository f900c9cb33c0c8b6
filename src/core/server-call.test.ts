import { expect, test, vi } from "vitest";
import { loopback } from "../../test/support/loopback.js";
import { callServer, serverAccess } from "./server-call.js";

const at = (url: string, env = {}) => serverAccess({ serverUrl: url, serverToken: "the-token" }, env);

test("options outrank the environment, and an empty address means no server", () => {
  const env = { GATEWORK_SERVER_URL: " https://a.test/base/ ", GATEWORK_SERVER_TOKEN: "t\r\n" };
  expect(serverAccess({}, env)).toMatchObject({ url: "https://a.test/base", token: "t" });
  expect(at("https://b.test", env)).toMatchObject({ url: "https://b.test", token: "the-token" });
  expect(at("", env)).toBeUndefined();
  expect(() => serverAccess({ serverUrl: "https://a.test" }, {})).toThrow("GATEWORK_SERVER_TOKEN");
});

test.each(["a.test:80", "ftp://a.test", "https://me:hunter2@a.test", "https://a.test/#token=hunter2"])(
  "%s is refused, and not quoted",
  (url) => expect(() => at(url)).toThrow(/^serverUrl must be like(?!.*hunter2)/),
);

test("a refusal keeps the server's code and field", async () => {
  const error = { code: "QUEUE_FULL", message: "Later.", field: "workflow" };
  const { url } = await loopback((response) => response.writeHead(429).end(JSON.stringify({ error })));
  await expect(callServer(at(url), { path: "/x" })).rejects.toMatchObject({ name: "RateLimitError", cause: error });
});

test("a redirect is not followed", async () => {
  const other = await loopback((response) => response.end("{}"));
  const { url } = await loopback((response) => response.writeHead(307, { location: other.url }).end());
  await expect(callServer(at(url), { path: "/x", body: {} })).rejects.toThrow("A redirect is not followed");
  expect(other.received).toEqual([]);
});

test.each([
  ["says nothing", () => {}],
  ["stops in mid-answer", (response) => response.write("{")],
])("a server that %s is given up on", async (_, respond) => {
  const { url } = await loopback(respond);
  await expect(callServer(at(url), { path: "/x", timeoutMs: 200 })).rejects.toMatchObject({ name: "TimeoutError" });
});

test("an answer that does not end is cut off", async () => {
  const chunk = Buffer.alloc(8 << 20);
  const { url } = await loopback((response) => response.on("drain", () => response.write(chunk)).write(chunk));
  await expect(callServer(at(url), { path: "/x", timeoutMs: 50_000 })).rejects.toThrow("sent over 256 MiB");
});

test("plain HTTP is warned of once, unless it stays on this machine", async () => {
  const warn = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
  const proxy = await loopback((response) => response.end("{}"));
  await callServer(at(proxy.url), { path: "/x" });
  expect(warn).not.toHaveBeenCalled();
  for (const path of ["/x", "/y"]) await callServer(at("http://team.test", { http_proxy: proxy.url }), { path });
  expect(warn.mock.calls).toEqual([[expect.stringContaining("http://team.test is plain HTTP"), "GateworkWarning"]]);
  warn.mockRestore();
});
