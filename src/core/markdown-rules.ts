import TurndownService from "turndown";
import { fenceFor } from "./fence.js";

/** The part of the DOM that is used here. The project is compiled without the browser's types. */
export interface HtmlNode {
  readonly nodeName: string;
  readonly textContent: string;
  readonly innerHTML: string;
  readonly parentNode: HtmlNode;
  readonly childNodes: ArrayLike<HtmlNode>;
  readonly children: ArrayLike<HtmlNode>;
  getAttribute(name: string): string | null;
  getAttributeNames(): string[];
  setAttribute(name: string, value: string): void;
  removeAttribute(name: string): void;
  querySelector(selector: string): HtmlNode | null;
  querySelectorAll(selector: string): ArrayLike<HtmlNode> & Iterable<HtmlNode>;
  remove(): void;
}

const MAX_COLSPAN = 50;

export function markdownOf(html: string): string {
  const service = new TurndownService({ headingStyle: "atx", bulletListMarker: "-", hr: "---" });
  // The reader is a model, which would copy the backslash of `max\_tokens` into its code.
  service.escape = (text: string): string => text;
  service.remove(["script", "style", "title"]);
  service.addRule("code", { filter: "pre", replacement: (_, node) => codeBlock(node) });
  service.addRule("table", {
    filter: (node) => node.nodeName === "TABLE" && holdsData(node),
    replacement: (_, node) => table(node, (cell) => service.turndown(cell.innerHTML)),
  });
  return service.turndown(html);
}

function codeBlock(pre: HtmlNode): string {
  const classes = [pre.querySelector("code"), pre, pre.parentNode].map((node) => node?.getAttribute("class")).join(" ");
  const language = /\b(?:language|lang|highlight-source)-([\w+#-]+)/.exec(classes)?.[1] ?? "";
  const code = linesOf(pre).replace(/\n+$/, "");
  const fence = fenceFor(code);
  return `\n\n${fence}${language}\n${code}\n${fence}\n\n`;
}

/** Highlighters end a line with `<br>`, or give each one a `<div>`. */
function linesOf(node: HtmlNode): string {
  if (node.nodeName === "#text") return node.textContent;
  if (node.nodeName === "BR") return "\n";
  const text = node.nodeName === "BUTTON" ? "" : Array.from(node.childNodes, linesOf).join("");
  return node.nodeName === "DIV" && !text.endsWith("\n") ? `${text}\n` : text;
}

/** A table that lays out a page or a listing would not survive being squeezed into one line a row. */
function holdsData(node: HtmlNode): boolean {
  return Boolean(node.querySelector("td, th")) && !node.querySelector("table, pre, h1, h2, h3");
}

function table(node: HtmlNode, convert: (cell: HtmlNode) => string): string {
  /** For each column, how many more rows a cell from above covers. */
  const covered: number[] = [];
  const rows = Array.from(node.querySelectorAll("tr"), (row) => {
    const cells: string[] = [];
    for (const cell of Array.from(row.children)) {
      while ((covered[cells.length] ?? 0) > 0) cells.push("");
      const text = convert(cell).replace(/\s+/g, " ").replaceAll("|", "\\|");
      const span = (name: string): number => Math.max(Number(cell.getAttribute(name)) || 1, 1);
      for (let column = 0; column < Math.min(span("colspan"), MAX_COLSPAN); column++)
        covered[cells.push(column === 0 ? text : "") - 1] = span("rowspan");
    }
    for (const [column, left] of covered.entries()) covered[column] = left - 1;
    return cells;
  });
  const line = (cells: readonly string[]): string => `| ${covered.map((_, at) => cells[at] ?? "").join(" | ")} |`;
  const [head = [], ...body] = rows;
  const caption = node.querySelector("caption")?.textContent.trim() ?? "";
  return `\n\n${caption && `${caption}\n\n`}${[head, covered.map(() => "---"), ...body].map(line).join("\n")}\n\n`;
}
