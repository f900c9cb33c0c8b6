import { expect, test } from "vitest";
import { replyOf } from "./wire.js";

test.each([
  [[{ text: "hal" }, { kind: "text", text: "f" }], "half"],
  [[{ data: { a: 1 } }], '```json\n{\n  "a": 1\n}\n```'],
  [[{ url: "https://a.test/f", filename: "f" }], "[File f: https://a.test/f]"],
  [[{ kind: "file", file: { uri: "https://a.test/f" } }], "[File unnamed: https://a.test/f]"],
  [[{ raw: btoa("a\r\nb"), filename: "f" }], "[File f]\na\nb"],
  [[{ kind: "file", file: { bytes: btoa("\0\xff"), name: "f" } }], "[File f: 2 bytes, not text, left out]"],
])("the parts %j become text", (parts, text) => {
  expect(replyOf({ message: { parts } })?.said).toEqual([text]);
});

test.each([[null], [{}], [{ task: { id: "t" } }], [{ status: { state: "working" } }]])("%j is no reply", (result) => {
  expect(replyOf(result)).toBeUndefined();
});

test("a file's name and address count only if they are text", () => {
  expect(replyOf({ parts: [{ filename: { toString: 1 }, url: [{ toString: 1 }] }] })?.said).toEqual(["[File unnamed]"]);
});
