import { truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { tempDir } from "../../test/support/files.js";
import { encodeText, readLines, readTextFile } from "./text-file.js";

function saver() {
  const real = join(tempDir(), "file");
  return (bytes: Uint8Array) => {
    writeFileSync(real, bytes);
    return { real, shown: "file" };
  };
}

test("any bytes are refused as binary, or are written back unchanged", async () => {
  const save = saver();
  const marks = fc.constantFrom([], [0xef, 0xbb, 0xbf], [0xff, 0xfe], [0xfe, 0xff]);
  await fc.assert(
    fc.asyncProperty(marks, fc.uint8Array(), async (mark, rest) => {
      const bytes = Buffer.from([...mark, ...rest]);
      await readTextFile(save(bytes)).then(
        (file) => expect(encodeText(file.text, file)).toEqual(bytes),
        (error) => expect(error.message).toContain("is a binary file"),
      );
    }),
    { numRuns: 40 },
  );
});

test("a file that is too large to edit is refused before it is read", async () => {
  const file = saver()(Buffer.of());
  truncateSync(file.real, (32 << 20) + 1);
  await expect(readTextFile(file)).rejects.toThrow("file is over 32 MiB. Change it with a command");
});

test("lines come back whole, wherever a read ends among their characters and endings", async () => {
  const save = saver();
  const line = fc.string({ unit: fc.constantFrom("a", "é", "😀"), maxLength: 4 });
  const formats = fc.constantFrom(...(["utf-8", "utf-16le", "utf-16be"] as const));
  await fc.assert(
    fc.asyncProperty(
      fc.array(line),
      fc.constantFrom("\n", "\r\n"),
      formats,
      fc.nat(12),
      async (rest, ending, encoding, short) => {
        const lines = ["x".repeat((encoding === "utf-8" ? 65_536 : 32_768) - short), ...rest];
        const file = save(encodeText(lines.map((each) => each + ending).join(""), { encoding, hasMark: true }));
        const read = [];
        for await (const batch of readLines(file, 20)) read.push(...batch);
        expect(read).toEqual(lines.map((each) => ({ text: each.slice(0, 20), length: each.length })));
      },
    ),
    { numRuns: 40 },
  );
});
