import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { loopback } from "../../../test/support/loopback.js";
import { contextFor } from "./context.js";
import { path } from "./request.js";

const TOKEN = "tok-0123456789-secret";
const NOW = { "retry-after": "0" };
const reply =
  (status, body = "", headers = {}) =>
  (response) =>
    response.writeHead(status, headers).end(typeof body === "string" ? body : JSON.stringify(body));
const drop = (response) => response.destroy();
const serving = (...replies) => loopback((response, at) => (replies[at] ?? replies.at(-1))(response));

async function service(replies, hooks = {}) {
  const server = await serving(...replies);
  const connector = {
    title: "Acme",
    settings: { token: { env: ["ACME_TOKEN"], secret: true } },
    baseUrl: () => `${server.url}/api/`,
    auth: ({ settings }) => ({ "X-Key": settings.token }),
    ...hooks,
  };
  const [stop, notes, hidden] = [new AbortController(), [], []];
  const given = { settings: { token: TOKEN }, signal: stop.signal, progress: (note) => notes.push(note) };
  const context = contextFor(connector, { ...given, hide: (secret) => hidden.push(secret) }, {});
  return { ...server, http: context.http, stop, notes, hidden };
}
const faultOf = (promise) =>
  promise.then(
    () => expect.unreachable(),
    (error) => error,
  );
const [GET, POST] = [{ path: "/a" }, { path: "/a", json: { n: 1 } }];

test("values stay values in the path, the query and the body", async () => {
  const { http, received } = await service([reply(200, '\uFEFF{"ok":1}')]);
  const query = { q: "a&b=c d", tag: ["x", "y"], none: undefined, zero: 0 };
  expect(await http.json({ path: path`/i/${"a/b?c#"}`, query, json: { t: "é" } })).toEqual({ ok: 1 });
  expect(received[0]).toMatchObject({
    body: '{"t":"é"}',
    request: {
      method: "POST",
      url: "/api/i/a%2Fb%3Fc%23?q=a%26b%3Dc%20d&tag=x&tag=y&zero=0",
      headers: { "x-key": TOKEN },
    },
  });
  for (const value of ["", ".", ".."]) expect(() => path`/i/${value}`).toThrow("cannot name anything");
});

test("a header of two lines, or an address that is no URL, is refused unquoted", async () => {
  const { http, received } = await service([reply(200)]);
  await expect(http.send({ ...GET, headers: { a: "1\r\nb: 2" } })).rejects.toThrow(/ASCII text, and "a" is not/);
  const other = await service([], { baseUrl: () => "acme.example" });
  await expect(other.http.send(GET)).rejects.toThrow("The address for Acme must be a URL");
  expect(received).toEqual([]);
});

test.each([
  [reply(401, { message: "Bad key." }), "401: Bad key. It did not accept the credentials. Check ACME_TOKEN."],
  [reply(403, { errors: { title2: "is locked" } }), "403: title2: is locked. The credentials are not allowed"],
  [reply(404), "404. It does not exist"],
  [reply(400, { errors: [{ detail: "One" }, "Two", 3] }), "400: One; Two."],
  [reply(501, "Not here\nat all"), "501: Not here"],
  [reply(200), "200 with no JSON, but an empty body."],
  [reply(200, "<html><title>Sign in</title>"), '200 with no JSON, but an HTML page titled "Sign in"'],
  [reply(400, "<p>No", { "content-type": "text/html" }), "400: an HTML page, so a proxy"],
  [reply(429, "", { "retry-after": "3600" }), "429. It is limiting requests. It asks for a wait of 1h"],
])("fault %# names the service and the cause, and is not tried again", async (answer, message) => {
  const { http, received } = await service([answer]);
  await expect(http.json(GET)).rejects.toThrow(`Acme answered HTTP ${message}`);
  expect(received).toHaveLength(1);
});

test("a secret that the service repeats is masked, even where the message is cut", async () => {
  const auth = () => ({ authorization: "Basic dXNlcjpwYXNzd29yZA==" });
  const { http, hidden } = await service([reply(400, `dXNlcjpwYXNzd29yZA== ${"x".repeat(165)}${TOKEN}`)], { auth });
  expect((await faultOf(http.send(GET))).message).toMatch(/400: \[redacted\] x+\[redacted\]/);
  expect(hidden).toContain("dXNlcjpwYXNzd29yZA==");
});

test("a read is tried again after a drop, half a body or a 503, and three times at most", async () => {
  const half = (response) => response.writeHead(200, { "content-length": 9 }).write("{", () => response.destroy());
  const { http, notes } = await service([drop, half, reply(503, "", NOW), reply(200, {})]);
  expect(await http.json(GET)).toEqual({});
  expect(notes[0]).toMatch(/connection to Acme broke.*Trying again/);
  const down = await service([reply(500, "", NOW)]);
  expect(await faultOf(down.http.send(GET))).toMatchObject({ status: 500, mayHaveHappened: false });
  expect(down.received).toHaveLength(4);
});

test.each([
  ["a dropped connection", drop],
  ["a 500", reply(500, "", NOW)],
  ["an empty 200", reply(200)],
  ["a 302", reply(302, "", { location: "/b" })],
  ["a switch of protocols", reply(101, "", { connection: "upgrade", upgrade: "other" })],
  ["over 16 MB", reply(200, "x".repeat((16 << 20) + 1))],
  ["silence", () => {}, 100],
])("a write that meets %s may have happened, and is not sent again", async (_, answer, idleTimeoutMs) => {
  const { http, received } = await service([answer]);
  expect(await faultOf(http.json({ ...POST, idleTimeoutMs }))).toMatchObject({ mayHaveHappened: true });
  expect(received.length).toBeLessThan(2);
});

