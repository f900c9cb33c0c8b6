import { expect, test } from "vitest";
import { adfToMarkdown } from "../atlassian/adf-to-markdown.js";
import { markdownToAdf } from "../atlassian/markdown-to-adf.js";
import { toMrkdwn } from "../slack/mrkdwn.js";
import { tryConverting } from "./try-converting.js";

test("a conversion that does not end is stopped, and other faults are not hidden", () => {
  expect(tryConverting(() => /^(a+)+$/.test(`${"a".repeat(60)}!`), 50)).toBeUndefined();
  expect(() => tryConverting(() => JSON.parse("{"))).toThrow(SyntaxError);
  expect(tryConverting(() => "done")).toBe("done");
});

test("Markdown that nests too deeply is sent as the text that it is", async () => {
  const deep = `${">".repeat(20_000)}a`;
  expect(await toMrkdwn(deep)).toBe(deep);
  for (const markdown of [deep, `${"- ".repeat(300)}a`]) expect(adfToMarkdown(markdownToAdf(markdown))).toBe(markdown);
});
