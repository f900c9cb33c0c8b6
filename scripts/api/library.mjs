import { readFileSync } from "node:fs";
import ts from "typescript";
import { TypeLines } from "./type-lines.mjs";

/** The source file of each entry point in package.json, by the name that users import. */
function entryPoints() {
  const { name, exports } = JSON.parse(readFileSync("package.json", "utf8"));
  return Object.entries(exports)
    .filter(([, target]) => target.types)
    .map(([path, { types }]) => [name + path.slice(1), types.replace("./dist/types", "src").replace(".d.ts", ".ts")]);
}

export function compile() {
  const { config } = ts.readConfigFile("tsconfig.json", ts.sys.readFile);
  const { options, fileNames } = ts.parseJsonConfigFileContent(config, ts.sys, process.cwd());
  return ts.createProgram(fileNames, options);
}

export function libraryLines(program, entries = entryPoints()) {
  const checker = program.getTypeChecker();
  const exported = new Map();
  for (const [entry, file] of entries) {
    for (const alias of checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file)))) {
      const symbol = alias.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(alias) : alias;
      const isTypeOnly =
        !(symbol.flags & ts.SymbolFlags.Value) || alias.declarations.some(ts.isTypeOnlyExportDeclaration);
      const known = exported.get(alias.name) ?? { symbol, isTypeOnly, entries: [] };
      if (known.symbol !== symbol) throw new Error(`Two different things are exported as ${alias.name}.`);
      exported.set(alias.name, { ...known, entries: [...known.entries, entry] });
    }
  }
  const all = [...exported].sort(([a], [b]) => (a < b ? -1 : 1));
  const types = new TypeLines(checker);
  for (const [name, { symbol }] of all) if (symbol.flags & ts.SymbolFlags.Type) types.name(symbol, name);
  for (const [name, { symbol, isTypeOnly }] of all) if (!isTypeOnly) types.value(symbol, name);
  return [
    ...all.map(
      ([name, { isTypeOnly, entries }]) => `${name} is a ${isTypeOnly ? "type" : "value"} of: ${entries.join(" | ")}`,
    ),
    ...types.finish(),
  ];
}
