import fc from "fast-check";
import { parseHTML } from "linkedom";
import { expect, test } from "vitest";
import { htmlToMarkdown, textToHtml } from "./note-html.js";

test("any text is shown as it was written", () => {
  const unit = fc.constantFrom("<b>", "</p>", "&amp;", "<!--", "<br>", " ", "\n", "a", "語");
  fc.assert(
    fc.property(fc.string({ unit }), (text) => {
      const { document } = parseHTML(`<html><body>${textToHtml(text)}</body></html>`);
      for (const node of document.querySelectorAll("br")) node.replaceWith("\n");
      expect(document.body.querySelectorAll("*")).toHaveLength(1);
      expect(document.body.textContent.replaceAll("\u00A0", " ")).toBe(text.trimEnd());
    }),
  );
});

test("indents survive, and CRLF is one break", () => {
  expect(textToHtml("a b\r\n\tc")).toBe("<p>a b<br>&nbsp;&nbsp;&nbsp;&nbsp;c</p>");
});

test("a long note keeps its formatting, and one nested too deeply keeps its words", async () => {
  expect(await htmlToMarkdown("<p><b>a</b><br></p>".repeat(300))).toContain("**a**");
  expect(await htmlToMarkdown(`<style>b{}</style>${"<b></i>".repeat(90_000)}deep`, 20)).toMatch(
    /^deep\n\n\[This is the bare text/,
  );
});
