import { expect, test } from "vitest";
import { resolveTarget } from "../../test/support/wires.js";
import { ConfigurationError } from "../core/errors.js";
import type { ModelOptions } from "./model.js";
import { APIS } from "./providers.js";
import { apiTypeOf, originOf, resolveModel } from "./resolve-model.js";

const MESSAGES = "anthropic-messages";
const CHAT = "openai-completions";
const RESPONSES = "openai-responses";
const both = { ANTHROPIC_API_KEY: "for-anthropic", OPENAI_API_KEY: "for-openai" };
const gateway = { baseURL: "https://gateway.test", apiKey: "given" };

test.each([
  [{}, both, "claude-sonnet-4-6", MESSAGES, "for-anthropic"],
  [{}, { ...both, ANTHROPIC_API_KEY: " " }, "gpt-5.4", RESPONSES, "for-openai"],
  [{ apiType: CHAT }, both, "gpt-5.4", CHAT, "for-openai"],
  [{ model: "o3" }, both, "o3", CHAT, "for-openai"],
  [{ model: "openai/new-thing" }, both, "new-thing", CHAT, "for-openai"],
  [{ model: "anthropic/opus" }, both, "claude-opus-5-5", MESSAGES, "for-anthropic"],
  [{ model: "constructor" }, both, "constructor", MESSAGES, "for-anthropic"],
  [{ baseURL: "https://api.openai.com/v1" }, both, "gpt-5.4", RESPONSES, "for-openai"],
  [{}, { ...both, GATEWORK_MODEL: "haiku", GATEWORK_API_KEY: "ours\r\n" }, "claude-haiku-5-5", MESSAGES, "ours"],
  [{ ...gateway, model: "openai/gpt-4o" }, { GATEWORK_AUTH_TOKEN: "token" }, "openai/gpt-4o", CHAT, "given"],
  [{}, { GOOGLE_API_KEY: "for-google" }, "gemini-3.8-flash", "gemini", "for-google"],
  [{}, { GOOGLE_GENERATIVE_AI_API_KEY: "for-google" }, "gemini-3.8-flash", "gemini", "for-google"],
  [{ model: "gemini/premium" }, { GEMINI_API_KEY: "g" }, "gemini-3.1-pro-preview", "gemini", "g"],
  [{ model: "budget" }, { OPENAI_API_KEY: "o" }, "gpt-6-luna", RESPONSES, "o"],
  [{ model: "budget", catalog: { "claude-mine": { tier: "budget" } } }, both, "claude-mine", MESSAGES, "for-anthropic"],
  [{ model: "fast", catalog: { "groq/x": { aliases: ["fast"] } } }, { GROQ_API_KEY: "q" }, "x", CHAT, "q"],
  [{ model: "deepseek-chat" }, { ...both, DEEPSEEK_API_KEY: "d" }, "deepseek-chat", CHAT, "d"],
  [{ model: "openrouter/openrouter/auto" }, { OPENROUTER_API_KEY: "r" }, "openrouter/auto", CHAT, "r"],
  [{ model: "openrouter/anthropic/claude-x" }, { OPENROUTER_API_KEY: "r" }, "anthropic/claude-x", CHAT, "r"],
  [{ model: "llama.cpp/x" }, { GATEWORK_API_KEY: "ours", LLAMA_API_KEY: "l" }, "x", CHAT, "l"],
  [{ ...gateway, model: "gpt-35-turbo" }, {}, "gpt-35-turbo", CHAT, "given"],
  [{ apiKey: "k", baseURL: "https://h.test/x/chat/completions", model: "gpt-5.5" }, {}, "gpt-5.5", CHAT, "k"],
  [{ ...gateway, model: "Qwen/Qwen3-32B" }, {}, "Qwen/Qwen3-32B", CHAT, "given"],
  [{ ...gateway, model: "sonnet" }, { GATEWORK_API_TYPE: CHAT }, "claude-sonnet-5-5", CHAT, "given"],
] as const)("%j with %j chooses %s", (options, env, id, apiType, secret) => {
  expect(resolveTarget(options, env)).toMatchObject({ id, apiType, credential: { secret } });
});

test.each([
  [MESSAGES, "http://h.test", "/v1/messages"],
  [MESSAGES, "http://h.test/v1/", "/v1/messages"],
  [MESSAGES, "http://h.test/v1/account/anthropic", "/v1/account/anthropic/v1/messages"],
  [CHAT, "http://h.test/openai", "/openai/v1/chat/completions"],
  [CHAT, "http://h.test/v1beta/openai/", "/v1beta/openai/chat/completions"],
  [CHAT, "http://h.test/mine/chat/completions?api-version=1", "/mine/chat/completions?api-version=1"],
] as const)("%s at %s posts to %s", async (apiType, baseURL, path) => {
  const wire = await APIS[apiType].loadWire();
  expect(wire.url(resolveTarget({ apiType, baseURL, apiKey: "k" }, {})).href).toBe(`http://h.test${path}`);
});

