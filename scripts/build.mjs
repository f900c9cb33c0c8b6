// Bundles each entry point. Code behind a dynamic import stays a chunk of its own, so it loads on first use.
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { requireBuiltIns, withLazyBuiltIns } from "./lazy-built-ins.mjs";
import { licensesOf } from "./licenses.mjs";
import { inlinePriceTable, PRICES_PACKAGE } from "./price-table.mjs";
import { keepStartUpTogether } from "./start-up-chunk.mjs";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const wantsTypes = !process.argv.includes("--no-types");
// A quick build leaves the declarations of the last full one, for a project that links to this checkout.
for (const name of existsSync("dist") ? readdirSync("dist") : []) {
  if (wantsTypes || name !== "types") rmSync(`dist/${name}`, { recursive: true });
}

const { dependencies, optionalDependencies, peerDependencies } = JSON.parse(readFileSync("package.json", "utf8"));
const options = {
  entryPoints: {
    index: "src/index.ts",
    errors: "src/errors.ts",
    types: "src/types.ts",
    testing: "src/testing/index.ts",
    cli: "src/cli/main.ts",
  },
  outdir: "dist",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  // The rest is bundled: the MCP and ACP SDKs take 25 MB when installed, and we use a small part of them. The small
  // packages that every run loads would cost more to find, file by file, than to run.
  external: Object.keys({ ...dependencies, ...optionalDependencies, ...peerDependencies }),
  metafile: true,
  logLevel: "warning",
};
const plugins = await Promise.all([requireBuiltIns, inlinePriceTable(), keepStartUpTogether(options)]);
const library = await build({ ...options, plugins, write: false });
mkdirSync("dist", { recursive: true });
for (const { path, text } of library.outputFiles) writeFileSync(path, withLazyBuiltIns(text));
// One runs in Temporal's sandbox and one in a thread, so they share no chunk with the rest.
const apart = { "temporal-workflow": "src/cluster/workflow/index.ts", "html-worker": "src/tools/web/html-worker.ts" };
await build({ ...options, entryPoints: apart, splitting: false });
chmodSync("dist/cli.js", 0o755);

const dashboard = await build({
  entryPoints: {
    index: "web/index.html",
    icon: "web/icon.svg",
    main: "web/main.tsx",
    style: "web/styles/main.css",
  },
  outdir: "dist/web",
  loader: { ".html": "copy", ".svg": "copy" },
  bundle: true,
  minify: true,
  format: "esm",
  target: ["chrome123", "firefox124", "safari17.5"],
  banner: { js: "/*! Includes Preact (MIT, Jason Miller) and eventsource-parser (MIT, Espen Hovlandsdal). */" },
  metafile: true,
  logLevel: "warning",
});
writeFileSync("dist/THIRD-PARTY-LICENSES.txt", licensesOf([library, dashboard], [PRICES_PACKAGE]));

if (wantsTypes) {
  const { writeDeclarations } = await import("./declarations.mjs");
  writeDeclarations(["index", "errors", "types", "testing"].map((name) => options.entryPoints[name]));
}
