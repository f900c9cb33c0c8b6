import { withBraces } from "./braces.js";
import type { Part, Word } from "./syntax.js";

/** Stands, inside a string, for text that is only known at run time. */
export const UNKNOWN = "\uE000";
/** Unknown text that came from the network. */
export const DOWNLOADED = "\uE001";

const MAX_VALUE_LENGTH = 1 << 20;

export function isKnown(text: string): boolean {
  return !text.includes(UNKNOWN) && !text.includes(DOWNLOADED);
}

export interface Expander {
  /** `undefined` when the variable is certainly not set. */
  variable(name: string): string | undefined;
  /** `$1` and on. */
  readonly args: readonly string[];
  substitute(part: Extract<Part, { kind: "substitution" }>): string;
}

/** Throws for a text that has grown too long to follow, as one does that keeps doubling. */
export function bounded(text: string): string {
  if (text.length > MAX_VALUE_LENGTH) throw new RangeError(`a value is over ${MAX_VALUE_LENGTH} characters long`);
  return text;
}

/** A part of a word once it is expanded. Only one that `splits` is cut at its white space. */
interface Piece {
  readonly text: string;
  readonly splits: boolean;
  /** Set between the arguments of `$@`. */
  readonly startsField?: boolean;
}

/** The arguments that a word becomes. Globs stay as they are. */
export function fieldsOf(word: Word, shell: Expander): string[] {
  const fields: (string | undefined)[] = [];
  for (const each of withBraces(word)) {
    fields.push(undefined);
    for (const { text, splits, startsField } of piecesOf(each, shell)) {
      for (const [index, piece] of (splits ? text.split(/[ \t\n]+/) : [text]).entries()) {
        if (index > 0 || startsField) fields.push(undefined);
        if (piece !== "" || !splits) fields.push(bounded((fields.pop() ?? "") + piece));
      }
    }
  }
  return fields.filter((field) => field !== undefined);
}

/** A word as one string, as in an assignment or a here-document. */
export function textOf(word: Word, shell: Expander): string {
  return joined(piecesOf(word, shell));
}

function joined(pieces: readonly Piece[]): string {
  return pieces.reduce((all, { text, startsField }) => bounded(all + (startsField ? " " : "") + text), "");
}

function piecesOf(word: Word, shell: Expander, isOperand = false): Piece[] {
  return withHome(word, shell).flatMap((part) => {
    if (part.kind === "variable") return variablePieces(part, shell);
    if (part.kind === "substitution") return { text: shell.substitute(part), splits: !part.isQuoted };
    return { text: part.text, splits: isOperand && !part.isQuoted };
  });
}

function withHome(word: Word, shell: Expander): Word {
  const [first, ...rest] = word;
  if (first?.kind !== "text" || first.isQuoted) return word;
  const [prefix, user] = /^~(\+|[a-z_][\w.-]*)?(?=\/|$)/.exec(first.text) ?? [];
  if (prefix === undefined || (prefix === first.text && rest.length > 0)) return word;
  const home = { kind: "text", text: homeOf(user, shell), isQuoted: true } as const;
  return [home, { ...first, text: first.text.slice(prefix.length) }, ...rest];
}

function homeOf(user: string | undefined, shell: Expander): string {
  if (user === "+") return shell.variable("PWD") ?? UNKNOWN;
  if (user === undefined) return shell.variable("HOME") ?? "/root";
  return user === "root" ? "/root" : `/home/${user}`;
}

function variablePieces(part: Extract<Part, { kind: "variable" }>, shell: Expander): Piece[] {
  const { name, operator, isQuoted } = part;
  const whole = (text: string): Piece[] => [{ text, splits: !isQuoted }];
  // Expanded even when its value is not needed, because it may run a command.
  const operand = piecesOf(part.operand, shell, true);
  if (name === "") return whole(UNKNOWN);
  const value = name === "@" && shell.args.length === 0 ? undefined : shell.variable(name);
  const isMissing = value === undefined || (value === "" && operator.startsWith(":"));
  if (operator.endsWith("+") ? !isMissing : isMissing && /[-=]/.test(operator))
    return isQuoted ? whole(joined(operand)) : operand;
  if (operator.endsWith("+")) return whole("");
  if (operator.endsWith("?") && isMissing) return whole(UNKNOWN);
  if (name === "@") return shell.args.map((text, at) => ({ text, splits: !isQuoted, startsField: at > 0 }));
  const change = operator ? "" : joined(operand);
  if (change === "%/") return whole(value?.replace(/\/$/, "") ?? "");
  return whole(change === "" ? (value ?? "") : UNKNOWN);
}
