import { expect, test, vi } from "vitest";
import { git, tempRepo, writeFiles } from "../../../test/support/files.js";
import { findRepository, type Repository } from "../../workspace/git/repository.js";
import { snapshotTree } from "../../workspace/git/snapshot.js";
import { inspectChanges } from "./inspect.js";

// The real limit, only shorter.
vi.mock("../../core/within-time.js", async (original) => {
  const { withinTime } = await original<typeof import("../../core/within-time.js")>();
  return { withinTime: (what: string, _: number, work: () => unknown) => withinTime(what, 100, work) };
});

test("a file that is too slow or too deep to read is held against the work, by name", async () => {
  const rust = "#[test]\nfn a() {}\n";
  const dir = tempRepo({ [`${"a".repeat(90)}.js`]: "", "a_test.py": "a\n", "src/lib.rs": rust });
  const edits = {
    ".gitignore": `${"*a".repeat(20)}*b\n`,
    "a_test.py": `import a,${" ".repeat(500_000)}!`,
    "conftest.py": `x = ${'"a\\'.repeat(200_000)}`,
    "package.json": `{"jest":${"[".repeat(50_000)}${"]".repeat(50_000)}}`,
    "pom.xml": "<!--".repeat(200_000),
    "src/lib.rs": `${rust}${"mod a {".repeat(20_000)}${"}".repeat(20_000)}`,
  };
  writeFiles(dir, edits);
  const repository = (await findRepository(dir, process.env)) as Repository;
  const policy = { folder: "", setup: [], commands: ["prettier --check ."], protect: [], junit: [] };
  const base = git(dir, "rev-parse", "HEAD^{tree}");
  const { violations } = await inspectChanges(repository, base, await snapshotTree(repository), policy);
  expect(violations).toEqual(
    Object.keys(edits).map((path) => ({ path, reason: expect.stringMatching(/took over|call stack/) })),
  );
});
