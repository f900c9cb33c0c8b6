import { execFile } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { transformSync } from "esbuild";
import ts from "typescript";
import { expect, test } from "vitest";
import { tempDir } from "./support/files.js";
import { LANGUAGES, type Snippet, snippetsOf } from "./support/manual.js";
import { projectRoot } from "./support/needs.js";
import { scripted } from "./support/scripted.js";

const SNIPPETS = snippetsOf(LANGUAGES.code);
const ENTRIES = { "": "index", "/errors": "errors", "/types": "types", "/testing": "testing/index" };
/** A package that a snippet imports, and that this project does not install. */
const DECLARATIONS = `declare module "@opentelemetry/sdk-node" {
  export class NodeSDK { start(): void; shutdown(): Promise<void> }
}`;

/** The compiler's complaints about each snippet. They share one program, since loading the package takes seconds. */
function compile(snippets: readonly Pick<Snippet, "language" | "code">[]): string[][] {
  const names = snippets.map(({ language }, at) => join(projectRoot, `snippet-${at}.m${language}`));
  const files = new Map(snippets.map(({ code }, at) => [names[at], code]));
  files.set(join(projectRoot, "snippets.d.ts"), DECLARATIONS);
  const paths = Object.entries(ENTRIES).map(([path, file]) => [`gatework${path}`, [`${projectRoot}src/${file}.ts`]]);
  const options: ts.CompilerOptions = {
    strict: true,
    checkJs: true,
    noEmit: true,
    module: ts.ModuleKind.NodeNext,
    lib: ["lib.es2024.d.ts"],
    types: ["node"],
    paths: Object.fromEntries(paths),
  };
  const host = ts.createCompilerHost(options);
  host.readFile = (name) => files.get(name) ?? ts.sys.readFile(name);
  host.jsDocParsingMode = ts.JSDocParsingMode.ParseForTypeErrors;
  const program = ts.createProgram([...files.keys()], options, host);
  return names.map((name) => {
    const file = program.getSourceFile(name);
    return [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)].map(({ messageText }) =>
      ts.flattenDiagnosticMessageText(messageText, "\n"),
    );
  });
}

const WRONG = [
  { language: "js", code: 'import { run } from "gatework"; run({ prompt: "a", options: { maxTruns: 1 } });' },
  { language: "js", code: 'import { run } from "gatework"; (await run({ prompt: "a" })).txet;' },
  { language: "ts", code: 'import { gone } from "gatework/testing";' },
  { language: "ts", code: 'await run({ prompt: "a" });' },
  { language: "ts", code: "const length: number = process.env.HOME.length;" },
];

test("every snippet compiles strictly against the public entry points, and wrong ones do not", () => {
  const complaints = compile([...SNIPPETS, ...WRONG]);
  expect(SNIPPETS.flatMap(({ place }, at) => complaints[at].map((text) => `${place}: ${text}`))).toEqual([]);
  expect(complaints.slice(SNIPPETS.length).map((each) => each.length)).toEqual(WRONG.map(() => 1));
}, 180_000);

/** What a snippet needs beyond a model and a folder, by a sign of it in the code. Such a snippet is only compiled. */
const NEEDS = {
  "the network": /https?:\/\/|"npx"/,
  "a package": /@opentelemetry\/sdk-node/,
  "a language server": /LSPTool/,
  "a tracker": /\bfix\(/,
  "a request on stdin": /defineAgent\(/,
  "an earlier run": /exportReplay\(|verifyProof\(/,
  "a model that reviews": /runIssueWorkflow\(|\.runAgent\(/,
};
const ANSWER = '{"blockers":["the scripted answer"]}';
const NOTEBOOK = { nbformat: 4, nbformat_minor: 5, cells: [{ id: "mean", cell_type: "code", source: [] }] };
const PROJECT = { "package.json": '{ "scripts": { "test": "true" } }', "sales.ipynb": JSON.stringify(NOTEBOOK) };

async function expectToRun(code: string): Promise<void> {
  const { env, requests } = await scripted(() => ANSWER);
  const built = transformSync(code, { loader: "ts", tsconfigRaw: { compilerOptions: { verbatimModuleSyntax: true } } });
  const cwd = tempDir({ ...PROJECT, "snippet.mjs": built.code });
  mkdirSync(join(cwd, "node_modules"));
  symlinkSync(projectRoot, join(cwd, "node_modules/gatework"));
  symlinkSync(join(projectRoot, "node_modules/zod"), join(cwd, "node_modules/zod"));

  const options = { cwd, env: { ...process.env, ...env }, timeout: 50_000 };
  const { stdout, stderr } = await promisify(execFile)(process.execPath, ["snippet.mjs"], options);
  expect(stderr).toBe("");
  expect(stdout).not.toMatch(/undefined|errored/);
  if (requests.length > 0 && /console\.log\(.*\b(text|output|blockers)\b/.test(code))
    expect(stdout).toContain("the scripted answer");
}

const RUNNABLE = SNIPPETS.filter(({ code }) => !Object.values(NEEDS).some((sign) => sign.test(code)));

test.each(RUNNABLE)("the snippet at $place runs on the built package, and exits", ({ code }) => expectToRun(code));

test("the README's snippet is among those that run", () => {
  expect(RUNNABLE.map(({ page }) => page)).toContain("README.md");
});

test.each(['import { gone } from "gatework";', "console.log({}.gone);"])(
  "%j does not pass for running",
  async (code) => {
    await expect(expectToRun(code)).rejects.toThrow();
  },
);
