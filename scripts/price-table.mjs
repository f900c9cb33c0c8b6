import { build } from "esbuild";

export const PRICES_PACKAGE = "node_modules/@pydantic/genai-prices";

/** Replaces src/models/price-table.ts with what it returns. Each host's models are a chunk of their own. */
export async function inlinePriceTable() {
  const entryPoints = ["src/models/price-table.ts"];
  const [{ text }] = (await build({ entryPoints, bundle: true, format: "esm", write: false })).outputFiles;
  const { loadHosts } = await import(`data:text/javascript;base64,${Buffer.from(text).toString("base64")}`);
  const hosts = await loadHosts();
  const rows = hosts.map(
    (host, at) => `{ ...${JSON.stringify(host)}, models: async () => (await import("prices:${at}")).default }`,
  );
  return {
    name: "inline-price-table",
    setup(plugin) {
      plugin.onLoad({ filter: /models\/price-table\.ts$/ }, () => ({
        contents: `export const loadHosts = async () => [${rows.join(",")}];`,
      }));
      plugin.onResolve({ filter: /^prices:/ }, ({ path }) => {
        const host = hosts[Number(path.slice("prices:".length))];
        return { path: `prices-${host.id}`, namespace: "prices", pluginData: host };
      });
      plugin.onLoad({ filter: /^/, namespace: "prices" }, async ({ pluginData: host }) => ({
        contents: `export default JSON.parse(${JSON.stringify(JSON.stringify(await host.models()))});`,
      }));
    },
  };
}
