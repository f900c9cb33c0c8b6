import { posix } from "node:path";
import { inTime } from "../in-time.js";
import { mentions } from "../reach/reach.js";
import { pick, type Settings, type Source, tableOf, valueAt } from "./settings.js";

const COMPILER = /\b(tsc|tsgo|tsd|ts-jest|ts-node|svelte-check)\b|--typecheck/;
/** Options that say what to emit or what the platform offers. They hide no error in the project's code. */
const HARMLESS =
  /^(lib|types|target|module(Resolution)?|jsx\w*|out\w+|rootDir|\w*[sS]ourceMap|declaration\w*|resolveJsonModule|esModuleInterop|\w+Decorator\w*|incremental)$/;
const STRING = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\\n])*'|`(?:\\.|[^`\\])*`/.source;
const COMMENT = /\/\/.*|\/\*[\s\S]*?\*\//.source;
const NOT_FOR_TESTS = /^(server|build|preview|base|publicDir|css|optimizeDeps|clearScreen)$/;

export function readTsconfig({ path, text, base, reach }: Source): Settings {
  const json = withoutComments(text).replace(new RegExp(`(${STRING})|,(?=\\s*[\\]}])`, "g"), "$1");
  const config: unknown = JSON.parse(json.trim() || "{}");
  if (!base.folders.has(posix.dirname(path))) return { fixed: {} };
  const fixed = pick(config, ["compilerOptions.paths", "compilerOptions.baseUrl", "compilerOptions.rootDirs"]);
  if (valueAt(config, "extends")?.toString().startsWith(".")) fixed.extends = valueAt(config, "extends");
  if (!mentions(reach, COMPILER)) return { fixed };
  const options = Object.keys(tableOf(valueAt(config, "compilerOptions"))).filter((name) => !HARMLESS.test(name));
  const kept = pick(config, ["include", "files", "references"]);
  return {
    fixed: {
      ...fixed,
      ...pick(config, ["extends", "exclude", "ts-node", ...options.map((name) => `compilerOptions.${name}`)]),
      "which files are compiled": kept.include || kept.files ? "those listed" : undefined,
    },
    kept,
  };
}

/** Vitest falls back on Vite's file, where plugins and aliases reach the tests as well as `test` does. */
export async function readViteConfig({ path, text, base, reach }: Source): Promise<Settings> {
  const folder = posix.dirname(path);
  const own = [...base.entries.keys()].find((other) => other.startsWith(posix.join(folder, "vitest.config.")));
  const isRead = own ? (await base.text(own)).includes("vite.config") : mentions(reach, /vitest/);
  if (!isRead || !base.folders.has(folder)) return { fixed: {} };
  const tokens = inTime(() => withoutComments(text).match(new RegExp(`${STRING}|[\\w$]+|\\S`, "g"))) ?? [];
  const deciding: string[] = [];
  let [depth, testDepth, skipDepth] = [0, Number.POSITIVE_INFINITY, Number.POSITIVE_INFINITY];
  for (const [at, token] of tokens.entries()) {
    if (")]}".includes(token)) depth--;
    const endsValue = (start: number): boolean => depth < start || (depth === start && token === ",");
    if (endsValue(skipDepth)) skipDepth = Number.POSITIVE_INFINITY;
    if (endsValue(testDepth)) testDepth = Number.POSITIVE_INFINITY;
    if (tokens[at + 1] === ":" && depth < skipDepth && depth < testDepth) {
      if (token === "test") testDepth = depth;
      else if (NOT_FOR_TESTS.test(token)) skipDepth = depth;
    }
    if (depth < skipDepth && !",;".includes(token)) deciding.push(token.replace(/^'(.*)'$/, '"$1"'));
    if ("([{".includes(token)) depth++;
  }
  return { fixed: { "what Vitest reads (all but server, build, preview and css)": deciding.join(" ") || undefined } };
}

function withoutComments(text: string): string {
  return text.replace(new RegExp(`(${STRING})|${COMMENT}`, "g"), "$1");
}
