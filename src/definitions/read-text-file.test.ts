import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempDir } from "../../test/support/files.js";
import { readTextFile } from "./read-text-file.js";

function read(content: string | Uint8Array) {
  const dir = tempDir({ "a.md": content });
  return readTextFile(join(dir, "a.md"), dir);
}

test("UTF-16 with no mark is read in either byte order", () => {
  const bytes = Buffer.from("Café\r\n日本", "utf16le");
  expect(read(bytes).text).toBe("Café\n日本");
  expect(read(bytes.swap16()).text).toBe("Café\n日本");
});

test("a file from an old Windows editor keeps its accents and dashes, with a warning", () => {
  expect(read(Buffer.from("Caf\xE9 \x96 ok\r\n", "latin1"))).toMatchObject({
    text: "Café – ok\n",
    warnings: [expect.stringMatching(/^a.md:.*Windows-1252/)],
  });
});

test.each([
  ["two encodings in one file", Buffer.concat([Buffer.from("é\n"), Buffer.of(0xe9)]), /a.md: line 2 is not UTF-8/],
  ["a binary file", Buffer.from("PK\x03\x04\0\0"), /not a text file/],
  ["a file over 5 MB", "#".repeat(5_000_001), /5 MB at most/],
])("%s is refused", (_, content, message) => {
  expect(() => read(content)).toThrow(message);
});

test("a pipe is refused, and not waited for", () => {
  const dir = tempDir();
  execFileSync("mkfifo", [join(dir, "a.md")]);
  expect(() => readTextFile(join(dir, "a.md"), dir)).toThrow("a pipe or a device");
});
