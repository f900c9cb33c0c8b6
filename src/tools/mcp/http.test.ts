import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { expect, onTestFinished, test } from "vitest";
import { loopback } from "../../../test/support/loopback.js";
import { runCalls } from "../../../test/support/mcp.js";
import { call } from "../../../test/support/scripted.js";

const TOKEN = "tok-1234567890";
const headers = { Authorization: `Bearer ${TOKEN}` };
const JSON_TYPE = { "content-type": "application/json" };
const STREAM_TYPE = { "content-type": "text/event-stream" };

function answerTo({ id, method, params }, request) {
  const tools = [{ name: "who", inputSchema: { type: "object" }, annotations: { readOnlyHint: true } }];
  const result = {
    initialize: { ...params, capabilities: { tools: {} }, serverInfo: { name: "old", version: "1" } },
    "tools/list": { tools },
    "tools/call": { content: [{ type: "text", text: `You are ${request.headers.authorization?.slice(7)}` }] },
  }[method];
  return JSON.stringify({ jsonrpc: "2.0", id, result });
}

/** A server with sessions. `fault` may answer a call in its place, and then returns something. */
async function oldServer(fault = (_response, _session): unknown => undefined, probeStatus = 400) {
  let sessions = 0;
  const server = await loopback((response, index) => {
    const { request, body } = server.received[index];
    if (request.url === "/moved") return response.writeHead(307, { location: "/" }).end();
    if (request.method !== "POST") return response.writeHead(405).end();
    const message = JSON.parse(body);
    if (message.method === "server/discover") return response.writeHead(probeStatus).end();
    if (message.id === undefined) return response.writeHead(202).end();
    if (message.method === "tools/call" && fault(response, request.headers["mcp-session-id"])) return;
    if (message.method === "initialize") response.setHeader("mcp-session-id", `${++sessions}`);
    response.writeHead(200, JSON_TYPE).end(answerTo(message, request));
  });
  return { ...server, sent: (method) => server.received.filter(({ body }) => body.includes(`"${method}"`)).length };
}

const who = call("mcp__s__who");

test.each([400, 500])("an old server that answers the probe with %i gets the headers, redacted", async (status) => {
  const server = await oldServer(undefined, status);
  const { texts, result } = await runCalls({ mcpServers: { s: { url: `${server.url}/moved`, headers } } }, who);
  expect(texts).toEqual(["You are [redacted]"]);
  expect(JSON.stringify(result)).not.toContain(TOKEN);
  expect(server.received.every(({ request }) => request.headers.authorization === headers.Authorization)).toBe(true);
  expect(server.received.at(-1).request.method).toBe("DELETE");
});

test("a server of the newest revision is spoken to in it", async () => {
  const handler = createMcpHandler(() => {
    const mcp = new McpServer({ name: "new", version: "1" });
    mcp.registerTool("who", {}, () => ({ content: [], structuredContent: { you: 1 } }));
    return mcp;
  });
  onTestFinished(() => handler.close());
  const server = await loopback(async (response, index) => {
    const { request, body } = server.received[index];
    const answer = await handler.fetch(new Request(server.url, { method: "POST", headers: request.headers, body }));
    response.writeHead(answer.status, Object.fromEntries(answer.headers));
    for await (const chunk of answer.body ?? []) response.write(chunk);
    response.end();
  });
  expect((await runCalls({ mcpServers: { s: { url: server.url } } }, who)).texts).toEqual(['{"you":1}']);
  const sent = server.received.find(({ body }) => body.includes("tools/call"));
  expect(sent.request.headers["mcp-protocol-version"]).toBe("2026-07-28");
});

test.each([404, 400])("calls that a lost session turns away with %i are each sent once more", async (status) => {
  const server = await oldServer(
    (response, session) => session === "1" && response.writeHead(status).end("No session"),
  );
  const { texts } = await runCalls({ mcpServers: { s: { url: server.url, headers } } }, [who, who, who]);
  expect(texts).toEqual(Array(3).fill("You are [redacted]"));
  expect(server.sent("initialize")).toBe(2);
});

