import type { ModelPrice } from "@pydantic/genai-prices";
import { inputTokens, type Usage } from "../core/spend.js";
import { once } from "../core/values.js";
import { publishedWindow } from "./catalog.js";
import { findListing, type Listing, type Whose } from "./find-listing.js";
import { isSelfHosted, type Route } from "./route.js";

const loadHosts = once(async () => (await import("./price-table.js")).loadHosts());

/** Some rates change with the date or the time of day, always on a half hour. */
const RATES_LAST_MS = 30 * 60_000;
const known = new Map<string, { readonly period: number; readonly listing: Promise<Listing | undefined> }>();
const FREE: ModelPrice = { input_mtok: 0, output_mtok: 0 };

/** A model's prices now, or `undefined` when they are unknown. */
export async function ratesFor(route: Route): Promise<ModelPrice | undefined> {
  if (route.entry?.price) {
    const { input, output, cacheRead, cacheWrite } = route.entry.price;
    return { input_mtok: input, output_mtok: output, cache_read_mtok: cacheRead, cache_write_mtok: cacheWrite };
  }
  if (isSelfHosted(route)) return FREE;
  const rates = (await listingOf(route))?.rates;
  return rates?.input_mtok === undefined ? undefined : rates;
}

/** On the user's own server the window is whatever it was started with, so the model's own would mislead. */
export async function windowOf(route: Route): Promise<number | undefined> {
  if (route.entry?.contextWindow || isSelfHosted(route)) return route.entry?.contextWindow;
  return publishedWindow(route.id) ?? (await listingOf(route))?.window;
}

/** The table is slow, so answers are kept. */
function listingOf(route: Route): Promise<Listing | undefined> {
  const host = route.apiType !== "ai-sdk" ? route.baseURL.href : providerNameOf(route.source);
  const key = `${host} ${route.id}`;
  const period = Math.floor(Date.now() / RATES_LAST_MS);
  let entry = known.get(key);
  if (entry?.period !== period) {
    const whose = route.apiType === "ai-sdk" ? { name: host } : { url: host };
    // A table that cannot price a model must not cost the caller a reply that is already paid for.
    entry = { period, listing: lookUp(route.id, whose).catch(() => undefined) };
    known.set(key, entry);
  }
  return entry.listing;
}

/** An AI SDK model calls its provider `anthropic.messages`, say. */
export function providerNameOf(source: string | { readonly provider: string }): string {
  return typeof source === "string" ? source : String(source.provider).replace(/\..*/, "");
}

/** The host's own listing if the table has one; behind a gateway, that of the model's maker. */
async function lookUp(id: string, whose: Whose): Promise<Listing | undefined> {
  const [hosts, now] = [await loadHosts(), new Date()];
  const bare = id.replace(/^(anthropic|openai|google|deepseek|models)\//, "");
  return (await findListing(hosts, id, whose, now)) ?? findListing(hosts, bare, {}, now);
}

/** Dollars per million tokens. A tier is chosen by the size of the whole input, and then applies to every token. */
export function rateAt(price: ModelPrice[string], contextTokens: number): number {
  if (typeof price !== "object") return price ?? 0;
  return price.tiers.findLast((tier) => contextTokens > tier.start)?.price ?? price.base;
}

/** The cost of one request. */
export function costUsd(rates: ModelPrice, usage: Usage): number {
  const context = inputTokens(usage);
  const microUsd =
    usage.input_tokens * rateAt(rates.input_mtok, context) +
    usage.cache_read_input_tokens * rateAt(rates.cache_read_mtok ?? rates.input_mtok, context) +
    usage.cache_creation_input_tokens * rateAt(rates.cache_write_mtok ?? rates.input_mtok, context) +
    usage.output_tokens * rateAt(rates.output_mtok, context);
  return microUsd / 1e6 + rateAt(rates.requests_kcount, context) / 1000;
}
