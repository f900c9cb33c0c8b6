import { type Command, type Pipeline, plainText, type Redirect, type Script, type Word } from "./syntax.js";
import { WordReader, withoutContinuations } from "./word-reader.js";

/** A line may be continued anywhere in a keyword. */
function keyword(...names: string[]): RegExp {
  const spelt = names.map((name) => name.replace(/./g, (letter) => `[${letter === "]" ? "\\]" : letter}](\\\\\\n)*`));
  return new RegExp(`(${spelt.join("|")})(?![^ \\t\\n;&|<>()])`, "y");
}

const BLANKS = /([ \t]|\\\n)*(#[^\n]*)?/y;
const OPENER = keyword("{", "if", "while", "until", "for", "select", "case", "function", "[[");
const CLOSER = keyword("}", "then", "elif", "else", "fi", "do", "done", "esac");
const PREFIX = keyword("!", "time -p", "time", "coproc");
const REDIRECT = /(\d*|\{\w+\})(<<<|<<-?|<>|[<>]&|>>|>\||[<>](?!\())|&>>?/y;
const [IN, TEST_END] = [keyword("in"), keyword("]]")];
const END_OF = { "{": "}", if: "fi", while: "done", until: "done" } as const;

interface Heredoc {
  readonly redirect: Redirect;
  readonly end: string;
  readonly isLiteral: boolean;
  readonly stripsTabs: boolean;
}

/**
 * Throws a `SyntaxError` for what it cannot read. Written by hand because tree-sitter's bash grammar joins some
 * lines that bash runs apart, and V8 spends over a second optimising its WebAssembly, which holds up the exit.
 */
export function parseScript(source: string): Script {
  return new Parser(source).whole();
}

class Parser extends WordReader {
  /** Their text starts after the next line break. */
  private readonly heredocs: Heredoc[] = [];

  whole(): Script {
    const script = this.list();
    this.need(/$/y, "a command");
    return script;
  }

  protected enclosedScript(): Script {
    const script = this.list();
    this.need(/\)/y, '")"');
    return script;
  }

  protected scriptOf(source: string): Script {
    return parseScript(source);
  }

  protected documentOf(source: string): Word {
    return new Parser(source).quoted(true);
  }

  private list(): Pipeline[] {
    const script: Pipeline[] = [];
    for (this.skipLines(); this.peek(/$|\)|;[;&]/y) === undefined && !this.peek(CLOSER); this.skipLines()) {
      const commands = [this.command()];
      while (this.take(/\|&|\|(?!\|)/y)) commands.push(this.command());
      const ending = (this.take(/&&|\|\||&|;(?![;&])/y) ?? ";") as Pipeline["ending"];
      script.push({ commands, ending });
    }
    return script;
  }

  private command(): Command {
    this.skipLines();
    while (this.take(PREFIX)) this.take(BLANKS);
    const redirects: Redirect[] = [];
    const compound = this.compound(redirects);
    const words: Word[] = [];
    for (;;) {
      this.take(BLANKS);
      if (this.redirect(redirects)) continue;
      if (compound) return compound;
      const word = this.word();
      if (word.length === 0) break;
      words.push(word);
    }
    if (words.length === 1 && this.take(/\([ \t]*\)/y)) return this.functionNamed(words[0]);
    if (words.length + redirects.length === 0 || this.peek(/\(/y)) this.need(/\n|$/y, "a command");
    return { kind: "simple", words, redirects };
  }

  private compound(redirects: Redirect[]): Command | undefined {
    const arithmetic = this.arithmetic();
    if (arithmetic) return { kind: "block", words: [[arithmetic]], body: [], redirects };
    if (this.take(/\(/y)) return { kind: "subshell", body: this.enclosedScript(), redirects };
    const opener = withoutContinuations(this.take(OPENER) ?? "");
    if (!opener) return undefined;
    this.take(BLANKS);
    if (opener === "function") {
      const name = this.word();
      this.take(/[ \t]*\([ \t]*\)/y);
      return this.functionNamed(name);
    }
    if (opener === "for" || opener === "select") return this.loop(redirects);
    if (opener === "case") return this.branches(redirects);
    if (opener === "[[") return { kind: "block", words: this.wordsUntil(TEST_END, '"]]"'), body: [], redirects };
    return { kind: "block", words: [], body: this.listsUntil(END_OF[opener as keyof typeof END_OF]), redirects };
  }

  private functionNamed(name: Word | undefined): Command {
    const command = this.command();
    return {
      kind: "function",
      name: plainText(name) ?? "",
      body: [{ commands: [command], ending: ";" }],
      redirects: [],
    };
  }

  private listsUntil(end: string): Script {
    const lists = [this.list()];
    while (withoutContinuations(this.need(CLOSER, `"${end}"`)) !== end) lists.push(this.list());
    return lists.flat();
  }

  private loop(redirects: Redirect[]): Command {
    const arithmetic = this.arithmetic();
    const name = arithmetic ? "" : this.need(/\w+/y, "a variable");
    const words: Word[] = arithmetic ? [[arithmetic]] : [];
    this.skipLines();
    if (this.take(IN)) for (let word = this.nextWord(); word.length > 0; word = this.nextWord()) words.push(word);
    this.take(/;/y);
    this.skipLines();
    return { kind: "for", name, words, body: this.listsUntil(this.take(/\{/y) ? "}" : "done"), redirects };
  }

  private branches(redirects: Redirect[]): Command {
    const words = this.wordsUntil(IN, '"in"');
    const body: Pipeline[] = [];
    for (this.skipLines(); !this.take(CLOSER); this.skipLines()) {
      words.push(...this.wordsUntil(/\)/y, '"esac"'));
      body.push(...this.list());
      this.take(/;;&?|;&/y);
    }
    return { kind: "block", words, body, redirects };
  }

  /** For tests and patterns, where operators are not the shell's. */
  private wordsUntil(end: RegExp, expected: string): Word[] {
    const words: Word[] = [];
    for (this.skipLines(); !this.take(end); this.skipLines()) {
      const word = this.word();
      if (word.length > 0) words.push(word);
      else this.need(/[;&|<>()]#?/y, expected);
    }
    return words;
  }

  private nextWord(): Word {
    this.take(BLANKS);
    return this.word();
  }

  private redirect(redirects: Redirect[]): boolean {
    const operator = this.take(REDIRECT)?.replace(/^[\w{}]+/, "");
    if (operator === undefined) return false;
    const target = this.nextWord();
    if (target.length === 0) this.need(/(?!)/y, `a word after ${operator}`);
    const redirect = { operator, target };
    redirects.push(redirect);
    if (operator === "<<" || operator === "<<-") {
      const end = target
        .map((part) => (part.kind === "text" ? part.text : `$${"name" in part ? part.name : ""}`))
        .join("");
      const isLiteral = target.some((part) => part.isQuoted);
      this.heredocs.push({ redirect, end, isLiteral, stripsTabs: operator === "<<-" });
    }
    return true;
  }

  private skipLines(): void {
    for (this.take(BLANKS); this.take(/\n/y); this.take(BLANKS))
      for (const heredoc of this.heredocs.splice(0)) this.readHeredoc(heredoc);
  }

  private readHeredoc({ redirect, end, isLiteral, stripsTabs }: Heredoc): void {
    let text = "";
    const pattern = isLiteral ? /[^\n]*\n?/y : /(?:[^\\\n]+|\\.?)*\n?/sy;
    for (let line = this.take(pattern); line; line = this.take(pattern)) {
      const whole = isLiteral ? line : withoutContinuations(line);
      const kept = stripsTabs ? whole.replace(/^\t+/, "") : whole;
      if (kept === end || kept === `${end}\n`) break;
      text += kept;
    }
    redirect.target = isLiteral ? [{ kind: "text", text, isQuoted: true }] : this.documentOf(text);
  }
}
