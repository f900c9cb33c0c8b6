import { bareText, tryConverting } from "./try-converting.js";

/** HTML that shows the text as it is, with its lines and indents. */
export function textToHtml(text: string): string {
  const escaped = text
    .trimEnd()
    .replace(/[&<>]/g, (mark) => `&#${mark.charCodeAt(0)};`)
    .replaceAll("\t", "    ")
    .replace(/(?<=^| ) /gm, "&nbsp;");
  return `<p>${escaped.replace(/\r\n?|\n/g, "<br>")}</p>`;
}

export async function htmlToMarkdown(html: string, timeoutMs?: number): Promise<string> {
  const { markdownOf } = await import("../../core/markdown-rules.js");
  return tryConverting(() => markdownOf(html), timeoutMs) ?? bareText(html);
}
