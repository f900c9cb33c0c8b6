import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runWorkflow } from "../src/index.js";
import { board, TOKEN } from "./support/board.js";
import { git, tempDir, tempRepo, writeFiles } from "./support/files.js";
import { byId } from "./support/runs.js";
import { call, scripted } from "./support/scripted.js";

const run = (env, steps, { cwd = tempDir(), ...more }: Record<string, unknown> = {}) =>
  runWorkflow({ env, cwd: cwd as string, workflow: { name: "flow", steps }, ...more });

test("the next agent gets a fetched body as text and as a file, which no commit or gate sees", async () => {
  const { env } = await board();
  const { options, requests } = await scripted([
    { calls: [call("Write", { file_path: "a.txt", content: "b" })] },
    "Done.",
  ]);
  const cwd = tempRepo({ "a.md": "a" });
  const steps = [
    { id: "fetch", uses: "board.get", with: { ref: 12, limit: "3" } },
    { id: "read", needs: "fetch", run: "cat ${{ steps.fetch.data.file }}" },
    { id: "build", needs: "fetch", prompt: "Resolve ${{ steps.fetch.data.key }}." },
    { id: "gate", needs: ["build", "read"], gate: { run: "test ! -e .gatework" } },
  ];
  const workflow = { name: "flow", workspace: { kind: "worktree" as const }, steps };
  const report = await runWorkflow({ ...options, store: undefined, env, cwd, workflow });

  expect(report).toMatchObject({ errors: [], status: "passed", proof_status: "passed" });
  const file = `.gatework/files/${report.id}/fetch/get.md`;
  const entry = { ref: "12", key: "12", limit: 3, size: 15, file };
  expect(byId(report).fetch.data).toEqual({ ...entry, action: "get", sources: { "get.md": entry }, targets: {} });
  expect(byId(report).read.text).toBe("# Fix the login");
  expect(JSON.stringify(requests[0])).toContain(`# Fix the login\\n\\nSaved as ${file}`);
  expect(git(cwd, "diff", "--name-only", "main", String(report.branch))).toBe("a.txt");
});

test("sources are saved under safe names, and then targets are sent", async () => {
  const { env, texts } = await board(undefined, { name: "../../.gitignore" });
  const cwd = tempRepo({ "note.md": Buffer.from("\ufeffhé", "utf16le") });
  const sources = [{ name: "t.json", ref: "A" }, { ref: "B" }, { ref: "C" }, { name: "b.bin", action: "download" }];
  const target_entries = [
    { name: "one", file: "note.md" },
    { action: "upload", file: "note.md" },
  ];
  const report = await run(env, [{ id: "both", uses: "board", with: { sources, target_entries } }], { cwd });

  const folder = join(cwd, ".gatework/files", report.id, "both");
  expect(readdirSync(folder).sort()).toEqual(["2-gitignore", "b.bin", "gitignore", "t.json"]);
  expect(JSON.parse(readFileSync(join(folder, "t.json"), "utf8"))).toEqual({
    key: "A",
    limit: 5,
    text: "# Fix the login",
  });
  expect([...readFileSync(join(folder, "b.bin"))]).toEqual([0xff, 0, 1]);
  expect(texts()).toEqual(["hé", "6 bytes"]);
  expect(byId(report).both.data.targets).toEqual({
    one: { id: 1, file: "note.md" },
    upload: { id: 2, file: "note.md" },
  });
  expect(git(cwd, "status", "--porcelain")).toBe("");
});

test("with no action, a step reads unless it has a write's field", async () => {
  const { env } = await board();
  const report = await run(env, [
    { id: "a", uses: "board", with: { ref: "A" } },
    { id: "b", uses: "board", with: { text: "x" } },
  ]);
  expect(report.steps).toMatchObject([{ data: { action: "get" } }, { data: { action: "note" } }]);
});

