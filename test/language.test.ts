import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { git, tempRepo, writeFiles } from "./support/files.js";
import { refusalOf, runWorkflow } from "./support/hosts.js";
import { isRunning } from "./support/processes.js";
import { byId, noting, place, statuses } from "./support/runs.js";
import { call, scripted } from "./support/scripted.js";

describe("for_each", () => {
  test("gives each item as data, keeps their order, and asks an `if` about item of each", async () => {
    const steps = [
      { id: "list", run: 'echo \'["a b", "$(x)", "skip"]\' > "$GATEWORK_OUTPUT"' },
      {
        id: "each",
        needs: "list",
        for_each: "steps.list.data",
        if: 'item != "skip"',
        run: "echo ${{ run.index }}=${{ item }}",
      },
      { id: "none", for_each: [], run: "exit 1" },
    ];
    const outputs = { texts: { type: "array", value: "${{ steps.each.data.map(item, item.text) }}" } };
    const report = await runWorkflow({ ...place(), workflow: { steps, outputs } });
    expect(report).toMatchObject({ status: "passed", outputs: { texts: ["0=a b", "1=$(x)", ""] } });
    expect(byId(report).each.text).toBe("0=a b\n1=$(x)");
    expect(JSON.parse(readFileSync(join(report.handoffs, "each[1]/handoff.json"), "utf8"))).toEqual({
      text: "1=$(x)",
      data: null,
    });
  });

  test("is bounded in items at once and in all", async () => {
    let [now, most] = [0, 0];
    const { runners } = noting(async () => {
      most = Math.max(most, ++now);
      await vi.waitUntil(() => most > 1, 30_000);
      await new Promise((resolve) => setTimeout(resolve, 20));
      now--;
    });
    const each = { id: "each", for_each: [1, 2, 3, 4, 5], max_parallel: 2, uses: "note" };
    await runWorkflow({ ...place(), runners, workflow: { steps: [each] } });
    expect(most).toBe(2);
    const report = await runWorkflow({ ...place(), runners, workflow: { steps: [{ ...each, max_items: 4 }] } });
    expect(report.errors[0]).toContain("5 items, over its limit of 4");
  });

  test("gives each item of a prompt step its own conversation", async () => {
    const { options, requests } = await scripted(({ lastText }) => lastText.toUpperCase());
    const report = await runWorkflow({
      ...options,
      workflow: { steps: [{ id: "ask", for_each: ["x", "y"], prompt: "${{ item }}" }] },
    });
    expect([report.steps[0].text, requests.map(({ turn }) => turn)]).toEqual(["X\nY", [0, 0]]);
  });
});

test("`with` keeps types and quotes, a runner's failure is retried, and a wrong return fails", async () => {
  const { runners, paths } = noting((input, { path }) =>
    path.includes("~2") ? { data: input } : Promise.reject(new Error("flaky")),
  );
  const inputs = { tags: ["a", 2], note: 'say "hi"\n${{ 1 }}' };
  const steps = [
    {
      id: "post",
      uses: "note",
      retries: 2,
      retry_delay: "1ms",
      with: { tags: "${{ inputs.tags }}", body: { text: "Note: ${{ inputs.note }}" } },
    },
    { id: "wrong", uses: "wrong" },
  ];
  const workflow = { inputs: { tags: { type: "array" }, note: {} }, steps };
  const report = await runWorkflow({
    ...place(),
    runners: { ...runners, wrong: () => ({ status: "failed" }) },
    inputs,
    workflow,
  });
  expect(byId(report).post.data).toEqual({ tags: inputs.tags, body: { text: `Note: ${inputs.note}` } });
  expect(paths).toEqual(["post", "post~2"]);
  expect(report.errors).toEqual([expect.stringContaining("must return { text, data }")]);
});

test("a repair step reads what came before its caller, and a fan-out may ask for more than the default", async () => {
  let started = 0;
  const { runners } = noting(async () => {
    started++;
    await vi.waitUntil(() => started === 12, 30_000);
  });
  const steps = [
    { id: "name", run: "echo file" },
    { id: "test", needs: "name", run: "test -e file", on_fail: { back_to: "mend" } },
    { id: "mend", on_demand: true, run: "touch ${{ steps.name.text }}" },
    { id: "wide", for_each: Array(12).fill(0), max_parallel: 12, uses: "note" },
  ];
  expect((await runWorkflow({ ...place(), runners, workflow: { steps } })).errors).toEqual([]);
});

