import { calcPrice, waitForUpdate } from "@pydantic/genai-prices";
import fc from "fast-check";
import { expect, test } from "vitest";
import { findListing } from "./find-listing.js";
import { loadHosts } from "./price-table.js";

const providers = (await waitForUpdate()) ?? [];
const hosts = await loadHosts();

async function expectSame(id: string, whose: { url?: string; name?: string }, timestamp: Date) {
  const theirs = calcPrice({}, id, { providerApiUrl: whose.url, providerId: whose.name, timestamp });
  const wanted = theirs ? { rates: theirs.model_price, window: theirs.model.context_window } : undefined;
  expect(await findListing(hosts, id, whose, timestamp), `${id} ${JSON.stringify(whose)}`).toEqual(wanted);
}

test("each model of each host is listed as the table's own code lists it", async () => {
  expect(providers.length).toBeGreaterThan(20);
  for (const { id: name, models } of providers) for (const { id } of models) await expectSame(id, { name }, new Date());
});

test("so are dated, unknown and resold models, by address and by maker, at any time", async () => {
  const models = providers.filter(({ id }) => id !== "openrouter").flatMap(({ models }) => models);
  const timed = models.filter(({ prices }) => Array.isArray(prices));
  const ids = fc
    .tuple(
      fc.oneof(fc.constantFrom(...models), fc.constantFrom(...timed)),
      fc.constantFrom("", "", "", "-20250929", "-20240806", "-latest", ":free", " "),
      fc.boolean(),
    )
    .map(([{ id }, ending, isLoud]) => (isLoud ? id.toUpperCase() : id) + ending);
  const urls = ["api.anthropic.com", "api.openai.com/v1", "api.deepseek.com", "x.openai.azure.com", "gateway.test"];
  const whose = fc.constantFrom(
    ...[{}, {}, {}, {}],
    ...urls.map((url) => ({ url: `https://${url}` })),
    ...["Google", "vertex", "bedrock", "azure", "nobody"].map((name) => ({ name })),
  );
  const moments = fc.nat(3 * 365 * 48).map((halfHours) => new Date(Date.UTC(2025, 0) + halfHours * 1_800_000));
  await fc.assert(fc.asyncProperty(ids, whose, moments, expectSame), { seed: 11, numRuns: 2000 });
});
