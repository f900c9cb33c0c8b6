import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { Command, Option } from "commander";
import ts from "typescript";
import { expect, test } from "vitest";
import { commandLines } from "../scripts/api/commands.mjs";
import { compare, describeChanges } from "../scripts/api/compare.mjs";
import { libraryLines } from "../scripts/api/library.mjs";
import { schemaLines } from "../scripts/api/schema-lines.mjs";
import { tempDir } from "./support/files.js";
import { projectRoot } from "./support/needs.js";

test("api/ reports the public surface as it is", { timeout: 300_000 }, async () => {
  const check = promisify(execFile)(process.execPath, [join(projectRoot, "scripts/write-api.mjs"), "--check"]);
  const { stdout } = await check.catch((failure) => expect.fail(failure.stdout + failure.stderr));
  expect(stdout).toContain("as reported");
});

const kindsOf = (before: string[], after: string[]) =>
  Object.entries(compare(before, after)).flatMap(([kind, lines]) => (lines.length > 0 ? kind : []));

const LIBRARY = `
  interface Inner { depth?: number }
  interface Base { cwd?: string; hidden?: string }
  export interface Options extends Omit<Base, "hidden"> { mode?: "a" | "b"; inner?: Inner;
    /** @internal */
    port?: 1 }
  export type Event = { type: "start"; at: number } | { type: "end"; code: number };
  export function run(task: string, options?: Options): Event { throw 0; }`;

function linesOf(source: string) {
  const file = join(tempDir({ "index.ts": source }), "index.ts");
  const program = ts.createProgram([file], { strict: true, lib: ["lib.es5.d.ts"], types: [] });
  return libraryLines(program, [["sample", file]]);
}

test.for([
  ["export function", "function", ["broken"]],
  ["task: string", "task: number", ["broken"]],
  ["options?:", "options:", ["broken"]],
  ["cwd?:", "cwd:", ["broken"]],
  ["depth?: number", "depth?: string", ["broken"]],
  ['"a" | "b"', '"a"', ["broken"]],
  ["; code: number", "", ["broken"]],
  ["mode?:", "key: string; mode?:", ["unsure"]],
  ["mode?:", "key?: string; mode?:", ["added"]],
  ['"a" | "b"', '"a" | "b" | "c"', ["added"]],
  ["code: number }", 'code: number } | { type: "pause"; why: string }', ["added"]],
  ["export type", "export interface More { id: string }\nexport type", ["added"]],
  ['"a" | "b"', '"b" | "a"', []],
  ["hidden?: string", "hidden?: number", []],
  ["port?: 1", "port?: 2", []],
] as const)("in a library, %s to %s is %j", ([from, to, kinds]) => {
  expect(LIBRARY).toContain(from);
  expect(kindsOf(linesOf(LIBRARY), linesOf(LIBRARY.replace(from, to)))).toEqual(kinds);
});

test("a flag, a short form or a choice that goes is a break, and a hidden command is no promise", () => {
  const lines = (flags: string, choices: string[], hidden = "__own") => {
    const program = new Command("tool");
    program.command(hidden, { hidden: true });
    program.command("run").addOption(new Option(flags).choices(choices));
    return commandLines(program);
  };
  const before = lines("-m, --mode <mode>", ["a", "b"]);
  expect(kindsOf(before, lines("--mode <mode>", ["a", "b"]))).toEqual(["broken"]);
  expect(kindsOf(before, lines("-m, --manner <mode>", ["a", "b"]))).toEqual(["broken", "added"]);
  expect(kindsOf(before, lines("-m, --mode <mode>", ["a", "b", "c"], "__other"))).toEqual(["added"]);
  expect(describeChanges("cli.txt", before, lines("-m, --mode <mode>", ["a"]))).toBe(
    'cli.txt, BREAKS: removed or changed\n  - tool run --mode?: "a" | "b"\n  + tool run --mode?: "a"\n\n',
  );
});

test("a schema's new bound or required key shows, and its prose does not", () => {
  const lines = (id: object, more = {}) =>
    schemaLines("body", { type: "object", properties: { id: { type: "string", ...id } }, ...more });
  expect(kindsOf(lines({}), lines({ description: "Its id." }))).toEqual([]);
  expect(kindsOf(lines({}), lines({ maxLength: 8 }))).toEqual(["broken"]);
  expect(kindsOf(lines({}), lines({}, { required: ["id"] }))).toEqual(["broken"]);
});