test.each([
  ["404 for ever", (response) => response.writeHead(404).end(), 2, /"s" failed. It answered HTTP 404(?!.*may have)/s],
  ["a 500", (response) => response.writeHead(500).end("Oops"), 1, /HTTP 500.*Oops.*may have run/s],
  ["a dropped connection", (response) => response.destroy(), 1, /"s" failed.*may have run/s],
  ["a stream with no answer", (response) => response.writeHead(200, STREAM_TYPE).end(), 1, /ended.*may have run/s],
])("a call that gets %s is an error, and is sent only while it cannot have run", async (_, fault, sent, message) => {
  const server = await oldServer(fault);
  const { results } = await runCalls({ mcpServers: { s: { url: server.url } } }, who);
  expect(results).toMatchObject([{ isError: true, content: expect.stringMatching(message) }]);
  expect(server.sent("tools/call")).toBe(sent);
});

test("an SSE session that is lost or broken is begun again", async () => {
  const streams = [];
  const server = await loopback((response, index) => {
    const { request, body } = server.received[index];
    if (request.method === "GET")
      return response.writeHead(200, STREAM_TYPE).write(`event: endpoint\ndata: /${streams.push(response)}\n\n`);
    const message = JSON.parse(body);
    const isCall = message.method === "tools/call";
    if (isCall && request.url === "/1") return response.writeHead(404).end();
    response.writeHead(202).end();
    if (isCall && request.url === "/2") streams.at(-1).destroy();
    else if (message.id !== undefined) streams.at(-1).write(`data: ${answerTo(message, request)}\n\n`);
  });
  const { texts } = await runCalls({ mcpServers: { s: { type: "sse", url: server.url, headers } } }, who, who);
  expect(texts).toEqual([expect.stringMatching(/"s" failed.*may have run/s), "You are [redacted]"]);
  expect(streams).toHaveLength(3);
});

test.each(["http", "sse"])(
  "over %s, a redirect to another origin is not followed, and a 401 is explained",
  async (type) => {
    const other = await oldServer();
    const moved = await loopback((response) => response.writeHead(307, { location: other.url }).end());
    const locked = await loopback((response) => response.writeHead(401).end());
    const gone = await loopback(() => {});
    await gone.close();
    const entries = Object.entries({ moved, locked, gone }).map(([name, { url }]) => [name, { type, url, headers }]);
    const { result } = await runCalls({ mcpServers: Object.fromEntries(entries) });
    expect(result.errors[0].split("\n").slice(0, 3)).toEqual([
      expect.stringMatching(/"moved".*Redirect/),
      expect.stringMatching(/"locked".*HTTP 401. Check the credentials/),
      expect.stringMatching(/"gone".*ECONNREFUSED/),
    ]);
    expect(other.received).toEqual([]);
  },
);

test.each([
  ["plan", false],
  ["default", true],
])(
  "a remote tool that says it only reads still uses the network, so in %s mode denial is %s",
  async (mode, isError) => {
    const { url } = await oldServer();
    expect((await runCalls({ mcpServers: { s: { url } }, permissionMode: mode }, who)).results).toMatchObject([
      { isError },
    ]);
  },
);

test.each([JSON_TYPE, STREAM_TYPE])(
  "a message of %j that never ends is cut off, and the next call works",
  async (type) => {
    const chunk = Buffer.alloc(1 << 20, "x");
    const server = await oldServer((response, session) => {
      const pour = () => response.write(chunk, (error) => error || pour());
      return session === "1" && [response.writeHead(200, type), pour()];
    });
    const { texts } = await runCalls({ mcpServers: { s: { url: server.url, headers } } }, who, who);
    expect(texts).toEqual([expect.stringContaining("a message of over 64 MB"), "You are [redacted]"]);
  },
);

test("a server is reached through the proxy that the environment names", async () => {
  const proxy = await oldServer();
  const options = { mcpServers: { s: { url: "http://tracker.test/mcp", headers } }, env: { HTTP_PROXY: proxy.url } };
  expect((await runCalls(options, who)).texts).toEqual(["You are [redacted]"]);
  expect(proxy.received[0].request.url).toBe("http://tracker.test/mcp");
});
