import { existsSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeProof } from "../src/proof/attest/write-proof.js";
import type { RunFacts } from "../src/proof/evidence.js";
import { runCli } from "./support/cli.js";
import { git, tempDir, tempRepo, writeFiles } from "./support/files.js";
import { factsOf, gateOf } from "./support/proofs.js";

const saying = (text: string) => expect.stringContaining(text);

/** A repository with a branch `work`, and a proof of it. */
async function proven(change: (facts: RunFacts) => Partial<RunFacts> = () => ({})) {
  const cwd = tempRepo({ "a.txt": "one\n" });
  const home = join(tempDir(), "Zoë's home");
  git(cwd, "branch", "work");
  const facts = factsOf({
    branch: "work",
    commit: git(cwd, "rev-parse", "HEAD"),
    tree: git(cwd, "rev-parse", "HEAD^{tree}"),
  });
  const { path } = await writeProof(home, { ...facts, ...change(facts) });
  const verify = (...args: string[]) => runCli(["verify", ...args], { cwd, env: { GATEWORK_HOME: home } });
  return { cwd, home, path, verify };
}

function commitChange(cwd: string) {
  writeFiles(cwd, { "a.txt": "two\n" });
  git(cwd, "commit", "-qam", "More");
}

test("a proof is found by the start of its run's id, and its signer is named", async () => {
  const { cwd, path, verify } = await proven();
  expect(await verify("3f9", "--require-passed")).toMatchObject({ code: 0, stdout: saying("this machine's key") });
  const elsewhere = await runCli(["verify", path], { cwd, env: { GATEWORK_HOME: tempDir() } });
  expect(elsewhere).toMatchObject({ code: 0, stdout: saying("an unknown key") });
});

test("a pinned key may be saved as UTF-16, and no other signer will do", async () => {
  const [{ home, path, verify }, other] = [await proven(), await proven()];
  const pem = readFileSync(join(home, "signing-key.pub.pem"), "utf8").replaceAll("\n", "\r\n");
  const key = join(tempDir({ key: Buffer.from(`\uFEFF${pem}`, "utf16le") }), "key");
  expect((await verify(path, "--key", key, "--json")).json()).toMatchObject({
    verified: true,
    signer: { trust: "pinned" },
  });
  expect(await other.verify(other.path, "--key", key)).toMatchObject({
    code: 1,
    stdout: saying("not by the pinned key"),
  });
});

test("a missing proof, a missing key and a key that is none are wrong usage", async () => {
  const { path, verify } = await proven();
  expect(await verify("nope.json")).toMatchObject({ code: 2, stderr: saying("no proof") });
  expect(await verify(path, "--key", "nope.pem")).toMatchObject({ code: 2, stderr: saying("no key file") });
  expect(await verify(path, "--key", "a.txt")).toMatchObject({ code: 2, stderr: saying("not a public key") });
});

test.each([
  ["BOM", (text: string) => `\uFEFF${text}`],
  ["CRLF", (text: string) => text.replaceAll("\n", "\r\n")],
  ["not a DSSE envelope", (text: string) => text.slice(1)],
  ["changed", (text: string) => text.replace(/(?<="keyid": ")./, "x")],
])("a changed file is exit 1 and says %s", async (cause, change) => {
  const { path, verify } = await proven();
  writeFileSync(path, change(readFileSync(path, "utf8")));
  expect(await verify(path)).toMatchObject({ code: 1, stdout: saying(cause) });
});

test("a branch that moved on fails, unless --ref names the work; a deleted one gives way to the commit", async () => {
  const { cwd, path, verify } = await proven();
  git(cwd, "switch", "-q", "work");
  commitChange(cwd);
  expect(await verify(path)).toMatchObject({ code: 1, stdout: saying("the files differ") });
  expect((await verify(path, "--ref", "main")).code).toBe(0);
  expect(await verify(path, "--ref", "mian")).toMatchObject({ code: 1, stdout: saying('no revision "mian"') });
  git(cwd, "branch", "-m", "renamed");
  expect(await verify(path)).toMatchObject({ code: 0, stdout: saying("The commit") });
});

test("a tree that cannot be checked is not verified", async () => {
  const { path, verify } = await proven();
  expect(await verify(path, "--cwd", tempDir())).toMatchObject({ code: 1, stdout: saying("not in a git repository") });
  expect(await verify(path, "--cwd", tempRepo({}))).toMatchObject({ code: 1, stdout: saying("neither the branch") });
});

test("a proof with no branch is about the folder, untracked files included", async () => {
  const { cwd, path, verify } = await proven(() => ({ branch: null, commit: null }));
  expect((await verify(path)).code).toBe(0);
  writeFiles(cwd, { "new.txt": "" });
  expect((await verify(path)).code).toBe(1);
});

test("a proof made outside git is bound to no tree, and cannot be repeated", async () => {
  const { path, verify } = await proven(() => factsOf({ tree: null }));
  expect(await verify(path)).toMatchObject({ code: 0, stdout: saying("bound to no tree") });
  expect(await verify(path, "--rerun")).toMatchObject({ code: 1, stdout: saying("cannot be repeated") });
});

test("a file of over 64 MB is not read", async () => {
  const { path, verify } = await proven();
  truncateSync(path, 65 << 20);
  expect(await verify(path)).toMatchObject({ code: 2, stderr: saying("over 64 MB") });
});

test("a failed run's proof is authentic, and is no pass", async () => {
  const { path, verify } = await proven(({ run }) => ({ run: { ...run, status: "failed" } }));
  expect(await verify(path)).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Verified. Status: FAILED/) });
  expect(await verify(path, "--require-passed")).toMatchObject({ code: 1, stdout: saying("status is failed") });
});

test("--rerun shows its commands and runs them, but only from a proof that verified", async () => {
  const mark = join(tempDir(), "ran");
  const hidden = { sha256: "f".repeat(64), files: 1, passed: true };
  const command = `test ! -e '${mark}' && touch '${mark}'`;
  const { cwd, path, verify } = await proven(({ tree }) => ({ gates: [gateOf({ tree, hidden }, {}, command)] }));
  commitChange(cwd);
  expect((await verify(path, "--rerun", "--ref", "HEAD")).code).toBe(1);
  expect(existsSync(mark)).toBe(false);

  const first = await verify(path, "--rerun", "--json");
  expect(first.json()).toMatchObject({ verified: true, rerun: [{ gate: "tests", passed: true }] });
  expect(first.stderr).toContain(`Check   ${command}\n  Hidden tests are not repeated`);
  expect(await verify(path, "--rerun")).toMatchObject({ code: 1, stdout: saying("did not pass again") });
});
