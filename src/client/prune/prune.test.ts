import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { git, tempDir, tempRepo, writeFiles } from "../../../test/support/files.js";
import { now, prunable } from "../../../test/support/pruning.js";
import { call, scripted } from "../../../test/support/scripted.js";
import { newJournal } from "../../../test/support/store-fixtures.js";
import { createAgent, forkSession } from "../../index.js";
import { ownedName } from "../../workspace/owner.js";
import { readRun } from "../runs/report.js";

const reasons = ({ kept }) => kept.map(({ reason }) => reason);

test("a run stays whole until its branch is merged and not checked out, and its proof outlasts it", async () => {
  const { cwd, home, runs, run, pruned, branches } = await prunable();
  const { id, branch, commit, proof } = await run("echo two > a.txt");
  git(cwd, "update-ref", `refs/remotes/origin/${branch}`, `${commit}`);
  git(cwd, "branch", "gatework/another", `${commit}`);
  expect((await pruned({ withProofs: true })).kept).toMatchObject([{ id, reason: "unmerged", can_force: true }]);
  expect(await readRun(runs, id)).toMatchObject({ status: "passed" });

  git(cwd, "merge", "-q", `${branch}`);
  git(cwd, "switch", "-q", `${branch}`);
  expect(reasons(await pruned({ force: true }))).toEqual(["in_use"]);
  git(cwd, "switch", "-q", "main");
  const planned = await pruned({ isDryRun: true });
  expect(branches()).toContain(branch);
  expect(planned.removed).toMatchObject({ runs: [id], branches: [{ name: branch, commit, repository: cwd }] });
  expect((await pruned()).removed).toEqual(planned.removed);
  expect([branches(), readdirSync(join(home, "runs"))]).toEqual([["gatework/another", "main"], []]);
  expect(existsSync(`${proof}`)).toBe(true);
  expect((await pruned({ withProofs: true })).removed.proofs).toHaveLength(2);
});

test("a squash counts as merged though its lines changed again, and half of the work does not", async () => {
  const { cwd, run, pruned } = await prunable();
  const [squashed, half] = [await run("echo two > a.txt"), await run("echo two > a.txt; echo b > b.txt")];
  git(cwd, "merge", "-q", "--squash", `${squashed.branch}`);
  git(cwd, "commit", "-qm", "Squash");
  writeFiles(cwd, { "a.txt": "three\n" });
  git(cwd, "commit", "-qam", "Later");
  expect(await pruned()).toMatchObject({
    removed: { runs: [squashed.id] },
    kept: [{ id: half.id, reason: "unmerged" }],
  });
});

test("each kind of work in a worktree keeps it, and force takes only the run that it names", async () => {
  const { cwd, run, pruned, records } = await prunable();
  const { id, worktree } = await run("echo built > out.log; false");
  const dir = `${worktree}`;
  const why = async () => reasons(await pruned({ isDryRun: true, force: ["another"] }));
  expect(await why()).toEqual([]);
  writeFiles(dir, { "né.txt": "mine" });
  expect((await pruned()).kept[0]?.message).toContain("uncommitted files: né.txt");
  git(dir, "add", "né.txt");
  rmSync(join(dir, "né.txt"));
  expect(await why()).toEqual(["uncommitted"]);
  git(dir, "commit", "-qm", "On no branch");
  rmSync(dir, { recursive: true });
  expect(await why()).toEqual(["unmerged"]);
  git(cwd, "worktree", "lock", dir);
  expect(reasons(await pruned({ force: true }))).toEqual(["in_use"]);
  git(cwd, "worktree", "unlock", dir);
  expect((await pruned({ force: [id] })).removed).toMatchObject({ runs: [id], worktrees: [dir] });
  expect(records()).toBe(0);
});

test("a step's worktree goes with its run unless the step left work in it", async () => {
  const { run, pruned, records } = await prunable();
  const idle = await run("false", { workspace: "worktree" });
  const busy = await run("echo b > b.txt; false", { workspace: "worktree" });
  expect(records()).toBe(4);
  expect(await pruned()).toMatchObject({ removed: { runs: [idle.id] }, kept: [{ id: busy.id, can_force: true }] });
  expect(records()).toBe(2);
});

