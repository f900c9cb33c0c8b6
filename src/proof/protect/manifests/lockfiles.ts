import { parseToml } from "./parse-toml.js";
import { NODE_RUNNER, PYTHON_RUNNER, RUST_RUNNER } from "./runner-packages.js";
import { leavesOf, listOf, type Settings, type Source, tableOf, valueAt } from "./settings.js";

// A registry's address may change with a mirror, so an entry is pinned by its version and its hash.

export function readNpmLock({ text }: Source): Settings {
  const lock: unknown = JSON.parse(text || "{}");
  const [fixed, kept]: [Record<string, unknown>, Record<string, unknown>] = [{}, {}];
  const legacy = Object.entries(tableOf(valueAt(lock, "dependencies"))).map(([name, entry]): [string, unknown] => [
    `node_modules/${name}`,
    entry,
  ]);
  const packages = valueAt(lock, "packages");
  for (const [location, entry] of packages ? Object.entries(tableOf(packages)) : legacy) {
    const names = location.split(/(?:^|\/)node_modules\//).slice(1);
    const { version, integrity, resolved, name: alias, bin } = tableOf(entry);
    const [top = "", name = ""] = [names[0], names.at(-1)];
    const isRedirected = alias !== undefined || (resolved !== undefined && !isFromRegistry(name, String(resolved)));
    if (NODE_RUNNER.test(top) && names.length === 1) kept[location] = { version, integrity };
    if (isRedirected && names.some((part) => NODE_RUNNER.test(part)))
      fixed[`the source of ${location}`] = resolved ?? alias;
    if (isRedirected && name && bin) fixed[`the programs of ${location}`] = bin;
  }
  return { fixed, kept };
}

export function readYarnLock({ text }: Source): Settings {
  const [fixed, kept]: [Record<string, unknown>, Record<string, unknown>] = [{}, {}];
  for (const [, header = "", body = ""] of text.matchAll(/^([^\s#].*):\n((?: .*\n?)*)/gm)) {
    const field = (key: string): string | undefined => new RegExp(`^  ${key}:? "?([^"\\n]*)`, "m").exec(body)?.[1];
    for (const specifier of header.replaceAll('"', "").split(", ")) {
      const name = packageName(specifier);
      if (!NODE_RUNNER.test(name)) continue;
      kept[name] = [...listOf(kept[name]), `${field("version")} ${field("(?:integrity|checksum)")}`];
      const origin = field("(?:resolved|resolution)") ?? "";
      const isUsual = isFromRegistry(name, origin) || origin.startsWith(`${name}@npm:`) || origin.includes("builtin<");
      if (!isUsual) fixed[`the source of ${specifier}`] = origin;
    }
  }
  return { fixed, kept };
}

export async function readPnpmLock({ text }: Source): Promise<Settings> {
  // The search for repeated keys takes time by the square of the number of packages.
  const lock: unknown = (await import("yaml")).parse(text, { uniqueKeys: false });
  const [fixed, kept]: [Record<string, unknown>, Record<string, unknown>] = [{}, {}];
  for (const [key, entry] of Object.entries(tableOf(valueAt(lock, "packages")))) {
    const id = key.replace(/^\/|\(.*/g, "");
    if (NODE_RUNNER.test(packageName(id)))
      kept[id] = valueAt(entry, "resolution.integrity") ?? valueAt(entry, "resolution");
  }
  for (const [keys, value] of leavesOf(valueAt(lock, "importers") ?? { ".": lock })) {
    const [importer, , name = "", field] = keys;
    if (field !== "version" || !NODE_RUNNER.test(name)) continue;
    const version = String(value).replace(/\(.*/, "");
    (/^\d/.test(version) ? kept : fixed)[`${name} in ${importer}`] = version;
  }
  return { fixed, kept };
}

/** Poetry's, uv's, PDM's and Cargo's. */
export function readTomlLock({ path, text }: Source): Settings {
  const runner = path.endsWith("Cargo.lock") ? RUST_RUNNER : PYTHON_RUNNER;
  const kept: Record<string, unknown> = {};
  const fixed: Record<string, unknown> = {};
  for (const entry of listOf(parseToml(text).package)) {
    const { name, version, source } = tableOf(entry);
    if (!runner.test(String(name))) continue;
    const hashes = leavesOf(entry).filter(([keys]) => /^(hash|checksum)$/.test(keys.at(-1) ?? ""));
    kept[String(name)] = [...listOf(kept[String(name)]), version, ...hashes.map(([, hash]) => hash)];
    if (source && !/registry|legacy/.test(JSON.stringify(source))) fixed[`the source of ${name}`] = source;
  }
  return { fixed, kept };
}

function packageName(specifier: string): string {
  return /^@?[^@]*/.exec(specifier)?.[0] ?? "";
}

function isFromRegistry(name: string, url: string): boolean {
  return /^https?:/.test(url) && url.replace(/%2f/i, "/").includes(`/${name}/-/`);
}
