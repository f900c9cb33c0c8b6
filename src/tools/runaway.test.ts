import { expect, test, vi } from "vitest";
import { tempDir } from "../../test/support/files.js";
import { BashTool } from "./bash.js";
import { GlobTool } from "./glob.js";
import { GrepTool } from "./grep.js";
import { inputProblems, schemaProblems } from "./validate-input.js";

// The real limits are seconds long.
vi.mock(import("../core/within-time.js"), async (original) => {
  const { withinTime } = await original();
  return { withinTime: (what, _, work) => withinTime(what, 50, work) };
});

const NAME = "a".repeat(100);
const GLOB = `${"*a".repeat(20)}*b`;

test.each([
  [GlobTool, { pattern: GLOB }],
  [GrepTool, { pattern: "x", glob: GLOB }],
])("a glob that would take for ever is stopped (%#)", async (tool, input) => {
  expect(await tool.call(input, { cwd: tempDir({ [NAME]: "x" }) })).toMatchObject({
    is_error: true,
    content: expect.stringMatching(/matching the glob took over .*Use fewer wildcards/),
  });
});

test("a schema's pattern that would take for ever lets nothing through", async () => {
  const inputSchema = { properties: { name: { pattern: "^(a+)+b" } } };
  expect(await inputProblems({ name: "T", description: "", inputSchema }, { name: NAME })).toContain("took over");
  const list = { items: { pattern: "^(a+)+b" } };
  expect(await schemaProblems(list, [NAME])).toEqual([expect.stringContaining("took over")]);
});

test("a command that would take for ever to follow is refused", async () => {
  const command = `${Array.from({ length: 20_000 }, (_, at) => `a${at}=1;`).join("")}${"(:);".repeat(10_000)}`;
  expect(await BashTool.objection?.({ command }, { cwd: tempDir() })).toContain("following it took over");
});
