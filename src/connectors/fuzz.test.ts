import fc from "fast-check";
import { expect, test } from "vitest";
import { renderInput } from "../steps/render-input.js";
import type { AdfNode } from "./atlassian/adf.js";
import { adfToMarkdown } from "./atlassian/adf-to-markdown.js";
import { markdownToAdf } from "./atlassian/markdown-to-adf.js";
import { storageToMarkdown } from "./confluence/storage-to-markdown.js";
import { wordsOf } from "./frame/explain.js";
import { ConnectorError } from "./frame/fault.js";
import { parseCsv, toCsv } from "./gdrive/csv.js";
import { replyOf } from "./mesh/wire.js";
import { element, escapeXml } from "./s3/protocol.js";
import { toMrkdwn } from "./slack/mrkdwn.js";

const OPTIONS = { seed: 11, numRuns: 200 };
const madeOf = (...pieces: string[]) => fc.string({ unit: fc.constantFrom(...pieces), maxLength: 24 });
const nodesIn = (node: AdfNode): AdfNode[] => [node, ...(node.content ?? []).flatMap(nodesIn)];

test("any Markdown keeps its last paragraph, and makes no empty text or unsafe link", async () => {
  const marks = ["*", "_", "~~", "`", "\n", "\n\n", "> ", "- ", "1. ", "[ ] ", "# ", "|", "|-|", "    ", "\\", "&amp;"];
  const markdown = madeOf(...marks, "[", "](", ")", "![", "<b>", "javascript:a", "https://a.test", "a", "\ud83d");
  const holds = fc.asyncProperty(markdown, async (start) => {
    const source = `${start}\n\nlast`;
    const document = markdownToAdf(source);
    for (const { type, text, marks = [] } of nodesIn(document)) {
      if (type === "text") expect(text).toBeTruthy();
      for (const { attrs } of marks) if (attrs?.href) expect(attrs.href).toMatch(/^https:/);
    }
    for (const written of [adfToMarkdown(document), await toMrkdwn(source)]) expect(written).toContain("last");
  });
  await fc.assert(holds, OPTIONS);
});

test("an ADF document keeps its words, whatever its nodes and attributes", () => {
  const blocks = ["heading", "codeBlock", "panel", "expand", "orderedList", "taskList", "taskItem", "constructor"];
  const value = fc.constantFrom(-1, 0, 0.5, 2, 1e9, "x", "", null, [], {});
  const attrs = fc.dictionary(fc.constantFrom("level", "order", "colspan", "rowspan", "title", "state"), value);
  const layers = fc.array(fc.record({ type: fc.constantFrom(...blocks, "tableCell"), attrs }), { maxLength: 5 });
  const holds = fc.property(layers, fc.constantFrom("em", "link", "toString"), (outer, mark) => {
    const document = outer.reduce<AdfNode>(
      (inner, layer) => {
        const node = { ...layer, content: [inner] };
        return layer.type === "tableCell" ? { type: "table", content: [{ type: "tableRow", content: [node] }] } : node;
      },
      { type: "text", text: "kept", marks: [{ type: mark }] },
    );
    expect(adfToMarkdown(document)).toContain("kept");
    expect(adfToMarkdown(document)).not.toMatch(/NaN|undefined|native code/);
  });
  fc.assert(holds, OPTIONS);
});

test("damaged Confluence storage keeps what comes before the damage", () => {
  const names = ["table", "tr", "td", "ol", "li", "h2", "pre", "b", "ac:task", "ac:structured-macro", "body", "html"];
  const tags = names.flatMap((name) => [`<${name}>`, `</${name}>`, `<${name} colspan="-1" start="x"/>`]);
  const holds = fc.property(
    madeOf(...tags, "<![CDATA[", "]]>", "<!--", "<?x", "<!DOCTYPE a>", "<", "&", "a"),
    (rest) => {
      expect(storageToMarkdown(`<p>first</p>${rest}`)).toMatch(/^first/);
    },
  );
  fc.assert(holds, OPTIONS);
});

test("any text is a table that can be written back, or is refused by its row", () => {
  const holds = fc.property(madeOf('"', '""', ",", "\r", "\n", "a", " "), (text) => {
    let rows: string[][];
    try {
      rows = parseCsv(text);
    } catch (error) {
      return void expect(error).toBeInstanceOf(ConnectorError);
    }
    expect(rows.flat().join("").replace(/[^a]/g, "")).toBe(text.replace(/[^a]/g, ""));
    expect(toCsv(parseCsv(toCsv(rows)))).toBe(toCsv(rows));
  });
  fc.assert(holds, OPTIONS);
});

test("any JSON is an A2A reply or none, and an error of one line", () => {
  const keys = "task message parts id status state history artifacts text data file name url raw bytes role toString";
  const { json } = fc.letrec((tie) => ({
    json: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom("a\nb", "", 1, null, true),
      fc.array(tie("json"), { maxLength: 2 }),
      fc.dictionary(fc.constantFrom(...keys.split(" ")), tie("json"), { maxKeys: 5 }),
    ),
  }));
  const holds = fc.property(json, (value) => {
    const task = { id: "1", status: { state: "working", message: value }, artifacts: [{ parts: [value] }] };
    expect(replyOf(task)).toMatchObject({ taskId: "1", state: "working", artifacts: [expect.any(String)] });
    expect(replyOf(value)?.state ?? "").toBeTypeOf("string");
    expect(wordsOf({ status: 400, headers: {}, text: "", json: { error: value } })).not.toContain("\n");
  });
  fc.assert(holds, OPTIONS);
});

test("any text is read back from an S3 element", () => {
  const holds = fc.property(madeOf("&", "<", ">", "&amp;", "&#60;", "</Code>", "é", "a"), (text) => {
    expect(element(`<Error><Code>${escapeXml(text)}</Code></Error>`, "Code")).toBe(text);
  });
  fc.assert(holds, OPTIONS);
});

test("a value in a curl URL's path arrives as it is, or is refused", () => {
  const holds = fc.property(madeOf("/", ".", "%2e", "\\", "?", "#", "@", "\t", " ", "é", "a"), (value) => {
    const fill = () => renderInput("curl", { url: "https://a.test/b/${{ it }}/c?d=e" }, () => value).url;
    if (/(^|\/)\.\.?(\/|$)/.test(value)) return void expect(fill).toThrow("lead elsewhere");
    const { host, pathname, search } = new URL(String(fill()));
    expect([host, decodeURIComponent(pathname), search]).toEqual(["a.test", `/b/${value}/c`, "?d=e"]);
  });
  fc.assert(holds, OPTIONS);
});