test.each([
  [{}, {}, /ANTHROPIC_API_KEY or GATEWORK_API_KEY.*GATEWORK_AUTH_TOKEN.*--api-key.*apiKey.*OPENAI_API_KEY/],
  [{ model: "gpt-4o" }, { ANTHROPIC_API_KEY: "k" }, /No API key for gpt-4o/],
  [{ baseURL: "https://gateway.test" }, both, /No API key for gateway.test.*only to their own vendors/],
  [{ baseURL: "http://api.anthropic.com" }, both, /No API key/],
  [{ model: "groq/x" }, both, /GROQ_API_KEY/],
  [{ model: "qwen3", baseURL: "http://localhost:11434" }, {}, /No API key/],
  [{ model: "ollama/qwen3", baseURL: "https://gateway.test" }, { OLLAMA_API_KEY: "k" }, /No API key/],
  [{ model: "qwen3" }, both, /api.openai.com does not serve qwen3.*GATEWORK_BASE_URL/],
  [{ model: "groq/budget" }, { GROQ_API_KEY: "k" }, /no budget model for groq/],
  [{ model: "gpt-4o", effort: "low" }, both, /no effort levels/],
  [{ apiKey: "k", fallbackModels: ["gpt-4o"] }, {}, /^In fallbackModels: No API key for gpt-4o/],
  [{ fallbackModels: [{ model: "opus", baseUrl: "x" }] }, both, /Did you mean "baseURL"/],
  [{ thinking: { type: "adaptive", budgetTokens: 2000 } }, both, /"thinking"/],
  [{ catalog: { x: { price: { input: 1 } } } }, both, /"output" of a catalog entry's price is missing/],
  [{ headers: { "x-key": "a\r\nb: c" } }, both, /one line/],
  [{ headers: { "Authorization: Bearer x": "" } }, both, /^A name in the headers option/],
  [{ headers: new Headers({ a: "b" }) }, both, /plain object/],
  [{}, { ...both, GATEWORK_MAX_CONCURRENCY: "many" }, /GATEWORK_MAX_CONCURRENCY/],
  [{}, { GATEWORK_API_TYPE: "openai-completion" }, /GATEWORK_API_TYPE. Did you mean "openai-completions"/],
  [{ baseURL: "localhost:11434" }, both, /not an http/],
  [{ baseURL: "https://me:secret@gateway.test" }, both, /user name or password/],
  [{ apiKey: "sk-one\ntwo" }, {}, /^The key in the apiKey option or --api-key has a line break/],
  [{ model: "openai/gpt-4o", apiType: MESSAGES }, both, /served on openai-completions/],
  [{ model: "openai/" }, both, /no id/],
  [{ model: 4 }, both, /"model" .* must be a string/],
  [{ streamIdleTimeoutMs: 0 }, both, /streamIdleTimeoutMs/],
])("%j with %j is refused", (options, env, message) => {
  const resolve = () => resolveModel(options as ModelOptions, env);
  expect(resolve).toThrow(ConfigurationError);
  expect(resolve).toThrow(message);
});

test.each([undefined, "sonnet", "opus", "haiku"])("the model %s has a price", async (model) => {
  expect(await resolveModel({ model }, both).unpriced()).toEqual([]);
  expect(await resolveModel({ model }, { OPENAI_API_KEY: "k", ...(model && both) }).unpriced()).toEqual([]);
});

test.each([
  [undefined, "http://127.0.0.1:11434"],
  ["0.0.0.0", "http://127.0.0.1:11434"],
  [":9000", "http://127.0.0.1:9000"],
  ["gpu.test:80", "http://gpu.test"],
  ["https://gpu.test", "https://gpu.test"],
])("OLLAMA_HOST=%s is %s, which is not sent the general key", (OLLAMA_HOST, origin) => {
  const env = { OLLAMA_HOST, GATEWORK_API_KEY: "ours" };
  expect(originOf({ model: "ollama/qwen3" }, env)).toBe(origin);
  expect(resolveTarget({ model: "ollama/qwen3" }, env).credential).toBeUndefined();
});

test("an unknown prefix names an AI SDK package, whose absence is found before any request", async () => {
  expect(apiTypeOf({ model: "nobody/x" }, {})).toBe("ai-sdk");
  await expect(resolveModel({ model: "nobody/x" }, {}).prepare()).rejects.toThrow("@ai-sdk/nobody");
});

test("a capability that a fallback lacks is missing, unless the catalog says otherwise", () => {
  const options = { model: "sonnet", fallbackModels: ["o3-mini", "ollama/mine"] };
  expect(() => resolveModel(options, both).require("images")).toThrow("o3-mini does not support images");
  const catalog = { "o3-mini": { capabilities: { images: true } } };
  expect(() => resolveModel({ ...options, catalog }, both).require("images")).not.toThrow();
});

test("the secrets include every fallback's key, a package's too, and only the headers that look secret", () => {
  const options = { headers: { "x-team": "blue", "x-token": "t" }, fallbackModels: ["o3", "mistral/large"] };
  const { secrets } = resolveModel(options, { ...both, MISTRAL_API_KEY: "for-mistral" });
  expect(secrets).toEqual(["for-anthropic", "t", "for-openai", "for-mistral"]);
});
