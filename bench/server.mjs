// The model: a loopback server in a process of its own. It parses no JSON, so it takes little from the contender.
// It sends its parent its URL, and answers each message with what it has served since the last one.
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { DELTAS, MARKER, MODEL, PACED_PATH, TOOL } from "./work.mjs";

const event = (type, fields) => Buffer.from(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);

const messages = {
  text: [
    event("message_start", {
      message: {
        id: "msg_1",
        type: "message",
        role: "assistant",
        model: MODEL,
        content: [],
        usage: { input_tokens: 100, output_tokens: 1 },
      },
    }),
    event("content_block_start", { index: 0, content_block: { type: "text", text: "" } }),
    ...DELTAS.map((text) => event("content_block_delta", { index: 0, delta: { type: "text_delta", text } })),
    event("content_block_stop", { index: 0 }),
  ],
  call: (id, json) => [
    event("content_block_start", { index: 1, content_block: { type: "tool_use", id, name: TOOL.name, input: {} } }),
    event("content_block_delta", { index: 1, delta: { type: "input_json_delta", partial_json: json } }),
    event("content_block_stop", { index: 1 }),
  ],
  end: (hasCall) => [
    event("message_delta", { delta: { stop_reason: hasCall ? "tool_use" : "end_turn" }, usage: { output_tokens: 60 } }),
    event("message_stop"),
  ],
};

function chunk(delta, finish_reason = null, usage = undefined) {
  const head = { id: "chatcmpl-1", object: "chat.completion.chunk", created: 1, model: MODEL };
  return Buffer.from(`data: ${JSON.stringify({ ...head, choices: [{ index: 0, delta, finish_reason }], usage })}\n\n`);
}

const chat = {
  text: [chunk({ role: "assistant" }), ...DELTAS.map((content) => chunk({ content }))],
  call: (id, json) => [
    chunk({ tool_calls: [{ index: 0, id, type: "function", function: { name: TOOL.name, arguments: json } }] }),
  ],
  end: (hasCall) => [
    chunk({}, hasCall ? "tool_calls" : "stop", { prompt_tokens: 100, completion_tokens: 60, total_tokens: 160 }),
    Buffer.from("data: [DONE]\n\n"),
  ],
};

let served = { requests: 0, bytes: 0 };

async function reply(path, body, response) {
  served.requests++;
  served.bytes += body.length;
  const marker = body.lastIndexOf(MARKER);
  if (marker < 0) return response.writeHead(400).end("The request has no countdown.");
  const left = Number.parseInt(body.toString("latin1", marker + MARKER.length, marker + MARKER.length + 8), 10);
  const wire = path.includes("/chat/completions") ? chat : messages;
  const call = left > 0 ? wire.call(`call_${left}`, JSON.stringify({ record: left - 1 })) : [];
  response.writeHead(200, { "content-type": "text/event-stream" });
  // One HTTP chunk an event, as from a real server.
  for (const bytes of [...wire.text, ...call, ...wire.end(left > 0)]) {
    response.write(bytes);
    if (path.startsWith(PACED_PATH)) await sleep(1);
  }
  response.end();
}

const server = createServer({ keepAliveTimeout: 120_000 }, (request, response) => {
  const parts = [];
  request.on("data", (part) => parts.push(part)).on("end", () => reply(request.url, Buffer.concat(parts), response));
});
server.listen(0, "127.0.0.1", () => process.send(`http://127.0.0.1:${server.address().port}`));

process.on("message", () => {
  process.send(served);
  served = { requests: 0, bytes: 0 };
});
process.on("disconnect", () => process.exit());
