import { readFileSync, symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { tempDir } from "../../test/support/files.js";
import { EditTool } from "./edit.js";
import { replaceText, withLf } from "./replace-text.js";

async function edit(bytes: string | Buffer, old_string: string, new_string: string, replace_all?: boolean) {
  const cwd = tempDir({ f: bytes });
  const result = await EditTool.call({ file_path: "f", old_string, new_string, replace_all }, { cwd });
  return { ...result, bytes: readFileSync(join(cwd, "f")) };
}
const utf16 = (text: string) => Buffer.from(`\uFEFF${text}`, "utf16le");
const latin1 = (text: string) => Buffer.from(text, "latin1");

test.each([
  ["mixed endings", "a\r\nb\nc\r\n", "a\nb\nc", "a\nB\nc", "a\r\nB\nc\r\n"],
  ["a line added among mixed endings", "a\r\nb\nc\r\n", "a\nb\nc\n", "a\nx\nb\nC\n", "a\r\nx\r\nb\nC\r\n"],
  ["one odd line", "a\r\nb\nc\n", "c", "c\nd", "a\r\nb\nc\nd\n"],
  ["a match that starts at a CRLF", "a\r\nb\r\n", "\nb", "", "a\r\n"],
  ["a BOM", "\uFEFFa\n", "a", "é", "\uFEFFé\n"],
  ["UTF-16LE", utf16("a\r\nb"), "a\nb", "日\n😀", utf16("日\r\n😀")],
  ["UTF-16BE", utf16("ab").swap16(), "b", "é", utf16("aé").swap16()],
  ["Latin-1", latin1("café = 1\xff"), "= 1", "= 2", latin1("café = 2\xff")],
  ["replacement patterns", "a", "a", "$& $1 $$ $`", "$& $1 $$ $`"],
])("an edit survives %s", async (_, before, search, replacement, after) => {
  expect((await edit(before, search, replacement)).bytes).toEqual(Buffer.from(after));
});

test.each([
  ["x\ny\nx\n", "x", "2 places in f (line 1, 3)"],
  ["aaa", "aa", "2 places"],
  ["a\n\tif (x) {\n\t\tgo();\n", "  if (x) {\n    go();", "white space:\n2\t\tif (x) {\n3\t\t\tgo();"],
  ["let a = 1;\nlet b = 2;\n", "let a = 5;\nlet b = 2;", "closest text is:\n1\tlet a = 1;"],
  ["a\nb\n", "1\ta\n2\tb", "line numbers"],
  ["a", "", "use Write"],
  ["a\0", "a", "binary"],
  [latin1("café"), "caf\uFFFD", "not UTF-8"],
])("%j is left alone when asked for %j", async (before, search, hint) => {
  const bytes = Buffer.from(before);
  expect(await edit(before, search, "z")).toEqual({ is_error: true, content: expect.stringContaining(hint), bytes });
});

test("replace_all does not replace inside its own replacements", async () => {
  expect(String((await edit("a a", "a", "aa", true)).bytes)).toBe("aa aa");
});

test("edits through two names of one file land in call order, past a failed one", async () => {
  const cwd = tempDir({ f: "<0>" });
  symlinkSync("f", join(cwd, "link"));
  const step = (from: number) =>
    EditTool.call(
      { file_path: from % 2 ? "f" : "link", old_string: `<${from}>`, new_string: `<${from + 1}>` },
      { cwd },
    );
  await Promise.all([0, 1, 2, 99, 3, 4, 5].map(step));
  expect(readFileSync(join(cwd, "f"), "utf8")).toBe("<6>");
});

test("whatever the endings, a replacement means the same and an identical one changes no byte", () => {
  const text = (...units: string[]) => fc.string({ unit: fc.constantFrom("a", "b", "\n", ...units) });
  fc.assert(
    fc.property(text("\r\n"), text(), fc.nat(5), fc.integer({ min: 1, max: 6 }), (raw, replacement, from, length) => {
      const search = withLf(raw).slice(from, from + length);
      fc.pre(search !== "");
      expect(withLf(replaceText(raw, search, replacement))).toBe(withLf(raw).split(search).join(replacement));
      expect(replaceText(raw, search, search)).toBe(raw);
    }),
    { numRuns: 500 },
  );
});

test("a file that is too large is refused, with another way to change it", async () => {
  const cwd = tempDir({ f: "a" });
  truncateSync(`${cwd}/f`, 33 << 20);
  const { content } = await EditTool.call({ file_path: "f", old_string: "a", new_string: "b" }, { cwd });
  expect(content).toMatch(/over 32 MiB.*sed/);
});
