import { expect, test } from "vitest";
import { connected } from "../../../test/support/connectors.js";
import { loopback } from "../../../test/support/loopback.js";
import curl from "./curl.js";

async function server(respond) {
  const { url, received } = await loopback(respond);
  const { call, hidden } = connected(curl, {});
  const [get, send] = ["get", "send"].map((name) => (input?, options?) => call(name, { url, ...input }, options));
  return { url, host: new URL(url).host, received, hidden, get, send };
}
const typed = (type, body) => (response) => response.writeHead(200, { "content-type": type }).end(body);

test("a read is tried again after 429, 500 and 503, and its credentials are hidden", async () => {
  const { url, get, received, hidden } = await server((response, at) =>
    response.writeHead([429, 500, 503][at] ?? 200, { "retry-after": "0", "content-type": "text/json" }).end('{"a":1}'),
  );
  const fetched = await get({ url: url.replace("//", "//me:pass@"), headers: { "X-Token": "Bearer t", "X-N": 1 } });
  expect(fetched).toMatchObject({ name: "response.json", fields: { url: `${url}/`, status: 200, json: { a: 1 } } });
  expect(received[3].request).toMatchObject({
    method: "GET",
    headers: { "x-n": "1", authorization: `Basic ${btoa("me:pass")}` },
  });
  expect(hidden).toEqual(["pass", "t"]);
});

test.each([
  ["text/html", Buffer.from("<script>x()</script><h1>Hi</h1><p><b>é</b>"), "# Hi\n\n**é**"],
  ["text/plain; charset=iso-8859-1", Buffer.from("café", "latin1"), "café"],
  ["text/plain; charset=unheard-of", Buffer.from("\uFEFFa\r\nb", "utf16le"), "a\nb"],
  ["image/png", Buffer.from([137, 0, 255]), "answered HTTP 200 with a binary body."],
  ["text/plain", Buffer.alloc(0), "answered HTTP 200 with an empty body."],
  ["text/plain", Buffer.alloc(3 << 20, "abcdefg"), "answered HTTP 200 with over 1 MB, which is in the file alone."],
])("body %# of type %s is saved as it came, and told as text", async (type, bytes, expected) => {
  const { get, host } = await server(typed(type, bytes));
  const { body, text } = await get();
  expect([bytes.equals(body), text.replace(`${host} `, "")]).toEqual([true, expected]);
});

test("a body that is too large or cut short fails", async () => {
  const large = await server(typed("text/plain", Buffer.alloc(3 << 20)));
  for (const max_bytes of [9, 2 << 20])
    await expect(large.get({ max_bytes })).rejects.toThrow(`over ${max_bytes} bytes`);
  const cut = await server((response) => response.write("a", () => response.destroy()));
  await expect(cut.get()).rejects.toThrow(`The connection to ${cut.host} broke`);
});

test.each([401, 403, 404])("a %i names the host and the cause", async (status) => {
  const { get, send, host } = await server((response) => response.writeHead(status).end("<html><title>Nope</title>"));
  for (const call of [get, send])
    await expect(call()).rejects.toThrow(`${host} answered HTTP ${status}: an HTML page titled "Nope"`);
});

test.each([
  [{ body: { text: 'a "b"\n' } }, '{"text":"a \\"b\\"\\n"}', "application/json"],
  [{ body: '{"a": 1}' }, '{"a": 1}', "application/json"],
  [{ body: "[a](b) é" }, "[a](b) é", "text/plain; charset=utf-8"],
  [{ body: '{"a', headers: { "Content-Type": "text/x" } }, '{"a', "text/x"],
])("%j is posted, as a source or as a target", async (input, body, type) => {
  const { get, send, received } = await server(typed("application/json", '{"id":7}'));
  await get(input);
  expect((await send(input)).fields).toMatchObject({ status: 200, json: { id: 7 } });
  const expected = { body, request: { method: "POST", headers: { "content-type": type } } };
  expect(received).toMatchObject([expected, expected]);
});

test("broken JSON, another scheme, a source that deletes, and a write in doubt are not sent", async () => {
  const { get, send, received } = await server((response) => response.end());
  await expect(send({ body: '{"text": "a "b""}' })).rejects.toThrow("Write it as a mapping");
  await expect(get({ url: "ftp://127.0.0.1/a" })).rejects.toThrow("starts with https://");
  await expect(get({ method: "DELETE" })).rejects.toThrow("method");
  await expect(send({}, { isAfterCrash: true })).rejects.toThrow("outcome unknown");
  expect(received).toEqual([]);
});

test("after a lost answer, only a PUT or a request with a key is sent again", async () => {
  const flaky = () => server((response, at) => (at === 0 ? response.destroy() : response.end()));
  const [plain, put, keyed] = [await flaky(), await flaky(), await flaky()];
  await expect(plain.send()).rejects.toThrow("outcome unknown");
  await Promise.all([put.send({ method: "put" }), keyed.send({ idempotency_header: "Idempotency-Key" })]);
  expect([plain, put].map(({ received }) => received.length)).toEqual([1, 2]);
  const keys = keyed.received.map(({ request }) => request.headers["idempotency-key"]);
  expect(keys).toEqual([expect.stringMatching(/^[\da-f-]{36}$/), keys[0]]);
});

test("a mapping is sent as a form if its Content-Type says so", async () => {
  const { send, received } = await server((response) => response.end());
  await send({ body: { a: "b&c", n: [1, 2] }, headers: { "Content-Type": "application/x-www-form-urlencoded" } });
  expect(received[0].body).toBe("a=b%26c&n=1&n=2");
});
