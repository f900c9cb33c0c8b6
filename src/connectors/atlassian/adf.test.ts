import { expect, test } from "vitest";
import { adfToMarkdown } from "./adf-to-markdown.js";
import { markdownToAdf } from "./markdown-to-adf.js";

const again = (markdown: string) => adfToMarkdown(markdownToAdf(markdown));
const node = (type: string, attrs = {}, ...content) => ({ type, attrs, content });
const text = (words: string) => ({ type: "text", text: words });

test.each([
  "## Title\n\n**a** *b* ~~c~~ `d` `` e`f `` [g](https://a.test) https://b.test\nmax_tokens $&",
  "3. a\n4. b\n\n   - c",
  "> a\n> \n> b\n\n---",
  "````md\n```\n<b>&amp;\n````",
  "| a | b |\n| --- | --- |\n| c\\|d |  |",
])("%j comes back as it was", (markdown) => {
  expect(again(markdown)).toBe(markdown);
});

test.each([
  ["- [x] a\n- [ ] b", "- ☑ a\n- ☐ b"],
  ["- [x] a\n\n- [ ] b", "- ☑ a\n- ☐ b"],
  ["> # a\n> > b", "> **a**\n> \n> b"],
  ["a &lt; b\\*  \r\nc", "a < b*\nc"],
  ["![](https://a.test/i.png)", "https://a.test/i.png"],
])("%j becomes what ADF can hold", (markdown, expected) => {
  expect(again(markdown)).toBe(expected);
});

test.each(["<script>a</script>", "<!-- a -->", "[a](javascript:b)", "<ac:image>", "[~accountid:1] @all"])(
  "%s stays text",
  (markdown) => {
    expect(markdownToAdf(markdown).content).toEqual([{ type: "paragraph", content: [text(markdown)] }]);
  },
);

test.each([
  [node("mention", { text: "@Ada" }), "@Ada"],
  [node("date", { timestamp: "86400000" }), "1970-01-02"],
  [node("date", { timestamp: "soon" }), "soon"],
  [node("inlineCard", { url: "https://a.test" }), "https://a.test"],
  [node("mediaSingle", {}, node("media", { id: "1", alt: "log.txt" })), "[attachment: log.txt]"],
  [node("media", { url: "https://a.test" }), "![](https://a.test)"],
  [node("taskList", {}, node("taskItem", { state: "DONE" }, text("a"))), "- [x] a"],
  [node("somethingNew", {}, node("paragraph", {}, text("kept"))), "kept"],
  [node("heading", { level: -1 }, text("a")), "# a"],
  [node("orderedList", { order: "x" }, text("a")), "1. a"],
  [node("table", {}, node("tableRow", {}, node("tableCell", { colspan: -1 }, text("a")))), "| a |\n| --- |"],
  [{ ...text("a"), marks: [{ type: "toString" }] }, "a"],
  ["plain", "plain"],
  [null, ""],
])("%j is read", (document, expected) => {
  expect(adfToMarkdown(document)).toBe(expected);
});
