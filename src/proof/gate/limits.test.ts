import { truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { git, tempDir, tempRepo } from "../../../test/support/files.js";
import { gateOf } from "../../../test/support/proofs.js";
import { findRepository, type Repository } from "../../workspace/git/repository.js";
import type { GateEvidence } from "../evidence.js";
import { takeBaseline } from "./baseline.js";
import { Bench } from "./bench.js";
import { loadHiddenTests } from "./hidden-tests.js";
import { rerunGate } from "./rerun.js";

const { env } = process;
const watcher = { env, signal: new AbortController().signal, report: () => {}, saveLog: async () => "" };

async function endlessGate() {
  const dir = tempRepo({ a: "" });
  const repository = (await findRepository(dir, env)) as Repository;
  const tree = git(dir, "rev-parse", "HEAD^{tree}");
  const evidence = gateOf({ tree, commit: null, sandbox: null }).evidence as GateEvidence;
  const definition = { ...evidence.definition, folder: "", setup: [], commands: ["sleep 600"] };
  return { dir, repository, tree, definition, evidence: { ...evidence, definition } };
}

test("a check that never ends on the base is stopped, and the run may go on", async () => {
  const { dir, repository, tree, definition } = await endlessGate();
  const site = { dir, git: { repository, base: { tree } }, home: tempDir(), env, sandbox: undefined };
  const bench = new Bench(definition, site);
  const { checks } = await takeBaseline(bench, { tree }, watcher, 50).finally(() => bench.close());
  expect(checks).toMatchObject([{ record: { exit_code: null } }]);
});

test("a gate that never ends when it is repeated fails", async () => {
  const { repository, tree, evidence } = await endlessGate();
  const rerun = { ...watcher, repository, evidence, baseTree: tree, home: tempDir(), timeoutMs: 50 };
  expect(await rerunGate(rerun)).toEqual({ passed: false, summary: expect.stringContaining("time limit of 50") });
});

test("hidden tests of over 100 MB are refused", async () => {
  const { dir, repository } = await endlessGate();
  const hidden = tempDir({ "a.test.js": "" });
  truncateSync(join(hidden, "a.test.js"), (100 << 20) + 1);
  await expect(loadHiddenTests(hidden, { cwd: dir, repository, isWorktree: true })).rejects.toThrow("100 MB at most");
});
