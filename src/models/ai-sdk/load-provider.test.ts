import { expect, onTestFinished, test, vi } from "vitest";
import { sayHi } from "../../../test/support/ask.js";
import { tempDir } from "../../../test/support/files.js";
import { scripted } from "../../../test/support/scripted.js";
import { userText } from "../../core/messages.js";
import { bridgeAsk } from "./bridge.js";
import { loadLanguageModel } from "./load-provider.js";

function projectWith(provider: string, source: string) {
  const folder = `my café/node_modules/@ai-sdk/${provider}`;
  const manifest = { type: "module", exports: { ".": { types: "./no.d.ts", import: "./main.js" } } };
  return `${tempDir({ [`${folder}/package.json`]: JSON.stringify(manifest), [`${folder}/main.js`]: source })}/my café/src`;
}

test("the project's copy comes first, even when it is only ESM", async () => {
  const source = "export const createOwn = ({ apiKey }) => ({ languageModel: (modelId) => ({ modelId, apiKey }) });";
  const settings = { cwd: projectWith("anthropic", source), env: { ANTHROPIC_API_KEY: "from-env" } };
  expect(await loadLanguageModel("anthropic", "a/b", settings)).toEqual({ modelId: "a/b", apiKey: "from-env" });
});

test("a package installed beside ours gets the key, headers and fetch", async () => {
  const { options, requests } = await scripted(["Hello"]);
  const model = await loadLanguageModel("anthropic", "claude-sonnet-4-6", {
    cwd: tempDir(),
    env: {},
    apiKey: "given",
    headers: { "x-team": "blue" },
    fetch: (_, init) => fetch(`${options.baseURL}/v1/messages`, init),
  });
  const reply = await bridgeAsk(model, { idleTimeoutMs: 60_000, progressTimeoutMs: 60_000, secrets: [] })({
    prefix: { cacheKey: "key", system: "", tools: [] },
    messages: [userText("Hi")],
    signal: new AbortController().signal,
  });
  expect(reply.content).toEqual([{ type: "text", text: "Hello" }]);
  expect(requests[0]?.headers).toMatchObject({ "x-api-key": "given", "x-team": "blue" });
});

test.each([
  ["absent", 'Run "npm install @ai-sdk/absent"'],
  ["..", "not the name of a provider"],
  ["empty", "exports no function that creates a provider"],
])("the provider %s is refused with the next step", async (provider, message) => {
  await expect(loadLanguageModel(provider, "id", { cwd: projectWith("empty", ""), env: {} })).rejects.toMatchObject({
    name: "ConfigurationError",
    message: expect.stringContaining(message),
  });
});

test("a package's requests go through the proxy that the environment names", async () => {
  const { options, requests } = await scripted(["Hello"]);
  vi.stubEnv("ANTHROPIC_BASE_URL", "http://model.test/v1");
  onTestFinished(() => void vi.unstubAllEnvs());
  const settings = { cwd: tempDir(), env: { HTTP_PROXY: options.baseURL }, apiKey: "given" };
  const model = await loadLanguageModel("anthropic", "claude-sonnet-4-6", settings);
  const ask = bridgeAsk(model, { idleTimeoutMs: 60_000, progressTimeoutMs: 60_000, secrets: [] });
  expect((await sayHi({ ask })).content).toEqual([{ type: "text", text: "Hello" }]);
  expect(requests[0]?.headers.host).toBe("model.test");
});
