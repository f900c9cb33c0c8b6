import { expect, test } from "vitest";
import { listAliases, listModels } from "./list-models.js";

const catalog = { "ollama/qwen3": { tier: "premium", aliases: ["opus", "local"] } } as const;

test("models are listed once each, by tier and provider, with the caller's own", async () => {
  const all = await listModels();
  expect(all.filter(({ price, tier }) => !price || !tier)).toEqual([]);
  expect(new Set(all.map(({ id }) => id)).size).toBe(all.length);
  const premium = await listModels({ tier: "premium", catalog });
  expect(premium.map(({ provider }) => provider)).toEqual(["anthropic", "openai", "google", "deepseek", "ollama"]);
  expect(await listModels({ tier: "budget", provider: "anthropic" })).toMatchObject([
    { id: expect.stringContaining("haiku") },
  ]);
  await expect(listModels({ tier: "best" as never })).rejects.toThrow("premium");
});

test("an alias of the caller's replaces a built-in one", async () => {
  expect(await listAliases({ catalog })).toEqual([
    { alias: "sonnet", model: expect.stringContaining("sonnet") },
    { alias: "opus", model: "ollama/qwen3" },
    { alias: "haiku", model: expect.stringContaining("haiku") },
    { alias: "local", model: "ollama/qwen3" },
  ]);
});
