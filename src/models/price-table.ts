import type { ModelInfo, Provider } from "@pydantic/genai-prices";

export type ListedModel = Pick<ModelInfo, "match" | "prices" | "context_window">;

export interface ListedHost
  extends Pick<Provider, "id" | "api_pattern" | "provider_match" | "model_match" | "fallback_model_providers"> {
  readonly models: () => Promise<readonly ListedModel[]>;
}

/**
 * The hosts and models of `@pydantic/genai-prices`. Loading that package costs more than all the rest of a short run,
 * so the build replaces this file with its result: see scripts/price-table.mjs.
 */
export async function loadHosts(): Promise<readonly ListedHost[]> {
  const providers = await (await import("@pydantic/genai-prices")).waitForUpdate();
  return (providers ?? []).map(
    ({ id, api_pattern, provider_match, model_match, fallback_model_providers, models }) => ({
      id,
      api_pattern,
      provider_match,
      model_match,
      fallback_model_providers,
      models: async () => models.map(({ match, prices, context_window }) => ({ match, prices, context_window })),
    }),
  );
}
