const IMPORT = /^import (\{[^}]*\}) from "(node:[\w/]+)";$/gm;
/** Node has these loaded before any program starts. */
const ALWAYS_LOADED = new Set(
  ["fs", "path", "url", "util", "buffer", "events", "process"].map((name) => `node:${name}`),
);

/**
 * An `import` of a built-in reads every one of its exports, and some of those load much more: `node:http` loads all of
 * `fetch`. This rewrites a bundle's imports to take only what they name, and to load a module at the first call of one
 * of its plain functions.
 */
export function withLazyBuiltIns(code) {
  return code.replace(IMPORT, (_, list, module) => {
    const bindings = [...list.matchAll(/([\w$]+)(?: as ([\w$]+))?/g)].map(([, name, local = name]) => {
      const value = `process.getBuiltinModule("${module}").${name}`;
      return `${local} = ${canWait(module, name) ? `(...args) => ${value}(...args)` : value}`;
    });
    return bindings.length > 0 ? `const ${bindings.join(", ")};` : "";
  });
}

/** Lets a bundled CommonJS package have its built-ins, each on first use, although a module has no `require`. */
export const requireBuiltIns = {
  name: "require-built-ins",
  setup(plugin) {
    plugin.onResolve({ filter: /^node:/ }, ({ kind, path }) =>
      kind === "require-call" ? { path, namespace: "built-in" } : undefined,
    );
    plugin.onLoad({ filter: /^node:/, namespace: "built-in" }, ({ path }) => {
      const module = `process.getBuiltinModule("${path}")`;
      const onFirstUse = `new Proxy({}, { get: (_, name) => ${module}[name] })`;
      return { contents: `module.exports = ${ALWAYS_LOADED.has(path) ? module : onFirstUse};` };
    });
  },
};

/** Not a class, nor a function with members, such as the one that `promisify` looks for. */
function canWait(module, name) {
  const value = process.getBuiltinModule(module)[name];
  if (ALWAYS_LOADED.has(module) || typeof value !== "function" || !/^[a-z]/.test(name)) return false;
  return Reflect.ownKeys(value).every((key) => ["length", "name", "prototype"].includes(key));
}
