import { chmodSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { type Files, tempDir, writeFiles } from "../../../../test/support/files.js";
import { CREATED, signal, trackerContract } from "../../../../test/support/tracker-contract.js";
import { openFolder } from "./folder.js";
import { ticketIn, withComment, withState } from "./issue-file.js";

trackerContract("folder", async (_, issues) => {
  const dir = tempDir();
  const path = (number: number) => join(dir, "issues", `T-${number}.md`);
  for (const { number, title, state, description = "", isUrgent, labels = [], blockedBy = [] } of issues) {
    const blockers = blockedBy.map((each) => `\n  - T-${each}`).join("");
    const head = `state: ${state}\nlabels: [${labels}]\ncreated_at: ${CREATED}\nblocked_by:${blockers}`;
    const text = `---\n${head}\n${isUrgent ? "priority: urgent\n" : ""}---\n# ${title}\n\n${description}`;
    writeFiles(dir, { [`issues/T-${number}.md`]: text });
  }
  return {
    settings: { dir, provider: { path: "issues" } },
    comments: (number) => readFileSync(path(number), "utf8"),
    remove: (number) => rmSync(path(number)),
    revoke: () => rmSync(join(dir, "issues"), { recursive: true }),
  };
});

function folder(files: Files) {
  const dir = tempDir(files);
  const tracker = openFolder({ provider: { path: "." }, dir, env: {} });
  const get = async (id: string) => (await tracker.byIds([id], signal))[0];
  return { dir, tracker, get, bytes: (name: string) => readFileSync(join(dir, name)) };
}

test("a bare file in .gatework/issues is a ticket to do, and a README is none", async () => {
  const dir = tempDir({ ".gatework/issues/login.md": "# Fix: login\n\nIt hangs.", ".gatework/issues/README.md": "Hi" });
  expect(await openFolder({ provider: {}, dir, env: {} }).inStates(["todo"], signal)).toMatchObject([
    { id: "login", identifier: "login", title: "Fix: login", description: "It hangs.", priority: null, state: "Todo" },
  ]);
});

test("a missing folder and a misspelt setting are named", async () => {
  const open = (provider) => openFolder({ provider, dir: tempDir(), env: {} });
  await expect(open({}).inStates(["Todo"], signal)).rejects.toThrow(/issues, does not exist.*tracker.provider.path/);
  expect(() => open({ pth: "x" })).toThrow('Did you mean "path"?');
  expect(() => open({ path: "" })).toThrow("tracker.provider.path must be text");
});

test("each bad file is told once, and stops no other", async () => {
  const { dir, tracker } = folder({
    "a.md": "---\nblocked_by: ghost\n---\nGood",
    "date.md": "---\ncreated_at: soon\n---\nTitle",
    "empty.md": "",
    "twin.md": "---\nid: a\n---\nTwin",
    "unclosed.md": "---\nstate: Done\nTitle",
  });
  mkdirSync(join(dir, "folder.md"));
  expect(await tracker.inStates(["Todo"], signal)).toMatchObject([{ title: "Good", blocked_by: [{ state: null }] }]);
  expect(tracker.takeWarnings().join("\n")).toMatch(
    /date.md.*not a date.*\n.*empty.md.*is empty.*\n.*not a regular.*\n.*twin.md.*id a too.*\n.*front matter.*\n.*ghost/,
  );
  await tracker.inStates(["Todo"], signal);
  expect(tracker.takeWarnings()).toEqual([]);
});

test("a file that breaks while it is worked on is not gone, not offered and not overwritten", async () => {
  const { dir, tracker, get, bytes } = folder({ "a.md": "Title" });
  const ticket = await get("a");
  writeFiles(dir, { "a.md": "---\nstate: Done" });
  expect(await get("a")).toEqual(ticket);
  expect(await tracker.inStates(["Todo", "Done"], signal)).toEqual([]);
  await expect(tracker.move(ticket, "Done", signal)).rejects.toThrow("a.md was not changed");
  expect(bytes("a.md").toString()).toBe("---\nstate: Done");
});

test.for([
  ["UTF-8", (text: string) => Buffer.from(text)],
  ["a BOM and CRLF", (text: string) => Buffer.from(`\uFEFF${text.replaceAll("\n", "\r\n")}`)],
  ["UTF-16LE", (text: string) => Buffer.from(`\uFEFF${text}`, "utf16le")],
  ["UTF-16BE", (text: string) => Buffer.from(`\uFEFF${text}`, "utf16le").swap16()],
] as const)("a move and a comment keep the rest of a file in %s", async ([, encode]) => {
  const text = (state: string) => `---\n# mine\nStatus: ${state}\nowner:   me\n---\n# 修复\n\nstate: prose\n`;
  const { tracker, get, bytes } = folder({ "a.md": encode(text("Todo")) });
  await tracker.move(await get("a"), "In Review", signal);
  const moved = encode(text("In Review"));
  expect(bytes("a.md")).toEqual(moved);
  await tracker.comment(await get("a"), "Ça\nva", "key", signal);
  expect(bytes("a.md").subarray(0, moved.length)).toEqual(moved);
  expect(await get("a")).toMatchObject({ title: "修复", description: "state: prose", state: "In Review" });
});

test("edits at the same time all arrive, through a link, and the mode stays", async () => {
  const { dir, tracker, get, bytes } = folder({ "real.txt": "Title" });
  symlinkSync("real.txt", join(dir, "a.md"));
  chmodSync(join(dir, "real.txt"), 0o640);
  const ticket = await get("a");
  const comments = ["1", "2", "1"].map((key) => tracker.comment(ticket, `say-${key}`, key, signal));
  await Promise.all([...comments, tracker.move(ticket, "Done", signal)]);
  expect(
    String(bytes("real.txt"))
      .match(/say-.|Done/g)
      ?.sort(),
  ).toEqual(["Done", "say-1", "say-2"]);
  expect(lstatSync(join(dir, "a.md")).isSymbolicLink()).toBe(true);
  expect(statSync(join(dir, "a.md")).mode & 0o777).toBe(0o640);
  expect(readdirSync(dir)).toEqual(["a.md", "real.txt"]);
});

test("whatever a comment says and a state is called, only the state changes", () => {
  const file = { name: "a", url: "", modified: new Date(0) };
  const pieces = ["---", "\n", "state: Done", "<!-- /gatework -->", "<!-- gatework:1 -->", "$&", "x"];
  const texts = fc.constantFrom(
    "Title",
    "---\n---\nTitle\n",
    "---\nstate: >\n  Todo\nlabels: a\n---\nTitle\n\n---\nBody",
    "---\nstate:\n\n# Why\n- Todo\n---\nTitle",
    "---\nstate:\nstatus: Todo\n---\nTitle",
  );
  const states = fc.constantFrom("Done", "won't: fix # 1", "$1", "完了");
  fc.assert(
    fc.property(texts, states, fc.array(fc.constantFrom(...pieces)), (text, state, comment) => {
      const changed = withState(withComment(text, comment.join(""), "key"), state);
      expect(ticketIn(changed, file)).toEqual({ ...ticketIn(text, file), state });
    }),
    { seed: 1 },
  );
  expect(() => withState("Title", "Done\nid: other")).toThrow("cannot be a state");
});

test.each(["blocked-by", "blockedBy", "depends_on"])("%s names blockers too", (key) => {
  const file = { name: "a", url: "file:///a.md", modified: new Date() };
  expect(ticketIn(`---\n${key}: [b]\n---\n# Title`, file).blocked_by).toMatchObject([{ id: "b" }]);
});

test("no run of blank lines, unclosed comments or CRLF lines holds the reader up", () => {
  const file = { name: "a", url: "", modified: new Date(0) };
  for (const filler of ["\n", "<!-- gatework:a -->\n"])
    expect(ticketIn(`# Title\n${filler.repeat(100_000)}end`, file).description).toMatch(/end$/);
  expect(withState(`---\r\n${"a: b\r\n".repeat(60)}`, "Done")).toMatch(/^---\r\nstate: Done\r\n---\r\n/);
});

test("a state matches however its accents are encoded", async () => {
  const dir = tempDir({ "issues/a.md": `---\nstate: ${"Prêt".normalize("NFD")}\n---\n# Title` });
  const tracker = openFolder({ dir, provider: { path: "issues" }, env: {} });
  expect(await tracker.inStates(["prêt"], signal)).toHaveLength(1);
});

test("a file over 4 MB is passed over, with a warning", async () => {
  const { tracker } = folder({ "big.md": `Title\n${"a".repeat(4 << 20)}` });
  expect(await tracker.inStates(["Todo"], signal)).toEqual([]);
  expect(tracker.takeWarnings()).toEqual([expect.stringContaining("over 4 MB")]);
});
