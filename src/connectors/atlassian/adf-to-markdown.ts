import { fenceFor } from "../../core/fence.js";
import type { AdfNode } from "./adf.js";

const SIGNS = new Map(Object.entries({ strong: "**", em: "*", strike: "~~" }));
const MAX_SPAN = 100;

/** Text is not escaped: the reader is a model, which would copy the backslash of `max\_tokens` into its code. */
export function adfToMarkdown(document: AdfNode | string | null | undefined): string {
  return typeof document === "string" ? document : document ? render(document).trim() : "";
}

function render(node: AdfNode): string {
  const { type, content = [] } = node;
  const attr = (name: string): string => String(node.attrs?.[name] ?? "");
  const inline = (): string => content.map(render).join("");
  const blocks = (): string => content.map(render).filter(Boolean).join("\n\n");
  switch (type) {
    case "text":
      return marked(node);
    case "hardBreak":
      return "\n";
    case "paragraph":
    case "caption":
    case "decisionItem":
      return inline();
    case "heading":
      return `${"#".repeat(numberIn(node, "level", 1, 6))} ${inline()}`;
    case "codeBlock": {
      const code = inline();
      const fence = fenceFor(code);
      return `${fence}${attr("language")}\n${code}\n${fence}`;
    }
    case "blockquote":
      return blocks().replace(/^/gm, "> ");
    case "panel":
      return `**${attr("panelType")}:**\n${blocks()}`.replace(/^/gm, "> ");
    case "expand":
    case "nestedExpand":
      return `${attr("title") && `**${attr("title")}**\n\n`}${blocks()}`;
    case "bulletList":
    case "decisionList":
    case "taskList":
      return content.map((each) => item(each.type === "taskList" ? "  " : "- ", each)).join("\n");
    case "orderedList":
      return content.map((each, at) => item(`${numberIn(node, "order", 0, 1e9) + at}. `, each)).join("\n");
    case "taskItem":
    case "blockTaskItem":
      return `[${attr("state") === "DONE" ? "x" : " "}] ${type === "taskItem" ? inline() : blocks()}`;
    case "rule":
      return "---";
    case "table":
      return table(content);
    case "mention":
      return `@${attr("text").replace(/^@/, "") || attr("id")}`;
    case "date":
      return new Date(Number(attr("timestamp"))).toJSON()?.slice(0, 10) ?? attr("timestamp");
    case "media":
    case "mediaInline":
      return attr("url") ? `![${attr("alt")}](${attr("url")})` : `[attachment: ${attr("alt") || attr("id")}]`;
    default:
      // Cards, emoji, statuses, layouts, and whatever is added to the format.
      return blocks() || attr("text") || attr("shortName") || attr("url");
  }
}

/** Default: 1. In a Confluence page an attribute is whatever its author typed. */
function numberIn({ attrs }: AdfNode, name: string, least: number, most: number): number {
  const number = Number.parseInt(String(attrs?.[name]), 10);
  return number >= least ? Math.min(number, most) : 1;
}

function item(bullet: string, node: AdfNode): string {
  return bullet + render(node).replace(/\n(?=.)/g, `\n${" ".repeat(bullet.length)}`);
}

function marked({ text = "", marks = [] }: AdfNode): string {
  // Emphasis that starts or ends with a space is not emphasis.
  const core = text.trim();
  if (!core) return text;
  let result = core;
  if (marks.some(({ type }) => type === "code")) {
    const fence = fenceFor(core, 1);
    result = fence.length > 1 ? `${fence} ${core} ${fence}` : `\`${core}\``;
  }
  for (const { type } of marks) result = `${SIGNS.get(type) ?? ""}${result}${SIGNS.get(type) ?? ""}`;
  const href = marks.find(({ type }) => type === "link")?.attrs?.href;
  if (href && href !== result) result = `[${result}](${href})`;
  return text.replace(core, () => result);
}

function table(rows: readonly AdfNode[]): string {
  /** For each column, the first row that no cell from above covers. */
  const freeFrom: number[] = [];
  const [head = [], ...body] = rows.map(({ content = [] }, row) => {
    const cells: string[] = [];
    for (const cell of content) {
      while ((freeFrom[cells.length] ?? 0) > row) cells.push("");
      const text = render(cell).replace(/\n+/g, "<br>").replaceAll("|", "\\|");
      const span = (name: string): number => numberIn(cell, name, 1, MAX_SPAN);
      for (let at = 0; at < span("colspan"); at++) freeFrom[cells.push(at ? "" : text) - 1] = row + span("rowspan");
    }
    return cells;
  });
  const line = (cells: readonly string[]): string => `| ${freeFrom.map((_, at) => cells[at] ?? "").join(" | ")} |`;
  return [head, freeFrom.map(() => "---"), ...body].map(line).join("\n");
}