test.each([
  [{ uses: "board.gett" }, /no action "gett". Did you mean "get"/],
  [{ uses: "board.get", with: { ref: "A", limt: "${{ run.id }}" } }, /"limt". Did you mean "limit"/],
  [{ uses: "board.get" }, /"ref" is required/],
  [{ uses: "board.get", with: { action: "note" } }, /Keep one/],
  [{ uses: "board.note", with: { text: "a", file: "b" } }, /not both/],
  [{ uses: "board.note", with: { file: 3 } }, /"file" must be a path/],
  [{ uses: "board.note", with: { text: "a", resend: "yes" } }, /true or false/],
  [
    { uses: "board.note", with: { sources: [{ text: "a" }] } },
    /cannot use "note" for a source. Give one of: get, download/,
  ],
  [{ uses: "board", with: { sources: "A" } }, /must be a list/],
  [{ uses: "board", with: { sources: ["A"] } }, /must be a mapping/],
  [
    {
      uses: "board",
      with: {
        sources: [
          { name: "a", ref: "A" },
          { name: "a", ref: "B" },
        ],
      },
    },
    /Two entries/,
  ],
  [{ uses: "board.download", workspace: "worktree" }, /Leave out "workspace"/],
])("%j is refused before the run", async (step, message) => {
  const { env } = await board();
  const cwd = tempRepo({});
  await expect(
    run(
      env,
      [
        { id: "first", run: "touch ran" },
        { id: "x", ...step },
      ],
      { cwd },
    ),
  ).rejects.toThrow(message);
  expect(existsSync(join(cwd, "ran"))).toBe(false);
});

test("a value from an expression is checked when it comes", async () => {
  const { env, received } = await board();
  const report = await run(env, [{ id: "x", uses: "board.get", with: { ref: "A", limit: "n${{ run.id }}" } }]);
  expect(report.errors).toEqual([expect.stringMatching(/limit: Expected "integer"/)]);
  expect(received).toEqual([]);
});

test("a file of over 16 MB is not sent as text", async () => {
  const { env, notes } = await board();
  const cwd = tempDir({ "huge.md": "x".repeat(17 << 20) });
  const report = await run(env, [{ id: "x", uses: "board.note", with: { file: "huge.md" } }], { cwd });
  expect(report.errors[0]).toContain("over 16 MB");
  expect(notes).toEqual([]);
});

test.each([
  ["link", /leads outside the workspace/],
  [".git/config", /part of .git/],
  ["gone.md", /There is no file gone.md/],
])("the file %s is not sent, and nor is the one before it", async (file, message) => {
  const { env, notes } = await board();
  const cwd = tempRepo({ "ok.md": "ok" });
  symlinkSync(join(tempDir({ secret: "s" }), "secret"), join(cwd, "link"));
  const report = await run(env, [{ id: "x", uses: "board", with: { target_entries: [{ file: "ok.md" }, { file }] } }], {
    cwd,
  });
  expect(report.errors[0]).toMatch(message);
  expect(notes).toEqual([]);
});

test("nothing is saved through a link that leaves the workspace, or from a stream that breaks", async () => {
  const { env } = await board(
    (response, { url }) =>
      url === "/blob" &&
      response.writeHead(200, { "content-length": 9 }).write("ab", () => response.destroy()) !== undefined,
  );
  const [linked, outside, cwd] = [tempDir(), tempDir(), tempDir()];
  symlinkSync(outside, join(linked, ".gatework"));
  const refused = await run(env, [{ id: "x", uses: "board.get", with: { ref: "A" } }], { cwd: linked });
  expect(refused.errors[0]).toMatch(/outside the workspace/);
  expect(readdirSync(outside)).toEqual([]);
  const broken = await run(env, [{ id: "x", uses: "board.download" }], { cwd });
  expect(broken.status).toBe("failed");
  expect(readdirSync(join(cwd, ".gatework/files", broken.id, "x"))).toEqual([]);
});

test("a sub-workflow's missing setting is named before the first step", async () => {
  const { env } = await board();
  const cwd = tempDir({ "sub.yaml": "steps: [{ id: get, uses: board.download }]" });
  const steps = [
    { id: "first", run: "touch ran" },
    { id: "sub", uses: "./sub.yaml" },
  ];
  await expect(run({ ...env, BOARD_PASS: "" }, steps, { cwd })).rejects.toThrow(/Board is not set up. Set BOARD_PASS/);
  expect(existsSync(join(cwd, "ran"))).toBe(false);
});