test("an output of the wrong type fails the run", async () => {
  const workflow = {
    steps: [{ id: "a", run: "echo 1" }],
    outputs: { n: { type: "integer", value: "${{ steps.a.text }}" } },
  };
  expect((await runWorkflow({ ...place(), workflow })).errors).toEqual([
    expect.stringContaining("must be of type integer"),
  ]);
});

test("abort really ends what is running, and warn lets dependants see the failure", async () => {
  const where = place();
  const steps = [
    { id: "slow", run: "sleep 60 & echo $! > pid; wait" },
    { id: "bad", run: "until [ -s pid ]; do sleep 0.02; done; exit 1", on_failure: "abort" },
  ];
  const report = await runWorkflow({ ...where, workflow: { steps } });
  expect([report.status, statuses(report)]).toEqual(["failed", { slow: "cancelled", bad: "failed" }]);
  expect(isRunning(Number(readFileSync(join(where.cwd, "pid"), "utf8")))).toBe(false);

  const warned = [
    { id: "bad", run: "exit 3" },
    { id: "next", needs: "bad", run: "echo ${{ steps.bad.error }}" },
  ];
  expect(await runWorkflow({ ...where, workflow: { on_failure: "warn", steps: warned } })).toMatchObject({
    status: "passed",
    steps: [{ status: "warned" }, { text: "The command exited with code 3." }],
  });
});

test("a list of commands reports each, and an optional one only warns", async () => {
  const run = [
    { name: "lint", run: "exit 2", optional: true },
    { name: "test", run: "echo ok" },
  ];
  const [step] = (await runWorkflow({ ...place(), workflow: { steps: [{ id: "a", run }] } })).steps;
  expect(step).toMatchObject({
    status: "warned",
    text: "ok",
    data: { all_passed: false, total: 2, failed: 1, results: [{ exit_code: 2 }, { pass: true }] },
  });
});

describe("sub-workflows", () => {
  const DOUBLE =
    "inputs: { n: { type: integer, required: true } }\noutputs: { twice: '${{ steps.sum.data }}' }\nsteps:\n  - id: sum\n    run: echo $(( ${{ inputs.n }} * FACTOR )) | tee \"$GATEWORK_OUTPUT\"\n";

  test("take inputs from steps, inherit env, and hand back their outputs", async () => {
    const steps = [
      { id: "n", run: 'echo 21 > "$GATEWORK_OUTPUT"' },
      { id: "sub", needs: "n", uses: "double", env: { FACTOR: 2 }, with: { n: "${{ steps.n.data }}" } },
    ];
    const report = await runWorkflow({ ...place({ ".gatework/workflows/double.yaml": DOUBLE }), workflow: { steps } });
    expect(byId(report).sub).toMatchObject({ status: "passed", text: "42", data: { twice: 42 } });
  });

  const chain = (length) =>
    Object.fromEntries(
      Array.from({ length }, (_, at) => [
        `w${at}.yaml`,
        `steps: [{ id: a, ${at < length - 1 ? `uses: w${at + 1}.yaml` : "run: echo deep"} }]`,
      ]),
    );

  test.each([
    [
      "a missing input",
      { "w0.yaml": "steps: [{ id: a, uses: ./d.yaml }]", "d.yaml": DOUBLE },
      /w0.yaml:1:.*needs the input "n"/,
    ],
    [
      "a wrong type",
      { "w0.yaml": "steps: [{ id: a, uses: ./d.yaml, with: { n: x } }]", "d.yaml": DOUBLE },
      /must be of type integer/,
    ],
    ["a cycle", { "w0.yaml": "steps: [{ id: a, uses: w0.yaml }]" }, /cycle/],
    ["nesting past 16", chain(17), /more than 16 deep/],
    [
      "a 251st use",
      { "w0.yaml": `steps: [${Array.from({ length: 251 }, (_, n) => `{ id: s${n}, uses: check }`)}]` },
      /more than 250 uses/,
    ],
    ["an unknown name", { "w0.yaml": "steps: [{ id: a, uses: chekc }]" }, /Did you mean "check"/],
    [
      "a worktree that the caller lacks",
      { "w0.yaml": "steps: [{ id: a, uses: fix, with: { task: x } }]" },
      /needs a worktree/,
    ],
  ])("%s is refused before anything runs", async (_, files, message) => {
    await expect(runWorkflow({ ...place(files), workflow: "w0.yaml" })).rejects.toThrow(message);
  });

  test("16 deep runs, and a step's timeout holds for all that is inside it", async () => {
    expect((await runWorkflow({ ...place(chain(16)), workflow: "w0.yaml" })).steps[0].text).toBe("deep");
    const workflow = { steps: [{ id: "a", uses: "slow.yaml", timeout: "200ms" }] };
    const report = await runWorkflow({ ...place({ "slow.yaml": "steps: [{ id: nap, run: sleep 60 }]" }), workflow });
    expect(report.errors[0]).toContain("time limit of 200ms");
  });

  test("draw on the run's one budget", async () => {
    const { options, cwd, requests } = await scripted(() => ({ text: "Hi.", usage: { input_tokens: 1000 } }));
    writeFiles(cwd, { "ask.yaml": "steps: [{ id: ask, prompt: Hi }]" });
    const steps = [{ id: "each", for_each: [1, 2, 3, 4], max_parallel: 1, uses: "ask.yaml" }];
    const report = await runWorkflow({ ...options, workflow: { budget: { tokens: 2000 }, steps } });
    expect([report.status, requests.length, report.errors[0]]).toEqual([
      "failed",
      2,
      expect.stringContaining("used up"),
    ]);
  });
});

