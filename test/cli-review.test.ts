import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { createClient } from "../src/index.js";
import { calling } from "./support/agents.js";
import { runCli, startCli } from "./support/cli.js";
import { git, tempDir, writeFiles } from "./support/files.js";
import { bundledReviewOf, issueAt, reviewing, reviewOf, SOURCE } from "./support/review-client.js";

async function project(script) {
  const { cwd, env, requests } = await reviewing(script);
  return { cwd, env, requests, review: (...args) => runCli(["review", "--agent", "judge", ...args], { cwd, env }) };
}

test("a bare review runs the bundled validator, prints a table, and writes SARIF and Markdown", async () => {
  const { cwd, env } = await project(bundledReviewOf(20, { issues: [issueAt(2)] }));
  const { code, stdout, stderr } = await runCli(["review", "--sarif", "out/r.sarif", "--markdown", "r.md"], {
    cwd,
    env,
  });
  expect([code, stderr]).toEqual([1, expect.stringContaining("The decision is FAIL.")]);
  expect(stdout).toMatch(/validate.*src\/a\.js:2/s);
  expect((await runCli(["show", /review_\w+/.exec(stderr)[0]], { cwd, env })).stdout).toContain(stdout);
  expect(JSON.parse(readFileSync(join(cwd, "out/r.sarif"), "utf8")).runs[0].results).toMatchObject([
    { baselineState: "new" },
  ]);
  expect(readFileSync(join(cwd, "r.md"), "utf8")).toContain("Divides by zero");
});

test.each([
  [reviewOf(60), [], 0],
  [reviewOf(60), ["--fail-on", "warn"], 1],
  [reviewOf(60), ["--fail-on", "warn", "--threshold", "60"], 0],
  [reviewOf(90, [issueAt(2)]), ["--fail-on", "high"], 1],
  [reviewOf(10, [issueAt(2)]), ["--fail-on", "critical"], 0],
  [reviewOf(90, [issueAt(2)]), ["--fail-on", "high", "--preview", "--project", "x".repeat(201)], 1],
  ["No idea.", ["--fail-on", "critical"], 1],
  [{ status: 400 }, ["--fail-on", "new"], 1],
])("review %# with %j exits as it should, and prints one document", async (reply, flags, expected) => {
  const { code, json } = await (await project(() => reply)).review("--json", ...flags);
  expect([code, json().type]).toEqual([expected, "agent"]);
});

test("--fail-on new lets old findings by, and stops a change's own however often it is run, until it is dismissed", async () => {
  const old = issueAt(2);
  const fresh = issueAt(4, "Evaluates its input");
  const { cwd, env, review, requests } = await project([
    reviewOf(40, [old]),
    ...Array(4).fill(reviewOf(40, [old, fresh])),
  ]);
  await review();
  const base = git(cwd, "rev-parse", "HEAD").trim();
  git(cwd, "switch", "-qc", "change");
  writeFiles(cwd, { "src/a.js": `${SOURCE}eval(input);\n` });
  git(cwd, "commit", "-qam", "Change");

  const gate = (...more) => review("--diff", base, "--fail-on", "new", "--json", ...more);
  expect((await gate("--preview")).code).toBe(1);
  expect(requests[1].lastText).toContain("+eval(input);");
  expect(await gate()).toMatchObject({ code: 1, stderr: expect.stringContaining("1 new finding") });
  const again = await gate();
  expect(again.code).toBe(1);
  await runCli(["findings", "dismiss", again.json().tracking.findings[1].id, "--reason", "Meant."], { cwd, env });
  expect((await gate()).code).toBe(0);
});

test("an empty change is skipped, and a wrong call costs nothing", async () => {
  const { review, requests } = await project([]);
  const sarif = join(tempDir(), "r.sarif");
  const skipped = await review("--diff", "HEAD", "--json", "--sarif", sarif);
  expect([skipped.code, skipped.json().status]).toEqual([0, "skipped"]);
  expect(JSON.parse(readFileSync(sarif, "utf8")).runs).toMatchObject([
    { results: [], automationDetails: { id: "gatework/judge/" } },
  ]);
  const wrong = [
    ["nowhere"],
    ["--expected-hash", "x"],
    ["--sarif", "src"],
    ["--no-track", "--fail-on", "new"],
    ["--json", "--format", "sarif"],
    ["--diff", "nobranch"],
  ];
  expect((await Promise.all(wrong.map((args) => review(...args)))).map(({ code }) => code)).toEqual(wrong.map(() => 2));
  expect(requests).toEqual([]);
});

test.each(["SIGKILL", "SIGINT"])(
  "after %s a review goes on from its last turn, and ends as it was to",
  async (signal) => {
    let victim: ReturnType<typeof startCli> | undefined;
    const { cwd, env, requests } = await project(async ({ turn }) => {
      if (turn === 0) return calling("Read", { file_path: "src/a.js" });
      victim?.child.kill(signal);
      await victim?.done;
      victim = undefined;
      return reviewOf(90, [issueAt(2)]);
    });
    const flags = ["--fail-on", "high", "--project", "shop", "--markdown", "r.md"];
    victim = startCli(["review", "src/..", "--agent", "judge", ...flags], { cwd, env });
    const { stderr, code } = await victim.done;
    expect(code).toBe(signal === "SIGINT" ? 130 : null);
    const resumed = await runCli(["resume", /review_\w+/.exec(stderr)[0], "--json"], { cwd: tempDir(), env });
    expect([resumed.code, resumed.json().score, resumed.json().metrics.toolCalls]).toEqual([1, 90, 1]);
    expect(resumed.stderr).toContain("1 finding of severity high");
    expect(readFileSync(join(cwd, "r.md"), "utf8")).toContain("Divides by zero");
    const history = await createClient({ store: { dir: env.GATEWORK_HOME } }).getHistory("shop");
    expect(history.at(0)).toMatchObject({ completeness: "complete", correlation: { newIssues: 1 } });
    expect((await runCli(["runs", "--json"], { cwd, env })).json()[0].title).toBe(basename(cwd));
    expect(requests.map(({ turn }) => turn)).toEqual([0, 1, 1]);
  },
);
