import { existsSync, readdirSync, readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { exportReplay, replayWorkflow, resumeWorkflow, runWorkflow } from "../src/index.js";
import { runCli } from "./support/cli.js";
import { git, tempDir, tempRepo, writeFiles } from "./support/files.js";
import { bash, edit, MEND, RED, redRepo, write } from "./support/red-repo.js";
import { noting, place } from "./support/runs.js";
import { call, scripted } from "./support/scripted.js";

/** Runs a workflow, and gives the means to replay it with no key, runner or home. */
async function record(options, { expected = "passed", resume = undefined as object | undefined } = {}) {
  let report = await runWorkflow(options);
  if (resume) report = await resume(report);
  expect([report.status, expected === "passed" ? report.errors : []]).toEqual([expected, []]);
  const recording = await exportReplay(report.id, { store: options.store });
  const replay = (more = {}) => replayWorkflow({ recording, cwd: options.cwd, store: { dir: tempDir() }, ...more });
  return { report, recording, replay };
}

const MATCHED = { status: "matched", divergence: null };

/** A custom agent whose prompt is a shell script. */
const SHELL_AGENT = `
import { execSync } from "node:child_process";
import { text } from "node:stream/consumers";
const request = JSON.parse(await text(process.stdin));
const said = execSync(request.prompt.split("\\n")[0], { cwd: request.cwd, encoding: "utf8" });
console.log(JSON.stringify({ type: "result", text: said.trim() }));
`;
const agents = () => ({ sh: { entry: join(tempDir({ "sh.mjs": SHELL_AGENT }), "sh.mjs") } });

test("a fix with gate feedback replays in another checkout and home, and leaves nothing behind", async () => {
  const project = await redRepo([
    bash("pwd"),
    edit("add.js", "a - b", "a * b"),
    "Done.",
    edit("add.js", "a * b", "a + b"),
    "Done.",
  ]);
  const { id } = (await project.fix("--no-sandbox")).json();
  const [file, asked] = [join(tempDir(), "é b/fix.json"), project.requests.length];
  const first = await project.cli("replay", id.slice(0, 6), "--output", file);
  expect([first.code, first.stdout]).toEqual([0, 'No divergence in 4 steps of "fix": it passed, as recorded.\n']);
  for (const particular of [id, project.cwd, project.home, project.env.GATEWORK_API_KEY])
    expect(readFileSync(file, "utf8")).not.toContain(particular);

  const [cwd, home, temp] = [tempDir(), tempDir(), tempDir()];
  git(cwd, "clone", "-q", "--depth=1", `file://${project.cwd}`, ".");
  const elsewhere = (...flags) =>
    runCli(["replay", file, ...flags], { cwd, env: { GATEWORK_HOME: home, TMPDIR: temp } });
  expect((await elsewhere("--json")).json()).toMatchObject(MATCHED);
  expect([git(cwd, "branch"), git(cwd, "status", "--short"), git(cwd, "worktree", "list").split("\n").length]).toEqual([
    "* main",
    "",
    1,
  ]);
  expect([
    readdirSync(home),
    readdirSync(temp).filter((name) => name.startsWith("gatework")),
    project.requests.length,
  ]).toEqual([[], [], asked]);

  writeFiles(cwd, { "add.js": "exports.add = () => 0;\n" });
  git(cwd, "commit", "-qam", "Move on");
  const moved = await elsewhere("--ref", "HEAD");
  expect(moved.code).toBe(1);
  expect(moved.stdout).toMatch(
    /Diverged at "work". A tool call ended differently.\n {2}expected: Edit .* succeeds\n {2}actual: +it failed/,
  );
}, 120_000);

test("fan-outs, sub-workflows, judges, runners and approvals replay, from their files or as recorded", async () => {
  let rulings = 0;
  const { options } = await scripted(({ messages, lastText }) =>
    JSON.stringify(messages[0]).includes("You are the judge")
      ? rulings++
        ? "PASS"
        : "Too short.\nROUTE:draft"
      : `Re: ${lastText.slice(0, 9)}`,
  );
  const main = {
    steps: [
      { id: "each", for_each: ["x", "y", "z"], uses: "./inner.json", with: { word: "${{ item }}" } },
      { id: "draft", needs: "each", prompt: "Draft for ${{ run.id }}" },
      {
        id: "review",
        needs: "draft",
        gate: { run: "date +%N; pwd", judge: "Is it good?" },
        on_fail: { back_to: "draft" },
      },
      { id: "ok", needs: "review", approval: "Ship ${{ steps.draft.text }}?" },
      { id: "post", needs: "ok", uses: "note", with: { by: "${{ steps.ok.data.by }}" } },
    ],
    outputs: { by: "${{ steps.post.data.by }}" },
  };
  const inner = { inputs: { word: { required: true } }, steps: [{ id: "say", prompt: "Say ${{ inputs.word }}" }] };
  const cwd = tempRepo({ "main.json": JSON.stringify(main), "inner.json": JSON.stringify(inner) });
  const { runners, paths } = noting();
  const { cwd: _, ...given } = { ...options, runners };
  const { replay, recording } = await record(
    { ...given, cwd, workflow: "main.json" },
    { resume: ({ id }) => resumeWorkflow(id, { ...given, approval: { decision: "approved", by: "ada" } }).wait() },
  );
  expect(await replay()).toMatchObject({ ...MATCHED, source: join(cwd, "main.json"), outputs: { by: "ada" } });
  expect(await replay({ recording: { ...recording, source: undefined } })).toMatchObject({ ...MATCHED, source: null });
  expect([paths, rulings]).toEqual([["post"], 2]);

  writeFiles(cwd, { "inner.json": JSON.stringify(inner).replace("Say", "Shout") });
  expect((await replay()).divergence).toMatchObject({
    kind: "question",
    step: "each[0]/say",
    expected: '"Say x"',
    actual: '"Shout x"',
  });
}, 120_000);

describe("an edit to the workflow", () => {
  const post = { id: "post", uses: "note", with: { to: "a", count: 1 } };
  const say = { id: "say", needs: "post", run: "echo hi" };
  const outputs = { said: "${{ steps.say.text }}" };
  test.each([
    [
      "another `with`",
      [{ ...post, with: { to: "a", count: 2 } }, say],
      { kind: "question", step: "post", expected: "1", actual: "2" },
    ],
    [
      "a new question",
      [post, say, { id: "ask", prompt: "Why?" }],
      { kind: "unrecorded", step: "ask", actual: '"Why?"' },
    ],
    ["a new approval", [post, say, { id: "ok", approval: "Go?" }], { kind: "unrecorded", step: "ok" }],
    ["a failing command", [post, { ...say, run: "exit 3" }], { kind: "status", step: "say", expected: "passed" }],
    [
      "another output",
      [post, { ...say, run: "echo ho" }],
      { kind: "outputs", step: null, expected: '"hi"', actual: '"ho"' },
    ],
    ["a step removed", [{ ...say, needs: [] }], { kind: "unused", step: "post" }],
    ["a new command that passes", [post, say, { id: "more", run: 'test "$GATEWORK_REPLAY" = 1' }], null],
    [
      "another order",
      [
        { ...post, needs: "say" },
        { ...say, needs: [] },
      ],
      null,
    ],
  ])("with %s", async (_, steps, divergence) => {
    const { replay } = await record({
      ...place(),
      runners: noting().runners,
      workflow: { steps: [post, say], outputs },
    });
    expect(await replay({ workflow: { steps, outputs } })).toMatchObject({ divergence });
  });
});

describe("an agent's changes to files", () => {
  test("are a patch, for odd files too, that fits the files which the run began with", async () => {
    const cwd = tempRepo({ ...RED, ".gitignore": "installed\n", "gone.txt": "x\n" });
    writeFiles(cwd, { "draft.txt": "uncommitted\n", installed: "yes" });
    const script = String.raw`rm gone.txt; echo more >> draft.txt; echo 1 > add.js; printf 'caf\351\r\n' > 'é b.txt'; printf '\0\1' > bin; chmod +x bin`;
    const steps = [
      { id: "work", agent: "sh", prompt: script },
      {
        id: "look",
        needs: "work",
        run: "test ! -e gone.txt && test -x bin && cat installed draft.txt bin 'é b.txt' | od -c",
      },
    ];
    const workflow = { agents: agents(), steps, outputs: { bytes: "${{ steps.look.text }}" } };
    const { replay } = await record({ ...place(), cwd, workflow });
    expect(await replay()).toMatchObject({ ...MATCHED, warnings: [] });
    expect(readFileSync(join(cwd, "draft.txt"), "utf8")).toBe("uncommitted\nmore\n");
    expect((await replay({ ref: "HEAD" })).divergence).toMatchObject({ kind: "patch", step: "work" });
  }, 60_000);

  test("are applied once when steps work side by side, or apart", async () => {
    const meet = (name) => `echo ${name} >> ${name}; until test -e a -a -e b -a -e c; do sleep 0.02; done`;
    const steps = [
      { id: "a", agent: "sh", prompt: meet("a") },
      { id: "b", agent: "sh", prompt: meet("b") },
      { id: "c", run: "echo c >> c" },
      { id: "d", needs: ["a", "b", "c"], agent: "sh", prompt: "echo d >> d; pwd", workspace: "worktree" },
      { id: "e", needs: "d", agent: "sh", prompt: "echo e >> d" },
      { id: "look", needs: "e", run: "cat a b c d" },
    ];
    const workflow = {
      agents: agents(),
      workspace: { kind: "worktree" },
      steps,
      outputs: { all: "${{ steps.look.text }}" },
    };
    const { replay } = await record({ ...place(), cwd: tempRepo({ x: "" }), workflow });
    expect(await replay()).toMatchObject({ ...MATCHED, outputs: { all: "a\nb\nc\nd\ne" } });
  }, 60_000);
});

test("a resumed run replays with what its failed attempt did to the files", async () => {
  const { options } = await scripted([edit("add.js", "a - b", "a - b /* seen */"), { status: 400 }, MEND, "Done."]);
  const { cwd: _, ...given } = options;
  const steps = [
    { id: "work", prompt: "Mend it." },
    { id: "look", needs: "work", run: "grep -F 'a + b /* seen */' add.js" },
  ];
  const { replay, recording } = await record(
    { ...given, cwd: tempRepo(RED), workflow: { steps } },
    { resume: ({ id }) => resumeWorkflow(id, given).wait() },
  );
  expect(recording.exchanges.map(({ set_aside }) => set_aside)).toEqual([true, undefined]);
  expect(await replay()).toMatchObject(MATCHED);
}, 60_000);

test("a run that failed matches when it fails the same way: by an outage, a budget, a time limit or an abort", async () => {
  const { options } = await scripted(({ lastText }) =>
    lastText === "down" ? { status: 400 } : { ...write("made.txt", "x"), usage: { input_tokens: 480 } },
  );
  const never = (_input, { signal }) =>
    new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
  const steps = [
    { id: "down", prompt: "down", on_failure: "warn" },
    { id: "dear", prompt: "dear", max_budget_tokens: 1000, on_failure: "warn" },
    { id: "slow", uses: "never", timeout: "2s", on_failure: "warn" },
    { id: "cut", uses: "never" },
    { id: "after", needs: "cut", prompt: "Never asked." },
    { id: "sleeper", run: "sleep 600" },
    { id: "stop", needs: ["down", "dear", "slow"], run: "exit 1", on_failure: "abort" },
  ];
  const { replay, recording } = await record(
    { ...options, runners: { never }, workflow: { steps } },
    { expected: "failed" },
  );
  expect(recording.steps).toContainEqual({ step: "cut", status: "cancelled" });
  expect(await replay()).toMatchObject({ ...MATCHED, recorded_status: "failed" });
}, 60_000);

test("summaries replay where the history was compacted", async () => {
  let turns = 0;
  const { options } = await scripted(({ system }) => {
    if (system.includes("You write the summary")) return "So far: counted.";
    turns += 1;
    return turns > 3
      ? "Done."
      : { calls: [call("Bash", { command: "seq 500" })], usage: { input_tokens: turns === 2 ? 19_000 : 100 } };
  });
  const { replay, recording } = await record({
    ...options,
    workflow: { steps: [{ id: "work", prompt: "Count.", context_window: 20_000 }] },
  });
  expect(recording.exchanges[0].turns).toContainEqual({ summary: "So far: counted." });
  expect(await replay()).toMatchObject(MATCHED);
}, 60_000);

test("secrets are left out of the file, and other values may stand for them in a replay", async () => {
  const shaped = `ghp_${"a1".repeat(18)}`;
  const pem = "-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBg\nkqhkiG9w0BAQEF\n-----END PRIVATE KEY-----";
  const { runners } = noting(() => ({ text: `${shaped} https://ada:hunter2@example.com ${pem}` }));
  const steps = [{ id: "post", uses: "note", with: { auth: "token ${{ env.CHAT_TOKEN }}!" } }];
  const options = { ...place(), env: { CHAT_TOKEN: "correct horse" } };
  const { id } = await runWorkflow({ ...options, runners, workflow: { steps } });
  const recording = await exportReplay(id, { store: options.store, env: options.env });
  expect(JSON.stringify(recording)).not.toMatch(/ghp_|hunter2|horse|MIIE|kqhk/);
  expect(await replayWorkflow({ recording, ...place(), env: { CHAT_TOKEN: "dummy" } })).toMatchObject(MATCHED);
});

test("a damaged or newer file is refused, and one saved as UTF-16 is not", async () => {
  const { recording } = await record({ ...place(), workflow: { steps: [{ id: "touch", run: "touch made" }] } });
  const json = JSON.stringify(recording, null, 2);
  const cwd = tempDir({
    "cut.json": json.slice(0, 50),
    "other.json": "[]",
    "huge.json": "",
    "newer.json": JSON.stringify({ ...recording, version: 2 }),
    "field.json": JSON.stringify({ ...recording, steps: [{ step: "touch" }] }),
    "plan.json": JSON.stringify({ ...recording, definition: { workflow: { steps: [{ id: "touch" }] } } }),
    "wide.json": Buffer.from(`\uFEFF${json.replaceAll("\n", "\r\n")}`, "utf16le"),
  });
  truncateSync(join(cwd, "huge.json"), 257 << 20);
  const cases = {
    cut: "not valid JSON",
    other: "not a replay file",
    newer: "Upgrade",
    field: "steps.0.status",
    plan: "does nothing",
    none: "Cannot read",
    huge: "256 MB at most",
  };
  const replay = (name) => runCli(["replay", `${name}.json`], { cwd, env: { GATEWORK_HOME: tempDir() } });
  for (const [name, why] of Object.entries(cases))
    expect(await replay(name)).toMatchObject({ code: 2, stderr: expect.stringContaining(why) });
  expect([(await replay("wide")).code, existsSync(join(cwd, "made"))]).toEqual([0, false]);
}, 60_000);
