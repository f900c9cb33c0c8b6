import { createAnthropic } from "@ai-sdk/anthropic";
import { describe, expect, test, vi } from "vitest";
import { loopback } from "../../../test/support/loopback.js";
import { scripted } from "../../../test/support/scripted.js";
import { type ImageBlock, type Message, userText } from "../../core/messages.js";
import type { ScriptedReply } from "../../testing/index.js";
import type { Delta, LanguageModelObject, ModelRequest } from "../model.js";
import { type BridgeSettings, bridgeAsk } from "./bridge.js";

const ID = "claude-sonnet-4-6";
const KEY = "a-secret-key";
const SETTINGS: BridgeSettings = { idleTimeoutMs: 60_000, progressTimeoutMs: 60_000, secrets: [KEY] };
const image: ImageBlock = { type: "image", source: { type: "base64", media_type: "image/png", data: "iVBORw0KGgo=" } };

function request(more: Partial<ModelRequest> = {}): ModelRequest {
  const tools = [{ name: "Read", description: "Reads", inputSchema: { type: "object" } }];
  const prefix = { cacheKey: "key", system: "Be brief", tools };
  return { prefix, messages: [userText("Hello")], signal: new AbortController().signal, ...more };
}

const anthropicAt = (baseURL: string) => createAnthropic({ baseURL, apiKey: KEY })(ID);

async function real(script: ScriptedReply[], settings: Partial<BridgeSettings> = {}) {
  const { options, requests } = await scripted(script);
  return { ask: bridgeAsk(anthropicAt(options.baseURL), { ...SETTINGS, ...settings }), requests };
}

function fake(specificationVersion: string, parts: object[] = []) {
  const doStream = vi.fn(async (_options: unknown) => ({ stream: ReadableStream.from(parts) }));
  return { specificationVersion, provider: "fake", modelId: "one", doStream } satisfies LanguageModelObject;
}

describe("a real provider package", () => {
  test("is given the temperature, and may not drop it", async () => {
    const { ask, requests } = await real(["Hi."], { temperature: 0.3 });
    await ask(request());
    expect(requests[0]?.body.temperature).toBe(0.3);
    const tooHot = await real(["Hi."], { temperature: 1.5 });
    await expect(tooHot.ask(request())).rejects.toThrow("cannot take this temperature");
  });

  test("streams thinking, text and calls, and gets its signature back", async () => {
    const usage = { input_tokens: 10, output_tokens: 7, cache_read_input_tokens: 900, cache_creation_input_tokens: 5 };
    const calls = [{ name: "Read", input: { file_path: "naïve.ts" }, id: "a" }];
    const { ask, requests } = await real([{ thinking: "Which file?", text: "Reading it now.", calls, usage }, "Done"], {
      maxOutputTokens: 4000,
      headers: { "x-team": "blue" },
    });
    const deltas: Delta[] = [];
    const reply = await ask(request({ onDelta: (delta) => deltas.push(delta) }));
    expect(reply).toMatchObject({
      content: [{ thinking: "Which file?" }, { text: "Reading it now." }, calls[0]],
      stopReason: "tool_use",
      usage,
    });
    expect(deltas.map((delta) => ("text" in delta ? delta.text : delta.input)).join("")).toBe(
      'Which file?Reading it now.{"file_path":"naïve.ts"}',
    );
    expect(requests[0]).toMatchObject({
      system: "Be brief",
      tools: ["Read"],
      headers: { "x-team": "blue" },
      body: { max_tokens: 4000 },
    });

    const messages: Message[] = [
      userText("Hello"),
      { role: "assistant", content: reply.content, origin: { apiType: "ai-sdk", model: ID } },
      { role: "user", content: [{ type: "tool_result", tool_use_id: "a", content: "A picture", images: [image] }] },
    ];
    await ask(request({ messages: JSON.parse(JSON.stringify(messages)) }));
    expect(requests[1]?.body.messages).toMatchObject([
      {},
      { content: [{ signature: "signature_0_0" }, {}, { id: "a" }] },
      { content: [{ tool_use_id: "a", content: "A picture" }, { type: "text" }, image] },
    ]);
  });

  test.each(['{"path":"a.ts","content":"expo', ""])("a call cut off at %j is left unparsed", async (rawInput) => {
    const { ask } = await real([{ calls: [{ name: "Write", rawInput }], stop: "max_tokens" }]);
    expect(await ask(request())).toMatchObject({ content: [{ unparsed: rawInput }], stopReason: "max_tokens" });
  });

  test.each<[string, ScriptedReply, object]>([
    [
      "a 429",
      { status: 429, headers: { "Retry-After": "7" } },
      { kind: "rate_limit", retryAfterMs: 7000, status: 429 },
    ],
    ["an HTML 500", { status: 500, body: "<html>Oops</html>" }, { kind: "server" }],
    ["spent credit", { status: 400, message: "Your credit balance is too low" }, { kind: "quota" }],
    ["too much context", { status: 400, message: "prompt is too long" }, { kind: "context_overflow" }],
    ["an error inside a 200", { text: "Partial", fault: "error" }, { kind: "overloaded" }],
    ["a cut connection", { text: "Partial", fault: "cut" }, { kind: "network" }],
    ["no final event", { text: "Partial", fault: "truncate" }, { kind: "network" }],
  ])("%s is classified, and not retried here", async (_, reply, expected) => {
    const { ask, requests } = await real([reply]);
    await expect(ask(request())).rejects.toMatchObject({ name: "ModelError", ...expected });
    expect(requests).toHaveLength(1);
  });

  test("a key that the server quotes stays out of the error", async () => {
    const { ask } = await real([{ status: 401, message: `Bad key ${KEY}` }]);
    const error = await ask(request()).catch((thrown) => thrown);
    expect(error).toMatchObject({ kind: "authentication", message: expect.stringContaining("Bad key [key]") });
    expect(error.cause).toBeUndefined();
  });

  test("a refused connection names its cause", async () => {
    const server = await loopback(() => {});
    await server.close();
    await expect(bridgeAsk(anthropicAt(server.url), SETTINGS)(request())).rejects.toMatchObject({
      kind: "network",
      message: expect.stringContaining("ECONNREFUSED"),
    });
  });

  test("a silent stream is given up", async () => {
    const { ask } = await real([{ text: "Partial", fault: "stall" }], { idleTimeoutMs: 100 });
    await expect(ask(request())).rejects.toMatchObject({ kind: "stalled" });
  });

  test("an abort mid-stream rejects with its reason", async () => {
    const { ask } = await real([{ text: "Partial words", fault: "stall" }]);
    const controller = new AbortController();
    const onDelta = () => controller.abort("enough");
    await expect(ask(request({ signal: controller.signal, onDelta }))).rejects.toBe("enough");
  });
});

