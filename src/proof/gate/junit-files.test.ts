import { truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempDir, writeFiles } from "../../../test/support/files.js";
import { watchJunitFiles } from "./junit-files.js";

test("a report that is too large is refused, and not passed over for the others", () => {
  const dir = tempDir({ "old.xml": "old" });
  const written = watchJunitFiles(dir, ["*.xml"]);
  writeFiles(dir, { "a.xml": "a", "b.xml": "b" });
  expect(written().sort()).toEqual(["a", "b"]);
  truncateSync(join(dir, "b.xml"), 256 << 20);
  expect(written).toThrow("over 256 MB");
});
