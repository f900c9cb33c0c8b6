import { generateKeyPairSync } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { damagedValue, runs } from "../../../test/support/damage.js";
import { tempDir } from "../../../test/support/files.js";
import { factsOf, gateOf } from "../../../test/support/proofs.js";
import type { RunFacts } from "../evidence.js";
import { encodeEnvelope, seal } from "./envelope.js";
import { readProof } from "./read-proof.js";
import { pemOf } from "./signing-key.js";
import { statementOf } from "./statement.js";
import { writeProof } from "./write-proof.js";

const { run } = factsOf();
const lint = { id: "lint", step: "lint" };

async function written(facts: Partial<RunFacts> = {}, home = tempDir()) {
  const { path, report, status } = await writeProof(home, factsOf(facts));
  return { status, bytes: readFileSync(path), report: readFileSync(report, "utf8") };
}

test.each<[string, string, Partial<RunFacts>]>([
  ["an earlier round failed", "passed", { gates: [gateOf({}, { status: "failed", is_final: false }), gateOf()] }],
  ["a second gate was skipped", "passed", { gates: [gateOf(), gateOf({}, { ...lint, status: "skipped" })] }],
  ["it ran outside git", "passed", { tree: null }],
  ["it has no gate", "needs_review", { gates: [] }],
  ["one gate saw an older tree", "needs_review", { gates: [gateOf(), gateOf({ tree: "d".repeat(40) }, lint)] }],
  ["one gate only warned", "needs_review", { gates: [gateOf(), gateOf({}, { ...lint, status: "warned" })] }],
  ["a gate has no evidence", "needs_review", { tree: null, gates: [gateOf({}, { evidence: null })] }],
  ["a test was edited", "needs_review", { gates: [gateOf({ review: ["a.test.js was changed"] })] }],
  ["it failed after its gate", "failed", { run: { ...run, status: "failed" } }],
  ["it was cancelled", "blocked", { run: { ...run, status: "cancelled" } }],
])("when %s, a run's proof says %s throughout", async (_, status, facts) => {
  const proof = await written(facts);
  expect(proof.status).toBe(status);
  expect(proof.report).toContain(`## Gatework: ${status.replace("_", " ")}\n`);
  expect(readProof(proof.bytes)).toMatchObject({ statement: { predicate: { status, proof_of_work: { status } } } });
});

test("no proof survives a changed, added or lost byte", async () => {
  const { bytes } = await written();
  // The envelope's own syntax is at the two ends, and no signature covers it.
  const places = fc.oneof(
    fc.nat(70),
    fc.nat(bytes.length - 1),
    fc.nat(240).map((back) => bytes.length - 1 - back),
  );
  fc.assert(
    fc.property(places, fc.integer({ min: 1, max: 255 }), (at, mask) => {
      const [before, other] = [bytes.subarray(0, at), Buffer.of(bytes.readUInt8(at) ^ mask)];
      const variants = [
        [before, other, bytes.subarray(at + 1)],
        [before, other, bytes.subarray(at)],
        [before, bytes.subarray(at + 1)],
      ];
      for (const parts of variants) expect(readProof(Buffer.concat(parts)).kind).toBe("refused");
    }),
    { numRuns: 500 },
  );
});

test("base64's spare bits and JSON's spare whitespace count as changes", async () => {
  const text = (await written()).bytes.toString();
  const slack = text.replace(/.(?==="\n {4}\})/, (last) => String.fromCharCode(last.charCodeAt(0) + 1));
  for (const changed of [slack, text.replace("\n  ", "\n\t "), text.trimEnd()]) {
    expect(readProof(Buffer.from(changed))).toMatchObject({ reason: expect.stringContaining("reformatted") });
  }
});

test("writers that race share one private key and leave no drafts", async () => {
  const home = tempDir();
  const proofs = await Promise.all([...Array(8).keys()].map((n) => written({ run: { ...run, id: `r${n}` } }, home)));
  expect(new Set(proofs.map(({ bytes }) => JSON.parse(bytes.toString()).signatures[0].keyid)).size).toBe(1);
  expect(readdirSync(home).sort()).toEqual([".gitignore", "proofs", "signing-key.pem", "signing-key.pub.pem"]);
  expect(statSync(join(home, "signing-key.pem")).mode & 0o777).toBe(0o600);
});

test.each(["", "-----BEGIN PRIVATE KEY-----\nMC4C"])("the damaged key %j is reported and kept", async (key) => {
  const home = tempDir({ "signing-key.pem": key });
  await expect(written({}, home)).rejects.toThrow(/signing-key.pem is damaged/);
  expect(readFileSync(join(home, "signing-key.pem"), "utf8")).toBe(key);
});

test("no name or message gets out of its code span", async () => {
  const text = "x`` @evil\n\n# evil <img src=evil> [evil](https://evil.example) evil`";
  const evidence = {
    review: [text],
    flaky: [text],
    fixed_tests: [text],
    new_tests: { files: [text], fail_on_base: true },
  };
  const { report } = await written({
    run: { ...run, title: text, errors: [text] },
    branch: text,
    models: [text],
    changes: [{ path: text, from: text, status: "renamed", insertions: 1, deletions: 0 }],
    approvals: [{ step: text, decision: "approved", by: text, comment: text, at: "" }],
    gates: [gateOf(evidence, { id: text, error: text }, text)],
  });
  expect(report).toContain("@evil");
  expect(report.replace(/(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)/g, "")).not.toContain("evil");
});

test("the report drops local paths, and keeps routes and URLs", async () => {
  const home = join(tempDir(), "Zoë Smith");
  const errors = [
    `No ${home}/worktrees/1/a.js`,
    `at (file://${process.cwd()}/src/b.js:3)`,
    "GET /api/v1/x http://h/tmp/y/z",
  ];
  const { report } = await written({ run: { ...run, status: "failed", errors } }, home);
  expect(report).toContain("- `No …/a.js`\n- `at (…/b.js:3)`\n- `GET /api/v1/x http://h/tmp/y/z`");
});

test("a statement that anyone damaged and signed anew passes only if its facts do", () => {
  const { privateKey, publicKey } = generateKeyPairSync("ed25519");
  const { predicate, ...head } = statementOf(factsOf(), pemOf(publicKey));
  const statement = JSON.parse(JSON.stringify({ ...head, predicate: { ...predicate, proof_of_work: {} } }));
  let passed = 0;
  const holds = fc.property(damagedValue([statement]), (damaged) => {
    const reading = readProof(encodeEnvelope(seal(Buffer.from(JSON.stringify(damaged)), privateKey), publicKey));
    if (reading.kind === "refused" || reading.statement.predicate.status !== "passed") return;
    passed++;
    const { run, gates, tree } = reading.statement.predicate;
    expect(run.status).toBe("passed");
    expect(gates).toContainEqual(
      expect.objectContaining({ status: "passed", evidence: expect.objectContaining({ tree, review: [] }) }),
    );
  });
  fc.assert(holds, runs(200));
  expect(passed).toBeGreaterThan(20);
});
