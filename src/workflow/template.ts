import { isRecord } from "../core/values.js";

/** Text with `${{ expressions }}` in it. There is one more piece of text than there are expressions. */
export interface Template {
  readonly texts: readonly string[];
  readonly expressions: readonly string[];
}

/** A CEL string literal: in three quotes or in one. */
export const STRING_LITERAL = String.raw`"""(?:[^\\]|\\.)*?"""|'''(?:[^\\]|\\.)*?'''|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`;

/** Throws on an expression that is never closed. */
export function parseTemplate(source: string): Template {
  const texts: string[] = [];
  const expressions: string[] = [];
  let from = 0;
  for (let open = source.indexOf("${{"); open >= 0; open = source.indexOf("${{", from)) {
    const close = findClose(source, open + 3);
    texts.push(source.slice(from, open));
    expressions.push(source.slice(open + 3, close).trim());
    from = close + 2;
  }
  return { texts: [...texts, source.slice(from)], expressions };
}

/** Braces inside a string or a map literal do not close the expression. */
function findClose(source: string, from: number): number {
  const tokens = new RegExp(`${STRING_LITERAL}|[{}"']`, "gs");
  tokens.lastIndex = from;
  let depth = 0;
  for (let token = tokens.exec(source); token; token = tokens.exec(source)) {
    if (depth === 0 && source.startsWith("}}", token.index)) return token.index;
    if (token[0] === '"' || token[0] === "'") throw new Error(`the quote ${token[0]} after "\${{" is never closed.`);
    if (token[0] === "{") depth++;
    if (token[0] === "}") depth--;
  }
  throw new Error('"${{" is never closed. End the expression with "}}", or write ${{ "${{" }} for the text itself.');
}

/** The expression, if the template is one expression and nothing else. */
export function soleExpression({ texts, expressions }: Template): string | undefined {
  return expressions.length === 1 && texts.every((text) => !text.trim()) ? expressions[0] : undefined;
}

export function asText(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** Fills in a template in one pass, so that `${{` inside a value stays text. */
export function render(source: string, evaluate: (expression: string) => unknown): string {
  const { texts, expressions } = parseTemplate(source);
  const values = expressions.map((expression) => asText(evaluate(expression)));
  return texts.map((text, index) => text + (values[index] ?? "")).join("");
}

/** A condition or a list is a bare expression, though people wrap it in `${{ }}` out of habit. */
export function conditionOf(source: string): string {
  return (source.trimStart().startsWith("${{") && soleExpression(parseTemplate(source))) || source;
}

/** Fills in every string of a parsed value. A string that is one expression becomes its value, whatever the type. */
export function renderValue(value: unknown, evaluate: (expression: string) => unknown): unknown {
  if (Array.isArray(value)) return value.map((entry) => renderValue(entry, evaluate));
  if (isRecord(value))
    return Object.fromEntries(Object.entries(value).map(([key, entry]) => [key, renderValue(entry, evaluate)]));
  if (typeof value !== "string") return value;
  const expression = soleExpression(parseTemplate(value));
  return expression === undefined ? render(value, evaluate) : evaluate(expression);
}
