import { checkOptions, oneOf, type Rules, rule } from "../core/check-options.js";
import { ALIASES, expandAlias, TIERS, type Tier } from "./catalog.js";
import { describeModel, type ModelInfo } from "./describe-model.js";
import type { ModelOptions } from "./model.js";
import { MODEL_RULES } from "./options.js";
import { PROVIDERS } from "./providers.js";

export interface ListModelsOptions extends Pick<ModelOptions, "catalog"> {
  tier?: Tier;
  provider?: string;
}

export interface ModelAlias {
  readonly alias: string;
  /** What it stands for. */
  readonly model: string;
}

/** Each provider's default and its model of each tier, and then those of `catalog`. Any other id runs too. */
export async function listModels(options: ListModelsOptions = {}): Promise<ModelInfo[]> {
  const rules: Rules<ListModelsOptions> = { catalog: MODEL_RULES.catalog, tier: oneOf(TIERS), provider: rule.text };
  checkOptions("listModels()", options, rules);
  const { catalog, tier, provider } = options;
  const named = PROVIDERS.flatMap(({ name, defaultModel, tiers = {} }) =>
    [defaultModel ?? [], Object.values(tiers)].flat().map((id) => `${name}/${id}`),
  );
  const all = await Promise.all(
    [...named, ...Object.keys(catalog ?? {})].map((model) => describeModel({ model, catalog }, {})),
  );
  const distinct = new Map(all.map((info) => [`${info.provider}/${info.id}`, info]));
  return [...distinct.values()].filter(
    (info) => (tier === undefined || info.tier === tier) && (provider === undefined || info.provider === provider),
  );
}

/** The built-in aliases, and those of `catalog`. */
export async function listAliases(options: Pick<ModelOptions, "catalog"> = {}): Promise<ModelAlias[]> {
  checkOptions("listAliases()", options, { catalog: MODEL_RULES.catalog });
  const added = Object.values(options.catalog ?? {}).flatMap(({ aliases = [] }) => aliases);
  return [...new Set([...ALIASES.keys(), ...added])].map((alias) => ({
    alias,
    model: expandAlias(alias, options.catalog),
  }));
}