describe("steps in their own worktrees", () => {
  const apart = (run) => ({ id: "each", for_each: [1, 2, 3], workspace: "worktree", run });

  test("do not see each other, and all land on the branch", async () => {
    const cwd = tempRepo({ "a.txt": "a\n" });
    const steps = [apart("echo ${{ item }} > ${{ item }}.out; pwd")];
    const report = await runWorkflow({ ...place(), cwd, workflow: { workspace: { kind: "worktree" }, steps } });
    expect(new Set(report.steps[0].text.split("\n")).size).toBe(3);
    expect(git(cwd, "ls-tree", "--name-only", report.branch).split("\n")).toEqual(["1.out", "2.out", "3.out", "a.txt"]);
    expect(git(cwd, "worktree", "list").split("\n")).toHaveLength(1);
  });

  test("fail clearly on a conflict, and leave no markers", async () => {
    const cwd = tempRepo({ "a.txt": "a\n" });
    const { runners } = noting(async (_, { cwd: dir, path }) => {
      writeFiles(dir, { "a.txt": `${path}\n` });
      writeFiles(cwd, { [`.git/${path}`]: "" });
      await vi.waitUntil(() => ["one", "two"].every((name) => existsSync(join(cwd, ".git", name))), 30_000);
    });
    const steps = ["one", "two"].map((id) => ({ id, uses: "note", workspace: "worktree" }));
    const report = await runWorkflow({ ...place(), cwd, runners, workflow: { steps } });
    expect(report.errors).toEqual([expect.stringMatching(/conflict.*a\.txt/)]);
    expect(readFileSync(join(cwd, "a.txt"), "utf8")).toMatch(/^(one|two)\n$/);
  });
});

