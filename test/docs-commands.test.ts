import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Command } from "commander";
import { expect, test } from "vitest";
import { buildProgram } from "../src/cli/program.js";
import { messageOf } from "../src/core/errors.js";
import { LANGUAGES, PAGES, snippetsOf, spansIn } from "./support/manual.js";
import { projectRoot } from "./support/needs.js";

const { scripts } = JSON.parse(readFileSync(join(projectRoot, "package.json"), "utf8"));
/** Pages on which `npm run` means a script of this project, and not of the reader's. */
const ABOUT_THIS_PROJECT = /^(README|CONTRIBUTING|docs\/(architecture|dashboard|install|limits|performance))\.md$/;
const PLACEHOLDER = /^(<.*>|…|\.\.\.|[A-Z]+)$/;
const WORD = /#.*|(?:"[^"]*"|'[^']*'|<[^\s<>][^<>\n]*>|[^\s"'|&;()<>])+|[|&;()<>\n]/g;

/** The words of each simple command, without their quotes and without the variables that are set before it. */
function commandsIn(script: string): string[][] {
  const commands: string[][] = [[]];
  for (const word of script.replaceAll("\\\n", " ").match(WORD) ?? []) {
    const words = commands.at(-1) ?? [];
    if (/^([|&;()<>\n]$|#)/.test(word)) commands.push([]);
    else if (words.length > 0 || !/^(\w+=|npx$)/.test(word)) words.push(word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
  }
  return commands;
}

/** Takes the work out of the real command tree. A mention in a sentence may leave out what a command requires. */
function disarm(command: Command, isMention: boolean): Command {
  command.configureOutput({ writeOut: () => {}, writeErr: () => {} });
  for (const option of command.options) {
    const { parseArg } = option;
    if (parseArg) option.argParser((text, earlier) => (PLACEHOLDER.test(text) ? earlier : parseArg(text, earlier)));
  }
  if (isMention) for (const argument of command.registeredArguments) argument.argOptional();
  for (const inner of command.commands) disarm(inner, isMention);
  if (command.parent && command.commands.length > 0) return command;
  return command.action(() => {
    const [first] = command.args;
    if (first === undefined || PLACEHOLDER.test(first)) return;
    if (!command.parent && !first.includes(" ")) throw new Error(`there is no command "${first}"`);
    const [argument] = command.registeredArguments;
    if (argument?.name() === "action" && !argument.description.split(/\W+/).includes(first))
      throw new Error(`there is no action "${first}"`);
  });
}

function faultOfArguments(args: string[], isMention: boolean): string | undefined {
  try {
    disarm(buildProgram(), isMention).parse(args, { from: "user" });
    return undefined;
  } catch (error) {
    const { code, exitCode } = error as { code?: string; exitCode?: number };
    if (exitCode === 0 || (isMention && messageOf(error).includes("needs one of"))) return undefined;
    if (isMention && code === "commander.optionMissingArgument") return faultOfArguments([...args, "…"], true);
    return messageOf(error);
  }
}

function faultsOf(page: string, script: string, isMention: boolean): string[] {
  return commandsIn(script).flatMap(([program, ...args]) => {
    const isScript = program === "npm" && args[0] === "run" && ABOUT_THIS_PROJECT.test(page);
    const name = args.slice(1).find((word) => !word.startsWith("-")) ?? "";
    if (isScript && !(name in scripts)) return `${page}: package.json has no script "${name}"`;
    const fault = program === "gatework" ? faultOfArguments(args, isMention) : undefined;
    return fault ? `${page}: gatework ${args.join(" ")}: ${fault}` : [];
  });
}

function faultsOfScript(page: string, script: string): string[] {
  const { status, stderr } = spawnSync("bash", ["-n"], { input: script, encoding: "utf8" });
  return status === 0 ? faultsOf(page, script, false) : [`${page}: ${stderr}`];
}

/** In a usage line, `[--flag]` stands for the flag and `[name]` for any value. */
function faultsOfMention(page: string, span: string): string[] {
  return faultsOf(page, span.replace(/\[(-[^\]]*)\]/g, "$1").replace(/(?<= )\[([^\]]*)\]/g, "<$1>"), true);
}

test("every shell snippet parses, and its commands, flags and choices exist", () => {
  expect(snippetsOf(LANGUAGES.commands).flatMap(({ page, code }) => faultsOfScript(page, code))).toEqual([]);
});

test("so do those of each command that a sentence or a table mentions", () => {
  expect(PAGES.flatMap((page) => spansIn(page).flatMap((span) => faultsOfMention(page.path, span)))).toEqual([]);
});

test.each([
  ["gatework fixx", 'no command "fixx"'],
  ["gatework findings dismis 6065f0", 'no action "dismis"'],
  ["gatework issue lst", "unknown command 'lst'"],
  ["gatework resume", "missing required argument"],
  ["gatework runs --limit", "argument missing"],
  ["id=$(gatework run nightly --detached)", "unknown option '--detached'"],
  ["true && KEY=1 npx gatework fix 'a b' \\\n --effort huge | cat", "'huge' is invalid"],
  ["npm run -s bnch -- --api chat", 'no script "bnch"'],
  ['gatework fix "open', "unexpected EOF"],
])("the snippet %j is refused", (script, fault) => {
  expect(faultsOfScript("README.md", script)).toEqual([expect.stringContaining(fault)]);
});

test.each([
  ["gatework shw <run>", 'no command "shw"'],
  ["gatework store copy [--to <dir>]", "unknown option '--to'"],
  ["gatework review --nope --format", "unknown option '--nope'"],
  ["gatework show <run> <step>", "too many arguments"],
])("the mention %j is refused", (span, fault) => {
  expect(faultsOfMention("README.md", span)).toEqual([expect.stringContaining(fault)]);
});
