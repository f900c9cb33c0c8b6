import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { build } from "esbuild";

/**
 * esbuild makes a chunk for each set of lazy modules that share some code, which cuts what the library needs at
 * start-up into over a hundred files, and Node pays for each. When every lazy module is seen to import the whole of
 * `entry`, those sets are all alike, and the files become a few. `companions` are entry points to treat likewise.
 */
export async function keepStartUpTogether(options, entry, companions) {
  const { inputs } = (await build({ ...options, splitting: false, write: false, metafile: true })).metafile;
  const importsOf = (file, kind) =>
    inputs[file].imports.filter((each) => !each.external && each.kind === kind).map(({ path }) => path);
  const eager = new Set([entry]);
  for (const file of eager) for (const path of importsOf(file, "import-statement")) eager.add(path);
  const lazy = Object.keys(inputs).flatMap((file) => importsOf(file, "dynamic-import"));
  const paths = (files) => new Set(files.map((file) => resolve(file)));
  const widened = paths([...lazy, ...companions].filter((file) => !eager.has(file)));
  // To import the entry from inside it would change the order in which its modules run, so these get a stand-in.
  const inside = paths(lazy.filter((file) => eager.has(file)));

  const line = `import ${JSON.stringify(resolve(entry))};`;
  return {
    name: "keep-start-up-together",
    setup(plugin) {
      plugin.onResolve({ filter: /^\..*\.js$/ }, ({ kind, path, resolveDir }) => {
        const file = resolve(resolveDir, path).replace(/js$/, "ts");
        return kind === "dynamic-import" && inside.has(file) ? { path: file, suffix: "?stand-in" } : undefined;
      });
      plugin.onLoad({ filter: /\.ts$/ }, async ({ path, suffix }) => {
        if (suffix) return { contents: `${line}export * from ${JSON.stringify(path)};` };
        return widened.has(path) ? { contents: line + (await readFile(path, "utf8")), loader: "ts" } : undefined;
      });
    },
  };
}