describe("prompt steps", () => {
  test("fail if the answer does not fit the schema in three tries", async () => {
    const { options, requests } = await scripted(["{}", "{}", "{}", '{"ok": true}']);
    const steps = [{ id: "ask", prompt: "Judge.", output_schema: { type: "object", required: ["ok"] } }];
    const report = await runWorkflow({ ...options, workflow: { steps } });
    expect([report.status, requests.length]).toEqual(["failed", 3]);
  });

  test("take agent options, the run's message and a schema", async () => {
    const { options, requests } = await scripted(["Not JSON.", '{"ok": true}']);
    const ask = {
      id: "ask",
      prompt: "Judge.",
      system_prompt: "Be terse.",
      read_only: true,
      max_output_tokens: 999,
      output_schema: { type: "object", required: ["ok"] },
    };
    const report = await runWorkflow({
      ...options,
      message: "Ship it.",
      workflow: { steps: [ask, { id: "then", needs: "ask", if: "steps.ask.data.ok", run: "echo yes" }] },
    });
    expect(byId(report).then.text).toBe("yes");
    expect(requests[0]).toMatchObject({
      system: "Be terse.",
      tools: ["Glob", "Grep", "Read"],
      body: { max_tokens: 999 },
    });
    expect(JSON.stringify(requests[0].messages)).toContain("Ship it.");
  });

  test.each([
    ["claude-api", "anthropic-messages"],
    ["openai-api", "openai-responses"],
    ["gemini-api", "gemini"],
  ])("%s is the built-in agent on %s", async (agent, apiType) => {
    const { options, requests } = await scripted(["Hi."]);
    await runWorkflow({ ...options, workflow: { steps: [{ id: "a", agent, prompt: "Hi" }] } });
    expect(requests[0].apiType).toBe(apiType);
  });

  test.each([
    [{ agent: "openai-api" }, { apiType: "anthropic-messages" }, "OPENAI_API_KEY"],
    [{ agent: "claud-api" }, {}, 'Did you mean "claude-api"'],
    [{ agent: "codex" }, { env: { PATH: "/nowhere" } }, "codex"],
    [{ agent: "codex", effort: "low" }, {}, "only to the built-in agent"],
    [{ base_url: "http://127.0.0.1:9" }, {}, "would send your key"],
    [{ permission_mode: "trustedAutomation" }, { permissionMode: "plan" }, "allows more than"],
    [{ allowed_tools: ["Bash"] }, { toolsets: ["repo-readonly"] }, "Bash"],
  ])("%j is refused before the first step", async (fields, extra, message) => {
    const { options, cwd } = await scripted([]);
    const steps = [
      { id: "first", run: "touch ran" },
      { id: "a", needs: "first", prompt: "Hi", ...fields },
    ];
    expect(await refusalOf(runWorkflow({ ...options, ...extra, workflow: { steps } }))).toContain(message);
    expect(existsSync(join(cwd, "ran"))).toBe(false);
  });

  test("the settings' default_agent serves the steps that name none", async () => {
    const { options, cwd, requests } = await scripted(["Hi."]);
    writeFiles(cwd, { ".gatework/settings.json": '{ "default_agent": "gemini-api" }' });
    await runWorkflow({ ...options, workflow: { steps: [{ id: "a", prompt: "Hi" }] } });
    expect(requests[0].apiType).toBe("gemini");
  });
});

describe("a gate's judge", () => {
  async function judged(replies, run, extra = {}) {
    const { options, requests } = await scripted(replies);
    const { runners, paths } = noting((_, { feedback }) => ({ text: feedback ?? "" }));
    const gate = {
      id: "gate",
      needs: "build",
      gate: { run, judge: { prompt: "Is it tidy?", routes: ["build", "mend"] } },
      on_fail: { back_to: "build", max_rounds: 2 },
      ...extra,
    };
    const steps = [{ id: "build", uses: "note" }, gate, { id: "mend", uses: "note", on_demand: true }];
    return { requests, paths, report: await runWorkflow({ ...options, runners, workflow: { steps } }) };
  }

  test("routes with feedback, and then passes, with tools that only read", async () => {
    const { report, paths, requests } = await judged(["Rename x.\nROUTE:mend", "Good.\n**PASS**"], "true");
    expect([report.status, paths]).toEqual(["passed", ["build", "mend"]]);
    expect(byId(report).mend.text).toContain("Rename x.");
    expect(requests[0].tools).toEqual(["Glob", "Grep", "Read"]);
  });

  test("can never overrule a failed command, even by escalating", async () => {
    const passing = await judged(["PASS", "PASS"], "false");
    expect([passing.report.status, passing.paths]).toEqual(["failed", ["build", "build@2"]]);
    expect((await judged(["ESCALATE"], "false")).report.status).toBe("failed");
  });

  test("that only mentions a verdict has given none", async () => {
    const { report } = await judged(["I would PASS this.", "PASS\nESCALATE", "ROUTE:nowhere"], "true");
    expect([report.status, byId(report).gate.status]).toEqual(["failed", "inconclusive"]);
  });

  test("alone is no evidence", async () => {
    const { report } = await judged([{ calls: [call("Glob", { pattern: "*" })] }, '{"verdict": "pass"}'], []);
    expect([report.status, report.proof_status]).toEqual(["passed", "needs_review"]);
  });
});

test("data that is nested too deeply fails its step, and not the engine", async () => {
  const run = `for mark in [ ]; do head -c 101 /dev/zero | tr '\\0' $mark; done > "$GATEWORK_OUTPUT"`;
  const report = await runWorkflow({ ...place(), workflow: { steps: [{ id: "deep", run }] } });
  expect(statuses(report)).toEqual({ deep: "failed" });
  expect(report.errors[0]).toContain("Its data is nested more than 100 levels deep");
});
