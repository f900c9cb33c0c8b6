import { truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempDir } from "../../test/support/files.js";
import { findProof } from "./verify-files.js";

test("a file of over 64 MB is not read as a proof", async () => {
  const dir = tempDir({ "a.json": "" });
  truncateSync(join(dir, "a.json"), (64 << 20) + 1);
  await expect(findProof("a.json", dir, dir)).rejects.toThrow("over 64 MB");
});
