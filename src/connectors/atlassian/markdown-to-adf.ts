import { Marked, type MarkedToken, type Token, type Tokens } from "marked";
import { tryConverting } from "../common/try-converting.js";
import type { AdfNode } from "./adf.js";

// With no tokenizers for HTML, a tag is text like any other.
const parser = new Marked({ tokenizer: { html: () => undefined, tag: () => undefined } });
const MAX_DEPTH = 100;
const MARKS = { strong: "strong", em: "em", del: "strike" };
const ENTITIES: Readonly<Record<string, string>> = { amp: "&", lt: "<", gt: ">", quot: '"', nbsp: "\u00a0" };

/** Makes no mention, macro or embedded image, and links only to the web and to mail. */
export function markdownToAdf(markdown: string): AdfNode {
  const source = markdown.toWellFormed();
  const content = tryConverting(() => blocks(parser.lexer(source), false));
  const isFit = content && isWithin(MAX_DEPTH, content);
  return { type: "doc", version: 1, content: isFit ? content : [paragraph(text(source, []))] };
}

const isWithin = (levels: number, nodes: readonly AdfNode[] = []): boolean =>
  nodes.every(({ content }) => levels > 0 && isWithin(levels - 1, content));

const paragraph = (content: readonly AdfNode[]): AdfNode => ({ type: "paragraph", content });

/** Inside a list or a quote, ADF allows only paragraphs, lists and code. */
function blocks(tokens: readonly Token[], isNested: boolean): AdfNode[] {
  return (tokens as MarkedToken[]).flatMap((token): AdfNode | AdfNode[] => {
    switch (token.type) {
      case "space":
      case "def":
      case "checkbox":
        return [];
      case "heading":
        return isNested
          ? paragraph(inlines(token.tokens, [{ type: "strong" }]))
          : { type: "heading", attrs: { level: token.depth }, content: inlines(token.tokens) };
      case "code":
        return code(token.text, token.lang?.split(/\s/)[0]);
      case "blockquote":
        return isNested ? blocks(token.tokens, true) : { type: "blockquote", content: filled(token.tokens) };
      case "list":
        return list(token);
      case "table":
        return isNested ? code(token.raw.trimEnd()) : table(token);
      case "hr":
        return isNested ? paragraph(text("---", [])) : { type: "rule" };
      default:
        return paragraph(inlines([token]));
    }
  });
}

function filled(tokens: readonly Token[]): AdfNode[] {
  const content = blocks(tokens, true);
  return content.length > 0 ? content : [paragraph([])];
}

function code(source: string, language?: string): AdfNode {
  return {
    type: "codeBlock",
    ...(language && { attrs: { language } }),
    content: source ? [{ type: "text", text: source }] : [],
  };
}

function list({ ordered, start, items }: Tokens.List): AdfNode {
  const content = items.map(({ tokens, task, checked }): AdfNode => {
    const all = filled(tokens);
    const [first, ...rest] = all;
    const box = text(task ? (checked ? "☑ " : "☐ ") : "", []);
    // Jira wants an item to start with a paragraph.
    const isText = first?.type === "paragraph";
    return {
      type: "listItem",
      content: isText ? [paragraph([...box, ...(first.content ?? [])]), ...rest] : [paragraph(box), ...all],
    };
  });
  return ordered ? { type: "orderedList", attrs: { order: Number(start) }, content } : { type: "bulletList", content };
}

function table({ header, rows }: Tokens.Table): AdfNode {
  const row = (cells: readonly Tokens.TableCell[], at: number): AdfNode => ({
    type: "tableRow",
    content: cells.map(({ tokens }) => ({
      type: at === 0 ? "tableHeader" : "tableCell",
      content: [paragraph(inlines(tokens))],
    })),
  });
  return { type: "table", content: [header, ...rows].map(row) };
}

function inlines(tokens: readonly Token[], marks: readonly AdfNode[] = []): AdfNode[] {
  const marked = (mark: AdfNode): AdfNode[] => [...marks.filter(({ type }) => type !== mark.type), mark];
  return (tokens as MarkedToken[]).flatMap((token): AdfNode[] => {
    switch (token.type) {
      case "strong":
      case "em":
      case "del":
        return inlines(token.tokens, marked({ type: MARKS[token.type] }));
      case "codespan":
        // Code may carry no other mark than a link.
        return text(token.text, [...marks.filter(({ type }) => type === "link"), { type: "code" }]);
      case "link":
      case "image": {
        if (!/^(https?:\/\/|mailto:)/i.test(token.href)) return text(token.raw, marks);
        const linked = marked({ type: "link", attrs: { href: decoded(token.href) } });
        const label = inlines(token.tokens, linked);
        return label.length > 0 ? label : text(token.href, linked);
      }
      case "paragraph":
      case "text":
        return token.tokens ? inlines(token.tokens, marks) : text(decoded(token.text), marks);
      case "escape":
        return text(token.text, marks);
      case "checkbox":
        return [];
      default:
        return text(token.type === "br" ? "\n" : token.raw, marks);
    }
  });
}

function decoded(source: string): string {
  return source.replace(/&(amp|lt|gt|quot|nbsp);/g, (whole, name: string) => ENTITIES[name] ?? whole);
}

/** An empty text node is invalid. */
function text(source: string, marks: readonly AdfNode[]): AdfNode[] {
  return source
    .split(/(\n)/)
    .filter(Boolean)
    .map((part) =>
      part === "\n" ? { type: "hardBreak" } : { type: "text", text: part, ...(marks.length > 0 && { marks }) },
    );
}
