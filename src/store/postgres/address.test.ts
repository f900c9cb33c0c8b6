import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempDir } from "../../../test/support/files.js";
import { listSessions, runWorkflow } from "../../index.js";
import { addressOf } from "./address.js";

test("an address has no user or password", () => {
  expect(addressOf("postgres://me:p@ss@[::1]:6432/work?sslmode=disable")).toBe("[::1]:6432/work");
  expect(addressOf("postgresql:///work?host=/run/db&password=secret")).toBe("/run/db/work");
  expect(addressOf("postgresql://me:secret@/work?host=/run/db")).toBe("/run/db/work");
});

test.each([
  "mysql://me:hush@127.0.0.1/x",
  "password=hush",
  ...["/", "#", "?"].map((c) => `postgres://127.0.0.1:1${c}hush@x/y`),
])("%s is refused without being quoted, and the embedded store is not used in its place", async (url) => {
  const dir = tempDir();
  const listing = listSessions({ store: { dir }, env: { GATEWORK_DATABASE_URL: url } });
  await expect(listing).rejects.toThrow(/^GATEWORK_DATABASE_URL must look like(?!.*hush)/);
  expect(existsSync(join(dir, "gatework.db"))).toBe(false);
});

test("a settings file cannot choose the store, since not every command reads one", async () => {
  const dir = tempDir({ "settings.json": JSON.stringify({ env: { GATEWORK_DATABASE_URL: "x" } }) });
  const workflow = { name: "flow", steps: [{ id: "a", run: "true" }] };
  await expect(runWorkflow({ cwd: tempDir(), store: { dir }, workflow })).rejects.toThrow(/settings.json.*environment/);
});
