import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { marked, type Token } from "marked";
import { projectRoot } from "./needs.js";

export interface Page {
  /** From the project's root. */
  readonly path: string;
  readonly text: string;
  /** At every depth. */
  readonly tokens: readonly Token[];
}

export interface Snippet {
  readonly page: string;
  /** Its page and line. */
  readonly place: string;
  readonly language: string;
  readonly code: string;
}

/** The languages that each docs-*.test.ts checks. `text` is for sample output and diagrams. */
export const LANGUAGES = {
  code: ["js", "ts"],
  commands: ["sh"],
  files: ["yaml", "json", "jsonl", "markdown"],
  output: ["text"],
};

export function pageOf(path: string, text: string): Page {
  const tokens: Token[] = [];
  marked.walkTokens(marked.lexer(text), (token) => void tokens.push(token));
  return { path, text, tokens };
}

export const PAGES = [".", "docs"]
  .flatMap((folder) => readdirSync(join(projectRoot, folder)).map((name) => join(folder, name)))
  .filter((path) => path.endsWith(".md"))
  .map((path) => pageOf(path, readFileSync(join(projectRoot, path), "utf8")));

export function snippetsIn({ path, text, tokens }: Page): Snippet[] {
  return tokens
    .filter((token) => token.type === "code")
    .map(({ raw, lang = "", text: code }) => {
      const line = text.slice(0, Math.max(text.indexOf(raw), 0)).split("\n").length;
      return { page: path, place: `${path}:${line}`, language: lang, code: `${code}\n` };
    });
}

export const snippetsOf = (languages: readonly string[]): Snippet[] =>
  PAGES.flatMap(snippetsIn).filter(({ language }) => languages.includes(language));

export const spansIn = ({ tokens }: Page): string[] =>
  tokens.filter((token) => token.type === "codespan").map(({ text }) => text);
