import { once } from "node:events";
import { createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { loopback } from "../../test/support/loopback.js";
import { proxiedFetch } from "./proxied-fetch.js";

test("a request goes to the proxy whole, and loopback goes straight", async () => {
  const proxy = await loopback((response) => response.writeHead(201, { "x-by": "proxy" }).end("é"));
  const direct = await loopback((response) => response.end("direct"));
  const send = proxiedFetch({ HTTP_PROXY: proxy.url });
  const response = await send("http://model.test/v1?a=b", { method: "PUT", headers: { "x-key": "k" }, body: "ü" });
  expect([response.status, response.headers.get("x-by"), await response.text()]).toEqual([201, "proxy", "é"]);
  expect(await (await send(direct.url)).text()).toBe("direct");
  expect(proxy.received).toMatchObject([
    { body: "ü", request: { method: "PUT", url: "http://model.test/v1?a=b", headers: { "x-key": "k" } } },
  ]);
});

test("an abort ends a body that is still arriving", async () => {
  const proxy = await loopback((response) => response.write("part"));
  const stop = new AbortController();
  const response = await proxiedFetch({ HTTP_PROXY: proxy.url })("http://model.test", { signal: stop.signal });
  const text = response.text();
  stop.abort();
  await expect(text).rejects.toThrow();
});

test("a tunnel that the proxy refuses is no answer of the server's", async () => {
  const proxy = createServer((socket) => socket.once("data", () => socket.end("HTTP/1.1 403 No\r\n\r\n")));
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());
  const send = proxiedFetch({ HTTPS_PROXY: `127.0.0.1:${proxy.address().port}` });
  await expect(send("https://model.test")).rejects.toMatchObject({ cause: { message: "the proxy answered HTTP 403" } });
});
