import type { MarkedToken, Token, Tokens } from "marked";
import { tryConverting } from "../common/try-converting.js";

/** Slack drops what comes after this, and does not say so. */
const MAX_LENGTH = 40_000;
const CUT_NOTE = "\n[The rest is left out: the message is too long for Slack.]";

/** Every mention and labelled link needs `<`, so escaped text can hold neither. */
export function escaped(text: string): { text: string; isCut: boolean } {
  const whole = text.toWellFormed().replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  if (whole.length <= MAX_LENGTH) return { text: whole, isCut: false };
  const kept = whole.slice(0, MAX_LENGTH - CUT_NOTE.length).replace(/&\w{0,3}$|\p{Surrogate}$/u, "");
  return { text: kept + CUT_NOTE, isCut: true };
}

/** Markdown in Slack's own marks, not yet escaped. A link shows its address, so that its label cannot mislead. */
export async function toMrkdwn(markdown: string): Promise<string> {
  const { lexer } = await import("marked");
  return tryConverting(() => blocks(lexer(markdown), "\n\n")) ?? markdown;
}

const blocks = (tokens: readonly Token[], gap: string): string => tokens.map(render).filter(Boolean).join(gap);
const inline = (tokens: readonly Token[]): string => tokens.map(render).join("");
const fenced = (text: string): string => `\`\`\`\n${text}\n\`\`\``;

function render(given: Token): string {
  const token = given as MarkedToken;
  switch (token.type) {
    case "space":
    case "checkbox":
      return "";
    case "heading":
    case "strong":
      // Slack has one weight, and bold inside bold would end it.
      return `*${inline(token.tokens.flatMap((each) => (each.type === "strong" ? (each.tokens ?? []) : each)))}*`;
    case "em":
      return `_${inline(token.tokens)}_`;
    case "del":
      return `~${inline(token.tokens)}~`;
    case "paragraph":
    case "text":
      return token.tokens ? inline(token.tokens) : token.text;
    case "escape":
      return token.text;
    case "br":
      return "\n";
    case "code":
      return fenced(token.text);
    case "table":
      return fenced(token.raw.trimEnd());
    case "link":
    case "image":
      return !token.text || ["", "mailto:", "http://"].some((scheme) => token.href === scheme + token.text)
        ? token.text || token.href
        : `${inline(token.tokens)} (${token.href})`;
    case "blockquote":
      return blocks(token.tokens, "\n").replace(/^/gm, "│ ");
    case "list":
      return token.items
        .map((item, at) => listItem(item, token.ordered ? `${Number(token.start) + at}.` : "•"))
        .join("\n");
    default:
      return token.raw.replace(/\n+$/, "");
  }
}

function listItem({ task, checked, tokens }: Tokens.ListItem, mark: string): string {
  const box = checked ? "☑ " : "☐ ";
  return `${mark} ${task ? box : ""}${blocks(tokens, "\n").replaceAll("\n", "\n    ")}`;
}
