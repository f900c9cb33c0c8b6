import { readFileSync, rmSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { parse } from "yaml";
import { commandLines } from "./commands.mjs";
import { compile, libraryLines } from "./library.mjs";
import { routeLines } from "./routes.mjs";
import { schemaLines } from "./schema-lines.mjs";
import { eventTypes, keysOf, literalsOf, variables } from "./source-facts.mjs";

const SOURCES = {
  buildProgram: "cli/program",
  EXIT: "cli/exit-codes",
  openApiOf: "service/http/openapi",
  ROUTES: "service/http/routes/index",
  RUN_TOOLS: "service/mcp/run-tools",
  workflowJsonSchema: "workflow/json-schema",
  SETTING_NAMES: "agent/settings-trust",
  getAllBaseTools: "client/base-tools",
  BUILT_IN_CONNECTORS: "connectors/builtin",
  MIGRATIONS: "store/migrations",
};

async function loadSources() {
  // From there it finds package.json and the packages.
  const outfile = `api/sources-${process.pid}.mjs`;
  const contents = Object.entries(SOURCES).map(([name, file]) => `export { ${name} } from "./src/${file}.ts";`);
  const stdin = { contents: contents.join("\n"), resolveDir: "." };
  await build({ stdin, outfile, bundle: true, format: "esm", platform: "node", packages: "external" });
  return import(pathToFileURL(outfile).href).finally(() => rmSync(outfile));
}

function workflowLines({ $defs, definitions = $defs, ...schema }) {
  const shared = Object.entries(definitions ?? {}).flatMap(([name, part]) => schemaLines(`#${name}`, part));
  return [...schemaLines("workflow", schema), ...shared];
}

async function connectorLines(name, load) {
  const { settings, actions } = (await load()).default;
  const fields = (path, all) =>
    Object.entries(all).flatMap(([key, { required, ...field }]) => schemaLines(`${path}.${key}`, field, !required));
  return [
    ...fields(`${name} settings`, settings),
    ...Object.entries(settings).flatMap(([key, { env }]) =>
      (env ?? []).map((from) => `${name} settings.${key} reads ${from}`),
    ),
    ...Object.entries(actions).flatMap(([action, { input, outputs }]) => [
      `${name}.${action}`,
      ...fields(`${name}.${action} with`, input),
      ...outputs.map((output) => `${name}.${action} hands off ${output}`),
    ]),
  ];
}

function actionLines() {
  const { inputs = {}, outputs = {} } = parse(readFileSync("action.yml", "utf8"));
  return [
    ...Object.entries(inputs).map(([name, { required }]) => `action input ${name}${required ? "" : "?"}: string`),
    ...Object.keys(outputs).map((name) => `action output ${name}`),
  ];
}

/** The public surface, by file: sorted lines that each state one fact. It reads from the project's root. */
export async function buildReport() {
  const [sources, program] = [await loadSources(), compile()];
  const tools = (kind, all) => all.flatMap(({ name, inputSchema }) => schemaLines(`${kind} ${name}`, inputSchema));
  const connectors = Object.entries(sources.BUILT_IN_CONNECTORS).map((entry) => connectorLines(...entry));
  const settings = [
    ...sources.SETTING_NAMES,
    ...keysOf(program, "CastSettings"),
    ...keysOf(program, "RegistrySettings"),
  ];
  const files = {
    "library.txt": libraryLines(program),
    "cli.txt": [
      ...commandLines(sources.buildProgram()),
      ...Object.entries(sources.EXIT).map(([meaning, code]) => `exit code ${code} is ${meaning}`),
      ...actionLines(),
    ],
    "http.txt": routeLines(sources.openApiOf(sources.ROUTES)),
    "workflow.txt": workflowLines(sources.workflowJsonSchema()),
    "connectors.txt": (await Promise.all(connectors)).flat(),
    "tools.txt": [...tools("agent", sources.getAllBaseTools()), ...tools("mcp", sources.RUN_TOOLS)],
    "settings.txt": [
      ...settings.map((key) => `setting ${key}`),
      ...variables(program).map((name) => `variable ${name}`),
    ],
    "store.txt": [
      ...[...sources.MIGRATIONS.join().matchAll(/CREATE TABLE store\.(\w+)/g)].map(([, name]) => `table ${name}`),
      ...literalsOf(program, "JournalKind").map((kind) => `journal ${kind}`),
      ...eventTypes(program).map((type) => `event ${type}`),
    ],
  };
  return Object.fromEntries(Object.entries(files).map(([name, lines]) => [name, [...new Set(lines)].sort()]));
}
