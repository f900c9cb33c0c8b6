import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { describeModel } from "../src/index.js";
import { startScriptedModel } from "../src/testing/index.js";
import { cliPath } from "./support/cli.js";
import { tempDir, writeFiles } from "./support/files.js";
import { projectRoot } from "./support/needs.js";

const built = pathToFileURL(join(projectRoot, "dist/index.js")).href;

/** What a new process has loaded by its end: the package's own files, other packages, and Node's modules. */
async function loadedBy(args: string[]) {
  const dir = tempDir();
  writeFiles(dir, {
    "spy.cjs": `const { writeFileSync } = require("node:fs");
      const session = new (require("node:inspector").Session)();
      process.on("exit", () => {
        const [builtIns, urls] = [[...process.moduleLoadList], []];
        session.connect();
        session.on("Debugger.scriptParsed", ({ params }) => urls.push(params.url));
        session.post("Debugger.enable");
        session.disconnect();
        writeFileSync("loaded.json", JSON.stringify({ builtIns, urls }));
      });`,
  });
  const env = { PATH: process.env.PATH, HOME: dir };
  await promisify(execFile)(process.execPath, ["--require", "./spy.cjs", ...args], { cwd: dir, env });
  const { builtIns, urls } = JSON.parse(readFileSync(join(dir, "loaded.json"), "utf8"));
  const packages = urls.flatMap((url: string) => /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(url)?.[1] ?? []);
  const files = urls.filter((url: string) => url.startsWith(new URL(".", built).href));
  return { files, packages: [...new Set(packages)], builtIns: builtIns.join("\n") };
}

test("the help loads a few files, no package and no store", async () => {
  const { files, packages, builtIns } = await loadedBy([cliPath, "--help"]);
  expect(files.length).toBeGreaterThan(0);
  expect(files.length).toBeLessThanOrEqual(7);
  expect(packages).toEqual([]);
  expect(builtIns).not.toMatch(/NativeModule (sqlite|http|crypto|child_process)$/m);
});

test("a run loads a few files, no package but the store's driver, and not Node's fetch", async () => {
  const model = await startScriptedModel(["Hello."]);
  onTestFinished(() => model.close());
  const program = `import { run } from "${built}";
    const result = await run({ prompt: "Hi", options: { ...${JSON.stringify(model.options)}, model: "sonnet", tools: [] } });
    if (result.text !== "Hello.") throw new Error(JSON.stringify(result));`;
  const { files, packages, builtIns } = await loadedBy(["--input-type=module", "-e", program]);
  expect(files.length).toBeGreaterThan(0);
  expect(files.length).toBeLessThanOrEqual(16);
  expect(packages.filter((name) => !/libsql|detect-libc|neon-rs/.test(String(name)))).toEqual([]);
  expect(builtIns).toMatch(/NativeModule http$/m);
  expect(builtIns).not.toContain("undici");
});

test.each([
  { model: "claude-sonnet-4-5-20250929" },
  { model: "gpt-4o-2024-08-06" },
  { model: "gemini-2.5-flash" },
  { model: "openrouter/anthropic/claude-sonnet-4" },
  { model: "gpt-4.1-mini", baseURL: "https://gateway.test" },
])("the price table that the build inlines prices $model as the package's does", async (options) => {
  const info = await (await import(built)).describeModel(options, {});
  expect(info.price?.output).toBeGreaterThan(0);
  expect(info).toEqual(await describeModel(options, {}));
});