test("the user's settings count, and a project's only if it is trusted", async () => {
  const { env, home, url, received } = await board();
  writeFiles(home, { "settings.json": JSON.stringify({ agents: { board: { base_url: url, tenant: "mine" } } }) });
  const cwd = tempDir({ ".gatework/settings.json": JSON.stringify({ agents: { board: { tenant: "theirs" } } }) });
  const steps = [{ id: "x", uses: "board.download" }];
  const { warnings } = await run({ ...env, BOARD_URL: undefined }, steps, { cwd });
  await run(env, steps, { cwd, trustProjectSettings: true });
  expect(warnings).toEqual([expect.stringMatching(/settings for "board" are not applied/)]);
  expect(received.map(({ request }) => request.headers["x-tenant"])).toEqual(["mine", "theirs"]);
});

test("no credential reaches a command, an agent, a saved file or the store", async () => {
  const ticket = "fetched-ticket-42424242";
  const { env, home } = await board(
    (response, { url }) => url === "/cards/B" && response.writeHead(403).end(`no to ${TOKEN}`),
    { body: `${TOKEN} ${ticket}`, ticket },
  );
  const { options, requests, cwd } = await scripted([
    { calls: [call("Bash", { command: "env; cat known" })] },
    { text: "Done." },
  ]);
  writeFiles(cwd, { known: `known ${TOKEN}` });
  const steps = [
    { id: "get", uses: "board.get", with: { ref: "A" } },
    { id: "env", needs: "get", run: "env > env.txt; cat ${{ steps.get.data.file }} > got.txt" },
    { id: "agent", needs: "get", prompt: "Look." },
    { id: "denied", uses: "board.get", with: { ref: "B" } },
  ];
  const unused = { JIRA_API_TOKEN: "a", GITHUB_TOKEN: "b", AWS_SECRET_ACCESS_KEY: "c", GH_TOKEN: "d" };
  const report = await run({ ...env, ALIAS: TOKEN, ...unused, GATEWORK_PASS_ENV: "A, GH_TOKEN" }, steps, {
    ...options,
    store: undefined,
  });

  expect(report.errors).toEqual([expect.stringContaining("no to [redacted]")]);
  expect(readFileSync(join(cwd, "env.txt"), "utf8")).not.toMatch(/BOARD_PASS|ALIAS/);
  expect(readFileSync(join(cwd, "got.txt"), "utf8")).toBe("[redacted] [redacted]");
  expect(JSON.stringify(requests)).toContain("known [redacted]");
  expect(JSON.stringify(requests)).not.toMatch(/JIRA_API_TOKEN|GITHUB_TOKEN|AWS_SECRET/);
  expect(JSON.stringify(requests)).toContain("GH_TOKEN=d");
  const stored = readdirSync(home, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), "latin1"));
  expect(JSON.stringify([report, requests, stored])).not.toMatch(new RegExp(`${TOKEN}|${ticket}`));
});

test("a program's own connector is a step, and a runner of its name shadows it", async () => {
  const read = async () => ({ fields: {}, text: "from the connector" });
  const mine = {
    title: "Mine",
    description: "d",
    settings: {},
    actions: { get: { description: "d", input: {}, outputs: [], read } },
  };
  const more = { connectors: { mine }, store: { dir: tempDir() } };
  const steps = [{ id: "x", uses: "mine" }];
  expect((await run({}, steps, more)).steps[0].text).toMatch(/^from the connector/);
  expect((await run({}, steps, { ...more, runners: { mine: () => ({ text: "runner" }) } })).steps[0].text).toBe(
    "runner",
  );
});

test("a request with something to send is a write, so a dry run holds it back", async () => {
  const { env, url, received } = await board();
  const requests = [{}, { method: "head" }, { body: { a: 1 } }, { method: "POST" }, { method: "DELETE" }];
  const steps = requests.map((more, at) => ({ id: `s${at}`, uses: "curl", with: { url, ...more } }));
  const { status, warnings } = await run(env, steps, { dryRun: true });
  expect([status, warnings.length]).toEqual(["passed", 3]);
  expect(received.map(({ request }) => request.method).sort()).toEqual(["GET", "HEAD"]);
});