test("a provider that ignores its signal cannot hang the call", async () => {
  const ask = bridgeAsk({ ...fake("v3"), doStream: () => new Promise(() => {}) }, { ...SETTINGS, idleTimeoutMs: 10 });
  await expect(ask(request())).rejects.toMatchObject({ kind: "stalled" });
});

test.each([
  ["includes", { inputTokens: 910, totalTokens: 917 }, {}],
  ["leaves out", { inputTokens: 10, totalTokens: 17 }, { anthropic: {} }],
])("version 2 usage that %s the cache comes out disjoint", async (_, counts, providerMetadata) => {
  const usage = { ...counts, outputTokens: 7, cachedInputTokens: 900 };
  const call = { type: "tool-call", toolCallId: "a", toolName: "Glob", input: "{}" };
  const model = fake("v2", [call, { type: "finish", finishReason: "stop", usage, providerMetadata }]);
  expect(await bridgeAsk(model, SETTINGS)(request())).toEqual({
    content: [{ type: "tool_use", id: "a", name: "Glob", input: {} }],
    stopReason: "tool_use",
    stopDetail: "stop",
    usage: { input_tokens: 10, output_tokens: 7, cache_read_input_tokens: 900, cache_creation_input_tokens: 0 },
  });
});

test.each([
  ["v2", "unknown"],
  ["v3", { unified: "other", raw: undefined }],
  ["v4", { unified: "interrupted", raw: undefined }],
])("a finish that %s makes up for a broken stream is a fault", async (version, finishReason) => {
  const model = fake(version, [{ type: "finish", finishReason, usage: {} }]);
  await expect(bridgeAsk(model, SETTINGS)(request())).rejects.toMatchObject({ kind: "network" });
});

test.each<[string, Partial<BridgeSettings>, string]>([
  ["v1", {}, "one of v2, v3, v4"],
  ["v3", { effort: "high" }, "effort cannot be passed"],
  ["v2", { thinking: { type: "disabled" } }, "thinking cannot be passed"],
  ["v4", { thinking: { type: "enabled", budgetTokens: 2000 } }, "Use effort"],
  ["v4", { thinking: { type: "disabled" }, effort: "low" }, "Leave one out"],
])("%s with %j is refused before any request", (version, settings, message) => {
  expect(() => bridgeAsk(fake(version), { ...SETTINGS, ...settings })).toThrow(message);
});

test("an effort that the provider says it dropped fails the call", async () => {
  const model = fake("v4", [{ type: "stream-start", warnings: [{ type: "unsupported", feature: "reasoning" }] }]);
  const ask = bridgeAsk(model, { ...SETTINGS, effort: "low" });
  await expect(ask(request())).rejects.toMatchObject({ kind: "invalid_request" });
});

test("version 4 gets the effort, and an image in its own form", async () => {
  const model = fake("v4", [{ type: "finish", finishReason: { unified: "stop" }, usage: {} }]);
  await bridgeAsk(model, { ...SETTINGS, effort: "low" })(request({ messages: [{ role: "user", content: [image] }] }));
  expect(model.doStream.mock.calls[0]?.[0]).toMatchObject({
    reasoning: "low",
    prompt: [
      {},
      { content: [{ type: "file", mediaType: "image/png", data: { type: "data", data: image.source.data } }] },
    ],
  });
});
