import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { Environment } from "../../core/environment.js";
import { ConfigurationError, messageOf } from "../../core/errors.js";
import { proxiedFetch } from "../../core/proxied-fetch.js";
import { isRecord } from "../../core/values.js";
import type { LanguageModelObject } from "../model.js";
import { asRecord, asText } from "../vendor-values.js";

export interface ProviderSettings {
  readonly cwd: string;
  readonly env: Environment;
  /** Default: `<PROVIDER>_API_KEY` in `env`, then whatever the package itself looks for. */
  readonly apiKey?: string;
  readonly headers?: Readonly<Record<string, string>>;
  readonly fetch?: typeof fetch;
}

type Factory = (settings: object) => { languageModel(id: string): LanguageModelObject };

const CONDITIONS = new Set([".", "node", "import", "default"]);

/** A model of the installed `@ai-sdk/<provider>`: the project's copy, else ours. Throws `ConfigurationError`. */
export async function loadLanguageModel(
  provider: string,
  id: string,
  { cwd, env, apiKey, headers, fetch = proxiedFetch(env) }: ProviderSettings,
): Promise<LanguageModelObject> {
  if (!/^[a-z\d][a-z\d-]*$/.test(provider))
    throw new ConfigurationError(
      `"${provider}" is not the name of a provider. To send "${provider}/${id}" as a model id, set the base URL too.`,
    );
  const name = `@ai-sdk/${provider}`;
  const folder = folderOf(name, cwd);
  if (!folder)
    throw new ConfigurationError(
      `The model ${provider}/${id} needs the package ${name}, which is not installed in ${cwd}. ` +
        `Run "npm install ${name}", or set the base URL of a server that takes this id.`,
    );
  try {
    const create = factoryIn(await importPackage(folder), provider);
    const key = apiKey ?? (env[`${provider.toUpperCase().replaceAll("-", "_")}_API_KEY`]?.trim() || undefined);
    return create({ apiKey: key, headers, fetch }).languageModel(id);
  } catch (cause) {
    throw new ConfigurationError(
      `${name} in ${folder} cannot make the model ${id}: ${messageOf(cause).replace(/\.$/, "")}. ` +
        "Reinstall it, or make the model yourself and pass it as the model option.",
      { cause },
    );
  }
}

function folderOf(name: string, cwd: string): string | undefined {
  return [resolve(cwd, "package.json"), import.meta.url]
    .flatMap((from) => createRequire(from).resolve.paths(name) ?? [])
    .map((modules) => join(modules, name))
    .find((folder) => existsSync(join(folder, "package.json")));
}

/** Node cannot resolve an `import` from another folder, and `require.resolve` misses a package that is only ESM. */
async function importPackage(folder: string): Promise<Readonly<Record<string, unknown>>> {
  const manifest = asRecord(JSON.parse(await readFile(join(folder, "package.json"), "utf8")));
  const entry = entryIn(manifest.exports) ?? (asText(manifest.main) || "index.js");
  return import(pathToFileURL(join(folder, entry)).href);
}

function entryIn(exports: unknown): string | undefined {
  if (!isRecord(exports)) return asText(exports) || undefined;
  return Object.entries(exports)
    .map(([condition, target]) => (CONDITIONS.has(condition) ? entryIn(target) : undefined))
    .find(Boolean);
}

/** `createMistral` for mistral, but `createVertex` for google-vertex. */
function factoryIn(module: Readonly<Record<string, unknown>>, provider: string): Factory {
  const names = Object.keys(module).filter((name) => /^create[A-Z]/.test(name) && typeof module[name] === "function");
  const name = names.find((each) => each.toLowerCase() === `create${provider.replaceAll("-", "")}`) ?? names[0];
  if (!name) throw new Error("it exports no function that creates a provider");
  return module[name] as Factory;
}
