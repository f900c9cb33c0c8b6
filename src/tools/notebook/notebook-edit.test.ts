import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { damagedText, damagedValue, runs } from "../../../test/support/damage.js";
import { tempDir } from "../../../test/support/files.js";
import { ReadTool } from "../read.js";
import { editCell } from "./edit-cell.js";
import { parsePythonJson } from "./json-text.js";
import { joined } from "./notebook.js";
import { NotebookEditTool } from "./notebook-edit.js";

const CODE = {
  cell_type: "code",
  execution_count: 3,
  id: "a",
  metadata: {},
  outputs: [{ text: ["1\n"] }],
  source: ["x"],
};
const NOTE = { cell_type: "markdown", id: "b", metadata: { tags: ['"]}\\'] }, source: "# Title" };
const CLEARED = { ...CODE, execution_count: null, outputs: [] };

/** With numbers and a key order that would not survive being parsed and printed. */
const saved = (cells: object[], indent: string | number = 1, minor = 5) =>
  `${JSON.stringify({ cells, metadata: { z: "F", y: "N" }, nbformat: 4, nbformat_minor: minor }, null, indent)}\n`
    .replace('"F"', "1.0")
    .replace(/"y"(: ?)"N"/, '"2"$112345678901234567890');

async function edit(content: string | Buffer, input: object) {
  const cwd = tempDir({ "n.ipynb": content });
  const changed: string[] = [];
  const result = await NotebookEditTool.call(
    { notebook_path: "n.ipynb", ...input },
    { cwd, onFileChanged: (path) => changed.push(path) },
  );
  const bytes = readFileSync(join(cwd, "n.ipynb"));
  expect(readdirSync(cwd)).toEqual(["n.ipynb"]);
  expect(changed).toEqual(bytes.equals(Buffer.from(content)) ? [] : [join(cwd, "n.ipynb")]);
  return { ...result, bytes, text: bytes.toString() };
}

test.each([
  [{ cell_id: "a", new_source: "y\r\nz" }, [{ ...CLEARED, source: ["y\n", "z"] }, NOTE], "cleared its outputs"],
  [{ cell_id: "a", cell_number: 0, new_source: "" }, [{ ...CLEARED, source: [] }, NOTE], "Changed code cell 0"],
  [{ cell_number: 1, new_source: "$& é\n" }, [CODE, { ...NOTE, source: "$& é\n" }], "Changed markdown cell 1."],
  [{ cell_id: "a", new_source: "x" }, [CODE, NOTE], "already"],
  [{ cell_id: "a", cell_type: "raw" }, [{ cell_type: "raw", id: "a", metadata: {}, source: ["x"] }, NOTE], "raw"],
  [{ cell_id: "b", cell_type: "code" }, [CODE, { ...CLEARED, ...NOTE, cell_type: "code" }], "code"],
  [{ cell_id: "a", edit_mode: "delete" }, [NOTE], "leaves 1 cell."],
])("%j changes nothing else", async (input, cells, summary) => {
  expect(await edit(saved([CODE, NOTE]), input)).toMatchObject({
    text: saved(cells),
    content: expect.stringContaining(summary),
  });
});

test.each([
  [{ cell_id: "a" }, 1],
  [{ cell_number: 0 }, 0],
  [{}, 2],
])("inserts by %j at %i, with a new id", async (where, number) => {
  const { text, content } = await edit(saved([CODE, NOTE]), { ...where, edit_mode: "insert", new_source: "y" });
  const [, id] = /the id (\w+)/.exec(content);
  expect(text).toBe(saved([CODE, NOTE].toSpliced(number, 0, { ...CLEARED, id, source: ["y"] } as never)));
});

test.each(
  Object.entries({
    CRLF: (text) => Buffer.from(text.replaceAll("\n", "\r\n")),
    "a BOM and no final newline": (text) => Buffer.from(`\uFEFF${text.trimEnd()}`),
    "Python's NaN": (text) => Buffer.from(text.replace("1.0", "[NaN, -Infinity]")),
    "UTF-16": (text) => Buffer.from(`\uFEFF${text}`, "utf16le"),
    "escaped Unicode": (text) => Buffer.from(text.replaceAll("é", "\\u00e9")),
    "Python's one line": (text) => Buffer.from(text.replace(/,\n */g, ", ").replace(/\n */g, "")),
  }),
)("keeps %s", async (_, encode) => {
  const note = { ...NOTE, source: "é" };
  const { bytes } = await edit(encode(saved([CODE, note])), { cell_id: "a", new_source: "é\nz" });
  expect(bytes).toEqual(encode(saved([{ ...CLEARED, source: ["é\n", "z"] }, note])));
});

