import { build } from "esbuild";

export const PRICES_PACKAGE = "node_modules/@pydantic/genai-prices";

/** Replaces src/models/price-table.ts with what it returns. A host's models stay text until they are asked for. */
export async function inlinePriceTable() {
  const entryPoints = ["src/models/price-table.ts"];
  const [{ text }] = (await build({ entryPoints, bundle: true, format: "esm", write: false })).outputFiles;
  const { loadHosts } = await import(`data:text/javascript;base64,${Buffer.from(text).toString("base64")}`);
  const rows = (await loadHosts()).map(({ models, ...host }) => [host, JSON.stringify(models())]);
  const contents = `export const loadHosts = async () =>
    ${JSON.stringify(rows)}.map(([host, models]) => ({ ...host, models: () => JSON.parse(models) }));`;
  return {
    name: "inline-price-table",
    setup: (plugin) => plugin.onLoad({ filter: /models\/price-table\.ts$/ }, () => ({ contents })),
  };
}