test("a repository that has moved keeps its runs until it is forced", async () => {
  const { cwd, run, pruned } = await prunable();
  const { worktree } = await run("false");
  renameSync(cwd, join(tempDir(), "moved"));
  expect((await pruned()).kept).toMatchObject([{ reason: "unchecked", message: expect.stringContaining("moved") }]);
  expect(existsSync(`${worktree}`)).toBe(true);
  await pruned({ force: true });
  expect(existsSync(`${worktree}`)).toBe(false);
});

test("a session's worktree stays for a newer fork and for ignored files, and then goes with it", async () => {
  const { home, options } = await scripted([{ calls: [call("EnterWorktree")] }, "In."]);
  const { cwd, store, pruned, records, branches } = await prunable(home, tempRepo({ ".gitignore": "*.log\n" }));
  const agent = createAgent({ ...options, cwd, sessionId: "first" });
  await agent.prompt("Go");
  await agent.close();
  const before = await now();
  await forkSession("first", { store: options.store });
  expect(reasons(await pruned({ before, force: true }))).toEqual(["in_use"]);
  const dir = join(home, "worktrees", `${readdirSync(join(home, "worktrees"))[0]}`);
  writeFiles(dir, { "only.log": "result" });
  expect(reasons(await pruned())).toEqual(["uncommitted"]);
  rmSync(join(dir, "only.log"));
  expect((await pruned()).removed).toMatchObject({ sessions: ["first"], worktrees: [dir] });
  expect([records(), branches(), await store.list({ namespace: "default" })]).toEqual([0, ["main"], []]);
});

test("a worktree that no journal accounts for is checked like any other, once it has lain a day", async () => {
  const { store, namespace, run, pruned, records } = await prunable();
  const { id, worktree } = await run("false");
  const dir = `${worktree}`;
  await store.remove({ namespace, id });
  expect((await pruned({ force: true })).removed.leftovers).toEqual([]);
  writeFiles(dir, { "a.txt": "mine" });
  utimesSync(dir, 1, 1);
  expect((await pruned()).kept).toMatchObject([{ kind: "leftover", id, reason: "uncommitted" }]);
  writeFiles(dir, { "a.txt": "one\n" });
  expect([(await pruned()).removed.leftovers, records(), existsSync(dir)]).toEqual([[id], 0, false]);
});

test("links are never followed, and only the checkouts of dead processes go", async () => {
  const { home, store, pruned } = await prunable();
  const outside = tempDir({ "linked/file": "x", file: "x" });
  const [live, dead] = [ownedName(), ownedName().replace(`.${process.pid}.`, ".99999999.")];
  writeFiles(home, { [`checkouts/${live}/a`]: "", [`checkouts/${dead}/a`]: "", "server-token": "t" });
  mkdirSync(join(home, "runs/inner"), { recursive: true });
  for (const link of ["runs/inner/worktrees", "runs/whole", "worktrees", "proofs", `checkouts/${dead}/link`])
    symlinkSync(outside, join(home, link));
  for (const id of ["inner", "whole", "linked", "..", "../checkouts"])
    await store.release(await store.create(newJournal({ id, status: "passed" }), []));
  expect(await pruned({ force: true, withProofs: true })).toMatchObject({
    kept: [{ id: "linked", reason: "outside_home" }],
    errors: [],
  });
  expect(readdirSync(outside, { recursive: true }).sort()).toEqual(["file", "linked", "linked/file"]);
  expect([readdirSync(join(home, "checkouts")), readdirSync(join(home, "runs"))]).toEqual([[live], []]);
  expect(existsSync(join(home, "server-token"))).toBe(true);
});

test("a webhook delivery is remembered for 30 days, whatever else is pruned", async () => {
  const { store, namespace, pruned } = await prunable();
  const mark = { namespace, id: "delivery-1", kind: "delivery", cwd: "/", status: "received", summary: {} } as const;
  await store.release(await store.create(mark, []));
  await pruned();
  expect(await store.get(mark)).toBeDefined();
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 31 * 24 * 3_600_000, shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  await pruned();
  expect(await store.get(mark)).toBeUndefined();
});