test.each([429, 404])("a write that is made, and redirects to a %i, is not taken for refused", async (status) => {
  const { http, received } = await service([reply(303, "", { location: "/made" }), reply(status, "", NOW)]);
  expect(await faultOf(http.send(POST))).toMatchObject({ mayHaveHappened: true });
  expect(received.map(({ request }) => request.method)).toEqual(["POST", "GET"]);
});

test("a write that reached nobody is tried again, until the run is cancelled", async () => {
  const { http, close, notes, stop } = await service([]);
  await close();
  const sending = faultOf(http.send(POST));
  await expect.poll(() => notes[0]).toMatch(/Acme could not be reached.*Trying again/);
  stop.abort();
  expect((await sending).name).toBe("AbortError");
});

test("throttling is waited out, in the service's own way too, and a stream is opened afresh", async () => {
  const waits = { 403: 0, 420: Number.NaN };
  const replies = [reply(429, "", NOW), reply(403), reply(420, "", NOW), reply(200, "done")];
  const { http, received } = await service(replies, { throttle: ({ status }) => waits[status] });
  const { body } = await http.open({ ...GET, body: () => Readable.from(["a", "b"]) });
  expect([await text(body), received.map((got) => got.body)]).toEqual(["done", ["ab", "ab", "ab", "ab"]]);
});

test("cancelling ends a body that is under way", async () => {
  const { http, stop } = await service([(response) => response.write("a")]);
  const { body } = await http.open(GET);
  stop.abort(new Error("Stopped"));
  await expect(text(body)).rejects.toThrow("Stopped");
});

const byToken = {
  auth: async ({ once, http }, _, isRetry) => ({
    "x-key": (await once("token", () => http.json({ path: "/token", json: {}, isAnonymous: true }), isRetry)).token,
  }),
};

test("a token is fetched once, and renewed once after a 401", async () => {
  const replies = [reply(200, { token: "a" }), reply(200), reply(401), reply(200, { token: "b" }), reply(401)];
  const { http, received } = await service(replies, byToken);
  await http.send(GET);
  await expect(http.send(POST)).rejects.toThrow("HTTP 401");
  expect(received.map(({ request }) => request.headers["x-key"])).toEqual([undefined, "a", "a", undefined, "b"]);
});

test("a write whose token never came has not happened, and the token is asked for again", async () => {
  const { http } = await service([drop, reply(200, { token: "a" })], byToken);
  expect(await faultOf(http.send(POST))).toMatchObject({ name: "ConnectorError", mayHaveHappened: false });
  expect((await http.send(POST)).status).toBe(200);
});

test("credentials follow a redirect within the origin, and are gone for good once it leaves", async () => {
  const other = await serving((response) => reply(302, "", { location: `${url}/back` })(response));
  const replies = [reply(301, "", { location: "/b" }), reply(302, "", { location: other.url }), reply(200)];
  const { http, received, url } = await service(replies);
  await http.send({ ...GET, headers: { "X-Own": "mine" } });
  const sent = ({ request: { headers } }) => [headers["x-key"], headers["x-own"]].join();
  expect([...received, ...other.received].map(sent)).toEqual([`${TOKEN},mine`, `${TOKEN},mine`, ",", ","]);
});

test("no body goes to another origin, no credential to a whole URL there, and a loop ends", async () => {
  const other = await serving(reply(200));
  const { http } = await service([reply(307, "", { location: other.url })]);
  await expect(http.send(POST)).rejects.toThrow(`redirects this request to ${other.url} (HTTP 307)`);
  await http.send({ path: other.url });
  expect(other.received.map(({ request }) => [request.method, request.headers["x-key"]])).toEqual([["GET", undefined]]);
  const loop = await service([reply(302, "", { location: "/a" })]);
  await expect(loop.http.send(GET)).rejects.toThrow("is not followed");
});

const page = ({ items, next }) => ({ items, next: next && { path: next } });

test.each([
  [9, [1, 2, 3], false],
  [3, [1, 2, 3], false],
  [2, [1, 2], true],
  [1, [1], true],
])("paging up to %i goes past an empty page, and says whether there is more", async (limit, items, hasMore) => {
  const bodies = [{ items: [1, 2], next: "/2" }, { items: [], next: "/3" }, { items: [3] }];
  const { http } = await service(bodies.map((body) => reply(200, body)));
  expect(await http.pages(GET, page, limit)).toEqual({ items, hasMore });
});

test("paging stops at a link to itself, and refuses one to another origin", async () => {
  const loop = await service([reply(200, { items: [1], next: "/a" })]);
  expect(await loop.http.pages(GET, page, 9)).toEqual({ items: [1], hasMore: true });
  const other = await serving(reply(200, { items: [] }));
  const { http } = await service([reply(200, { items: [1], next: other.url })]);
  await expect(http.pages(GET, page, 9)).rejects.toThrow(`next page is at ${other.url}, which is not followed`);
  expect(other.received).toEqual([]);
});

test("paging stops after 200 pages, and says that there is more", async () => {
  const endless = await loopback((response, at) => reply(200, { items: [at], next: `/${at}` })(response));
  const { http } = await service([], { baseUrl: () => endless.url });
  expect(await http.pages(GET, page, Infinity)).toMatchObject({ items: { length: 200 }, hasMore: true });
});
