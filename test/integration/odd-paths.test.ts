import { cpSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { runCli, startCli } from "../support/cli.js";
import { tempDir, tempRepo } from "../support/files.js";
import { needProgram } from "../support/needs.js";
import { bash, CHECK, MEND, RED } from "../support/red-repo.js";
import { issueAt, judgeYaml, reviewOf, SOURCE } from "../support/review-client.js";
import { call, scripted } from "../support/scripted.js";
import { apiOf, TOKEN } from "../support/server.js";

const WORKFLOW = {
  workspace: { kind: "worktree" },
  steps: [
    { id: "make", run: "echo made > made.txt" },
    { id: "look", needs: ["make"], gate: { run: ["grep made made.txt"] } },
  ],
};

test.for([
  [20, `José's "dé${"é".normalize("NFD")}" #1 100%41 ?a=b`],
  [24, `José's "dé${"é".normalize("NFD")}" #1 100%41 ?a=b`],
  [22, "日本語 [x] {a,b} * $HOME `id` &;, (1)"],
] as const)(
  "on Node %i, everything works with the home, project and temporary folder in %s",
  async ([major, name], context) => {
    needProgram(context, "bwrap");
    const model = await scripted([
      bash("git status --short"),
      MEND,
      "Done.",
      { calls: [call("Read", { file_path: "src/a.js" })] },
      reviewOf(90, [issueAt(2, "Slow", "low")]),
    ]);
    const root = join(tempDir(), name);
    const [cwd, HOME, TMPDIR] = ["project", "user", "temp"].map((part) => join(root, `${part} ${name}`)) as [
      string,
      string,
      string,
    ];
    const files = {
      ...RED,
      "src/a.js": SOURCE,
      ".gatework/agents/judge.agent.yaml": judgeYaml(),
      ".gatework/workflows/w.yaml": JSON.stringify(WORKFLOW),
    };
    cpSync(tempRepo(files), cwd, { recursive: true });
    for (const folder of [HOME, TMPDIR]) mkdirSync(folder);
    const own = { HOME, TMPDIR, GATEWORK_HOME: undefined, GATEWORK_SERVER_TOKEN: TOKEN };
    const place = { cwd, env: { ...model.env, ...own }, node: [needProgram(context, `node-${major}`)] };
    async function passes(...args: string[]) {
      const { code, stdout, stderr } = await runCli([...args, "--json"], place);
      expect(code, `${args[0]}: ${stdout}${stderr}`).toBe(0);
      return JSON.parse(stdout);
    }

    await passes("demo");
    const fixed = await passes("fix", "Mend add", ...CHECK, "--sandbox");
    expect([fixed.proof.startsWith(HOME), fixed.changes]).toMatchObject([true, [{ path: "add.js" }]]);
    await passes("verify", fixed.proof, "--rerun");
    await passes("run", "w");
    await passes("review", "--agent", "judge", "--sarif", "r.sarif");
    expect(readFileSync(join(cwd, "r.sarif"), "utf8")).toContain('"src/a.js"');

    const server = startCli(["serve", "--port", "0"], place);
    const [url = ""] = await vi.waitUntil(() => /http:\S+(?=\n)/.exec(server.output.stdout), 60_000);
    const api = apiOf(url);
    const { id } = await api.json("/api/runs", { workflow: "w" });
    expect(await api.settled(id)).toMatchObject({ status: "passed", cwd });
    for (const part of ["diff", "proof"]) expect((await api.send(`/api/runs/${id}/${part}`)).status).toBe(200);
    await passes("prune", "--older-than", "1ms", "--force");
  },
);
