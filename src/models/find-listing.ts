import type { ConditionalPrice, MatchLogic, ModelPrice } from "@pydantic/genai-prices";
import type { ListedHost, ListedModel } from "./price-table.js";

export interface Listing {
  readonly rates: ModelPrice;
  readonly window: number | undefined;
}

/** A host by its address or its name. With neither, it is the model's maker. */
export interface Whose {
  readonly url?: string;
  readonly name?: string;
}

/** What the price table says of a model at a moment. */
export async function findListing(
  hosts: readonly ListedHost[],
  modelId: string,
  whose: Whose,
  at: Date,
): Promise<Listing | undefined> {
  const id = modelId.trim().toLowerCase();
  const host = hostOf(hosts, id, whose);
  if (!host) return undefined;
  const resold = (host.fallback_model_providers ?? []).flatMap((name) => hosts.filter((other) => other.id === name));
  // The table writes some dated ids with hyphens that their vendors leave out.
  const hyphenated = id.replace(/-(20\d\d)(0[1-9]|1[0-2])([0-3]\d)(?=[-:]|$)/g, "-$1-$2-$3");
  for (const spelling of new Set([id, hyphenated])) {
    for (const { models } of [host, ...resold]) {
      const model = (await models()).find(({ match }) => fits(spelling, match));
      if (model) return { rates: ratesAt(model, at), window: model.context_window };
    }
  }
  return undefined;
}

function hostOf(hosts: readonly ListedHost[], id: string, { url, name }: Whose): ListedHost | undefined {
  if (url) return hosts.find((host) => RegExp(`^(?:${host.api_pattern})`).test(url));
  if (!name) return hosts.find((host) => fits(id, host.model_match));
  const wanted = name.trim().toLowerCase();
  return hosts.find((host) => host.id === wanted) ?? hosts.find((host) => fits(wanted, host.provider_match));
}

/** `text` is in lower case. */
function fits(text: string, rule: MatchLogic | undefined): boolean {
  if (!rule) return false;
  if ("equals" in rule) return text === rule.equals.toLowerCase();
  if ("starts_with" in rule) return text.startsWith(rule.starts_with.toLowerCase());
  if ("ends_with" in rule) return text.endsWith(rule.ends_with.toLowerCase());
  if ("contains" in rule) return text.includes(rule.contains.toLowerCase());
  if ("regex" in rule) return RegExp(rule.regex).test(text);
  return "or" in rule ? rule.or.some((part) => fits(text, part)) : rule.and.every((part) => fits(text, part));
}

function ratesAt({ prices }: ListedModel, at: Date): ModelPrice {
  if (!Array.isArray(prices)) return prices;
  return (prices.findLast(({ constraint }) => holds(constraint, at)) ?? prices[0])?.prices ?? {};
}

function holds(constraint: ConditionalPrice["constraint"], at: Date): boolean {
  if (!constraint) return true;
  if (constraint.type === "start_date") return at.getTime() >= Date.parse(constraint.start_date);
  const today = at.toISOString().slice(0, "yyyy-mm-ddT".length);
  const [from, until] = [Date.parse(today + constraint.start_time), Date.parse(today + constraint.end_time)];
  const [hasBegun, hasEnded] = [at.getTime() >= from, at.getTime() >= until];
  return from <= until ? hasBegun && !hasEnded : hasBegun || !hasEnded;
}
