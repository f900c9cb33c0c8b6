import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { build } from "esbuild";

const importOf = (file) => `import ${JSON.stringify(resolve(file))};`;
const isOfCli = (file) => file.startsWith("src/cli/");

/**
 * esbuild makes a chunk for each set of lazy modules that share some code, which cuts what is needed at start-up into
 * over a hundred files, and Node pays for each. When every lazy module is seen to import the whole of the library's
 * entry, and the CLI's to import all its commands, those sets are all alike, and the files become a few.
 */
export async function keepStartUpTogether(options) {
  const { inputs } = (await build({ ...options, splitting: false, write: false, metafile: true })).metafile;
  const importsOf = (file, kind) =>
    inputs[file].imports.filter((each) => !each.external && each.kind === kind).map(({ path }) => path);
  const loadedBy = (...roots) => {
    const files = new Set(roots);
    for (const file of files) for (const path of importsOf(file, "import-statement")) files.add(path);
    return files;
  };
  const { index, testing } = options.entryPoints;
  const commands = "src/cli/program.ts";
  const cli = loadedBy(commands);
  const shared = [...cli].filter((file) => file.startsWith("src/") && !isOfCli(file));
  const library = loadedBy(index, ...shared);
  const lazy = Object.keys(inputs).flatMap((file) => importsOf(file, "dynamic-import"));
  const widening = (file) => importOf(index) + (isOfCli(file) ? importOf(commands) : "");
  const isEager = (file) => library.has(file) || cli.has(file);
  const byPath = (files) => new Map(files.map((file) => [resolve(file), widening(file)]));
  const widened = byPath([...lazy, testing].filter((file) => !isEager(file)));
  widened.set(resolve(index), shared.map(importOf).join(""));
  // To import an entry from inside it would change the order in which its modules run, so these get a stand-in.
  const standIns = byPath(lazy.filter(isEager));

  return {
    name: "keep-start-up-together",
    setup(plugin) {
      plugin.onResolve({ filter: /^\..*\.js$/ }, ({ kind, path, resolveDir }) => {
        const file = resolve(resolveDir, path).replace(/js$/, "ts");
        return kind === "dynamic-import" && standIns.has(file) ? { path: file, suffix: "?stand-in" } : undefined;
      });
      plugin.onLoad({ filter: /\.ts$/ }, async ({ path, suffix }) => {
        if (suffix) return { contents: `${standIns.get(path)}export * from ${JSON.stringify(path)};` };
        if (!widened.has(path)) return undefined;
        return { contents: widened.get(path) + (await readFile(path, "utf8")), loader: "ts" };
      });
    },
  };
}
