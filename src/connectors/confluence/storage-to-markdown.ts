import { parseHTML } from "linkedom";
import type { AdfNode } from "../atlassian/adf.js";
import { adfToMarkdown } from "../atlassian/adf-to-markdown.js";
import { bareText, tryConverting } from "../common/try-converting.js";

/** The part of the DOM that is used here. The project is compiled without the browser's types. */
interface Element {
  readonly nodeName: string;
  readonly textContent: string;
  readonly childNodes: ArrayLike<Element>;
  getAttribute(name: string): string | null;
}

const MAX_DEPTH = 100;
const MARKS = new Map(
  Object.entries({ strong: "strong", b: "strong", em: "em", i: "em", del: "strike", s: "strike", code: "code" }),
);
const BLOCKS = new Map(
  Object.entries({
    ...{ ul: "bulletList", ol: "orderedList", li: "listItem", blockquote: "blockquote", hr: "rule" },
    ...{ table: "table", tr: "tableRow", th: "tableHeader", td: "tableCell", "ac:task-list": "taskList" },
    ...{ p: "doc", div: "doc", "ac:layout-cell": "doc", "ac:rich-text-body": "doc", "ac:adf-content": "doc" },
  }),
);
const UNSEEN = /^(#comment|ac:(parameter|placeholder|task-id|task-uuid|task-status|adf-attribute|adf-fallback))$/;

/** Storage is XML with HTML's entities, so its CDATA and self-closed tags are rewritten for an HTML parser. */
export function storageToMarkdown(storage: string): string {
  const html = storage
    .replace(/<!\[CDATA\[(.*?)(?:\]\]>|$)/gs, (_, text: string) =>
      text.replaceAll("&", "&amp;").replaceAll("<", "&lt;"),
    )
    .replace(/<((?!br\b)[\w:-]+)(\s[^<>]*)?\/>/g, "<$1$2></$1>");
  const markdown = tryConverting(() => {
    const { document } = parseHTML(`<html><body>${html}</body></html>`) as { document: { body: Element } };
    return adfToMarkdown({ type: "doc", content: asBlocks(convert(document.body, [], 0)) });
  });
  return markdown ?? bareText(html);
}

const nameOf = (node: Element): string => node.nodeName.toLowerCase();
const childrenOf = (node: Element, name: string): Element[] =>
  Array.from(node.childNodes).filter((child) => nameOf(child) === name);

function convert(node: Element, marks: readonly AdfNode[], depth: number): AdfNode[] {
  const name = nameOf(node);
  const text = (words: string): AdfNode[] => [{ type: "text", text: words.replace(/\s+/g, " "), marks }];
  if (UNSEEN.test(name)) return [];
  if (name === "#text" || depth > MAX_DEPTH) return text(node.textContent);
  const attr = (key: string): string => node.getAttribute(key) ?? "";
  const inner = (...more: AdfNode[]): AdfNode[] =>
    Array.from(node.childNodes).flatMap((child) => convert(child, [...marks, ...more], depth + 1));
  const [mark, type] = [MARKS.get(name), BLOCKS.get(name)];
  if (mark) return inner({ type: mark });
  if (type) {
    const attrs = { order: attr("start"), colspan: attr("colspan"), rowspan: attr("rowspan") };
    return [{ type, attrs, content: asBlocks(inner()) }];
  }
  if (/^h[1-6]$/.test(name)) return [{ type: "heading", attrs: { level: name[1] }, content: inner() }];
  switch (name) {
    case "br":
      return [{ type: "hardBreak" }];
    case "a":
      return inner({ type: "link", attrs: { href: attr("href") } });
    case "pre":
      return [code(node.textContent, "")];
    case "time":
      return text(attr("datetime"));
    case "ac:emoticon":
      return text(attr("ac:emoji-fallback") || `:${attr("ac:name")}:`);
    case "ri:page":
    case "ri:blog-post":
      return text(`[page: ${attr("ri:content-title")}]`);
    case "ri:attachment":
      return text(`[attachment: ${attr("ri:filename")}]`);
    case "ri:user":
      return text(`@${attr("ri:account-id")}`);
    case "ri:url":
      return text(attr("ri:value"));
    case "ac:link-body":
    case "ac:plain-text-link-body":
      return [...text(" "), ...inner()];
    case "ac:task": {
      const state = childrenOf(node, "ac:task-status")[0]?.textContent === "complete" ? "DONE" : "TODO";
      return [{ type: "blockTaskItem", attrs: { state }, content: asBlocks(inner()) }];
    }
    case "ac:structured-macro":
      return macro(node, inner());
    default:
      return inner();
  }
}

function code(text: string, language: string): AdfNode {
  return { type: "codeBlock", attrs: { language }, content: [{ type: "text", text }] };
}

function macro(node: Element, body: AdfNode[]): AdfNode[] {
  const name = node.getAttribute("ac:name") ?? "";
  const parameter = (key: string): string =>
    childrenOf(node, "ac:parameter").find((each) => each.getAttribute("ac:name") === key)?.textContent ?? "";
  const [plain] = childrenOf(node, "ac:plain-text-body");
  if (plain) return [code(plain.textContent, parameter("language"))];
  if (name === "anchor") return [];
  const content = asBlocks(body);
  const label = parameter("title") || parameter("key");
  // What such a macro shows is made when the page is viewed, and is not stored.
  if (content.length === 0) return [{ type: "text", text: `[${name}${label && `: ${label}`}]` }];
  const titled = { type: "expand", attrs: { title: label }, content };
  const isPanel = ["info", "note", "tip", "warning"].includes(name);
  return [isPanel ? { type: "panel", attrs: { panelType: name }, content: [titled] } : titled];
}

/** Puts each run of loose text into a paragraph, and drops the white space between blocks. */
function asBlocks(nodes: readonly AdfNode[]): AdfNode[] {
  const blocks: AdfNode[] = [];
  let run: AdfNode[] | undefined;
  for (const node of nodes) {
    if (node.type !== "text" && node.type !== "hardBreak") {
      blocks.push(node);
      run = undefined;
    } else if (run) {
      run.push(node);
    } else if (node.text?.trim()) {
      run = [{ ...node, text: node.text.trimStart() }];
      blocks.push({ type: "paragraph", content: run });
    }
  }
  return blocks;
}