test("any run of edits gives the text that printing the edited cells would", () => {
  const step = fc.tuple(
    fc.constantFrom("insert", "replace", "delete"),
    fc.nat(),
    fc.string({ unit: fc.constantFrom(...'"\\[]{},:a😀 ') }),
  );
  fc.assert(
    fc.property(fc.constantFrom(0, 1, 2, "\t"), fc.array(step), (indent, steps) => {
      const cells = [];
      let text = saved(cells, indent, 4);
      for (const [edit_mode, pick, new_source] of steps) {
        if (edit_mode !== "insert" && cells.length === 0) continue;
        const cell_number = pick % (cells.length + Number(edit_mode === "insert"));
        const notebook = { file: { text }, cells, hasIds: false } as never;
        ({ text } = editCell(notebook, { edit_mode, cell_number, new_source, cell_type: "raw" }));
        const added =
          edit_mode === "delete" ? [] : [{ cell_type: "raw", metadata: {}, source: new_source ? [new_source] : [] }];
        cells.splice(cell_number, Number(edit_mode !== "insert"), ...added);
        expect(text).toBe(saved(cells, indent, 4));
      }
    }),
  );
});

test("a notebook older than 4.5 gets no id", async () => {
  expect((await edit(saved([], 1, 4), { edit_mode: "insert", new_source: "" })).text).toMatch(/^(?!.*"id").*"code"/s);
});

test.each([
  [{ new_source: "y" }, "Give cell_id or cell_number"],
  [{ cell_id: "a" }, "Give new_source"],
  [{ cell_id: "nope", edit_mode: "delete" }, 'No cell has the id "nope"'],
  [{ cell_number: 3, edit_mode: "delete" }, "There is no cell 3"],
  [{ cell_id: "a", cell_number: 1, edit_mode: "delete" }, "belongs to cell 0."],
  [{ cell_id: "b", edit_mode: "delete" }, "belongs to cell 1 and 2"],
  [{ cell_number: 2, cell_type: "code" }, "has attachments"],
  [{ edit_mode: "insert" }, "Give new_source"],
  [{ edit_mode: "insert", new_source: "", cell_number: 4 }, "It has 3 cells"],
  [{ edit_mode: "insert", new_source: "", cell_number: 0, cell_id: "a" }, "not both"],
  [{ notebook_path: "../n.ipynb" }, "outside"],
])("refuses %j", async (input, message) => {
  const text = saved([CODE, NOTE, { ...NOTE, attachments: { "a.png": {} } }]);
  expect(await edit(text, input)).toMatchObject({ text, is_error: true, content: expect.stringContaining(message) });
});

test.each([
  ["", "it is empty"],
  ['{\n"cells": [],\n}', "its JSON is broken at line 3"],
  ['{"cells": [', "its JSON is broken"],
  ["{\n<<<<<<< HEAD\n", "it has a merge conflict at line 2"],
  ["null", 'it has no "cells" array'],
  ['{"nbformat": 3, "worksheets": []}', "it has nbformat 3"],
  ['{"cells": [{"cell_type": "code"}]}', "cell 0 has no valid"],
  ['{"cells": ["\xe9"]}', "it is not UTF-8"],
])("names the corrupt notebook %j and leaves it", async (text, fault) => {
  const bytes = Buffer.from(text, "latin1");
  const content = expect.stringContaining(`n.ipynb is not a valid notebook: ${fault}`);
  expect(await edit(bytes, { edit_mode: "insert", new_source: "y" })).toMatchObject({ bytes, is_error: true, content });
});

test("edits side by side are all kept", async () => {
  const cwd = tempDir({ "n.ipynb": saved([]) });
  const insert = (new_source) =>
    NotebookEditTool.call({ notebook_path: "n.ipynb", edit_mode: "insert", new_source }, { cwd });
  await Promise.all([..."abcde"].map(insert));
  expect(JSON.parse(readFileSync(join(cwd, "n.ipynb"), "utf8")).cells).toHaveLength(5);
});

test("a damaged notebook is shown, and is either left as it was or changed in one cell alone", async () => {
  const cwd = tempDir();
  const whole = {
    cells: [
      { ...CODE, outputs: [{ data: { "text/plain": ["1"] } }, { output_type: "error", traceback: ["t"] }] },
      NOTE,
    ],
    nbformat: 4,
  };
  const texts = fc.oneof(
    damagedText([saved([CODE, NOTE])], [...'[]{}",:\\ \n', "NaN", '"outputs": 1,', '"source": "s",']),
    damagedValue([whole]).map((value) => JSON.stringify(value)),
  );
  const edits = fc.constantFrom({ new_source: "new" }, { new_source: "new", cell_type: "raw" });
  await fc.assert(
    fc.asyncProperty(texts, edits, async (text, change) => {
      writeFileSync(join(cwd, "n.ipynb"), text);
      const shown = await ReadTool.call({ file_path: "n.ipynb" }, { cwd });
      const { content, is_error } = await NotebookEditTool.call(
        { notebook_path: "n.ipynb", cell_number: 0, ...change },
        { cwd },
      );
      expect(shown.content + content).not.toMatch(/not a function|not iterable|Cannot (read|convert)/);
      const after = readFileSync(join(cwd, "n.ipynb"), "utf8");
      if (is_error) return void expect(after).toBe(text);
      const [old, { cells, ...rest }] = [text, after].map(parsePythonJson);
      expect({ ...rest, cells: cells.slice(1) }).toEqual({ ...old, cells: old.cells.slice(1) });
      expect([joined(cells[0].source), cells[0].outputs ?? []]).toEqual([
        "new",
        old.cells[0].cell_type === "code" ? [] : expect.anything(),
      ]);
    }),
    runs(150),
  );
});
