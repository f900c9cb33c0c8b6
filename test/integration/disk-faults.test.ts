// The disks here are real, and really full or read-only.
import { readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, type TestContext, test, vi } from "vitest";
import type { Script } from "../../src/testing/script.js";
import { runCli, startCli } from "../support/cli.js";
import { tempDir, writeFiles } from "../support/files.js";
import { needProgram, projectRoot } from "../support/needs.js";
import { ownDisk } from "../support/own-disk.js";
import { CHECK, redRepo, write } from "../support/red-repo.js";
import { apiOf, TOKEN } from "../support/server.js";
import { startProcess } from "../support/store-process.js";

const PATIENCE = { timeout: 120_000, interval: 100 };
const FULL = /gatework\.db: .*(Free some disk space|has room)/;
const FIRST = { id: "first", run: "echo once >> log" };

describe.for([
  ["libsql", 20],
  ["node:sqlite", 24],
] as const)("on %s", ([, major]) => {
  /** A project whose home is on a disk of its own. Its workflow `w` does `FIRST`, and then `second` if `fault` exists. */
  async function project(context: TestContext, second = "true", script: Script = []) {
    const disk = await ownDisk(context);
    const steps = [FIRST, { id: "second", needs: ["first"], run: `if [ -e fault ]; then rm fault; ${second}; fi` }];
    const repo = await redRepo(script, {
      ".gatework/workflows/w.yaml": JSON.stringify({ steps }),
      ".gitignore": "log\nfault\n",
    });
    const home = join(disk.dir, "home");
    const env = { ...repo.env, GATEWORK_HOME: home, GATEWORK_SERVER_TOKEN: TOKEN, DISK: disk.dir };
    const place = { cwd: repo.cwd, env, node: [...disk.enter(repo.cwd), needProgram(context, `node-${major}`)] };
    const cli = (...args: string[]) => runCli(args, place);
    return {
      ...{ disk, home, place, cli, requests: repo.requests },
      arm: () => writeFiles(repo.cwd, { fault: "" }),
      log: () => readFileSync(join(repo.cwd, "log"), "utf8"),
      runs: async () => (await cli("runs", "--json")).json(),
      /** Leaves only the home's files on the small disk, so that it is they that cannot be written. */
      keepDatabaseElsewhere() {
        disk.inside("mkdir", home);
        symlinkSync(join(tempDir({ "gatework.db": "" }), "gatework.db"), disk.reach(join(home, "gatework.db")));
      },
      async serve() {
        const server = startCli(["serve", "--port", "0"], place);
        const [url = ""] = await vi.waitUntil(() => /http:\S+(?=\n)/.exec(server.output.stdout), PATIENCE);
        return { ...server, ...apiOf(url) };
      },
    };
  }
  const FILL = 'cat /dev/zero > "$DISK/ballast" || true';

  test("a disk that is full at the start refuses a run, whether or not there is a store yet", async (context) => {
    const { disk, cli, runs } = await project(context);
    for (const earlier of [0, 1]) {
      disk.fill();
      expect(await cli("run", "w")).toMatchObject({ code: 1, stderr: expect.stringMatching(FULL) });
      disk.free();
      expect(await runs()).toHaveLength(earlier);
      expect((await cli("run", "w")).code).toBe(0);
    }
  });

  test.for([
    ["between two events", FILL, /Free some disk space/],
    ["inside a blob", `${FILL}; truncate -s -600K "$DISK/ballast"; seq 70000`, /Free some disk space/],
  ] as const)(
    "a run whose disk fills %s does not pass, and resumes where it was",
    async ([, second, advice], context) => {
      const { disk, cli, runs, arm, log } = await project(context, second);
      arm();
      const broken = await cli("run", "w");
      const [{ id, status }] = await runs();
      expect([broken.code, status]).toEqual([1, "failed"]);
      expect(broken.stdout + broken.stderr).toMatch(advice);
      expect(broken.stdout + broken.stderr).toContain(`gatework resume ${id}`);
      disk.free();
      expect([(await cli("resume", id)).code, log()]).toEqual([0, "once\n"]);
    },
  );

  test.for([
    ["a handoff", 0, /^ENOSPC.*Free some disk space/],
    ["the proof", 4, /^The proof could not be written: .*Free some disk space/],
  ] as const)("with no room for %s a run fails, and passes once there is", async ([, leftKb, error], context) => {
    const { disk, cli, arm, log, keepDatabaseElsewhere } = await project(
      context,
      `${FILL}; truncate -s -${leftKb}K "$DISK/ballast"`,
    );
    keepDatabaseElsewhere();
    arm();
    const { id, ...report } = (await cli("run", "w", "--json")).json();
    expect(report).toMatchObject({ status: "failed", proof: null });
    expect(report.errors[0]).toMatch(error);
    disk.free();
    const resumed = (await cli("resume", id, "--json")).json();
    expect([resumed.status, log()]).toEqual(["passed", "once\n"]);
    expect(readdirSync(disk.reach(join(resumed.proof, ".."))).sort()).toEqual([`${id}.dsse.json`, `${id}.md`]);
  });

  test("wherever the disk fills in a fix, it is not passed until a resume has made its proof", async (context) => {
    let broken = 0;
    for (let leftKb = major === 20 ? 180 : 240; ; leftKb += 120) {
      const { disk, cli, runs } = await project(context, "", ({ turn }) =>
        turn % 2 === 0 ? write("add.js", "exports.add = (a, b) => a + b;\n") : { text: "Done." },
      );
      disk.fill(leftKb * 1024);
      const { code } = await cli("fix", "Mend add", ...CHECK);
      disk.free();
      const [{ id, status }] = await runs();
      expect(status).toBe(code === 0 ? "passed" : "failed");
      const { proof, changes } = (await cli("resume", id, "--json")).json();
      expect([changes.length, (await cli("verify", proof)).code]).toEqual([1, 0]);
      if (code === 0) break;
      broken += 1;
    }
    expect(broken).toBeGreaterThan(1);
  });

  test("the library rejects with a StoreError, and the same process can resume at once", async (context) => {
    const { disk, place, arm, log } = await project(context, FILL);
    arm();
    const program = join(tempDir(), "program.mjs");
    writeFileSync(
      program,
      `import { rmSync } from "node:fs";
      import { resumeWorkflow, startWorkflow } from "${pathToFileURL(join(projectRoot, "dist/index.js"))}";
      const options = { env: ${JSON.stringify(place.env)} };
      const run = startWorkflow({ workflow: "w", ...options });
      console.log(await run.wait().then(({ status }) => status, ({ name }) => name));
      rmSync(${JSON.stringify(join(disk.dir, "ballast"))});
      console.log((await resumeWorkflow(run.id, options).wait()).status);`,
    );
    const { hear } = startProcess(place.node[0] as string, [...place.node.slice(1), program]);
    expect([await hear(), await hear(), log()]).toEqual(["StoreError", "passed", "once\n"]);
  });

  test("a server refuses new runs, still answers, and finishes the broken run by itself", async (context) => {
    const { disk, serve, arm, log } = await project(context, FILL);
    const server = await serve();
    arm();
    const { id } = await server.json("/api/runs", { workflow: "w" });
    await vi.waitUntil(() => server.output.stderr.includes(`Run ${id} was broken off`), PATIENCE);
    const refused = await server.send("/api/runs", { workflow: "w" });
    expect([refused.status, await refused.json()]).toMatchObject([500, { error: { code: "STORE_ERROR" } }]);
    expect((await server.json(`/api/runs/${id}`)).status).not.toBe("passed");
    disk.free();
    await vi.waitUntil(async () => (await server.json(`/api/runs/${id}`)).status === "passed", PATIENCE);
    expect(log()).toBe("once\n");
  });

  test.for([
    ["was closed", "true"],
    ["has its latest writes in the log", "kill -9 $PPID"],
  ])("a read-only home whose store %s can be read, and refuses work", async ([, second], context) => {
    const { disk, cli, runs, arm, log, serve, requests } = await project(context, second);
    const passed = (await cli("check", "--check", "true", "--json")).json();
    arm();
    await cli("run", "w");
    disk.makeReadOnly();

    const [{ id }, older] = await runs();
    expect(older).toMatchObject({ id: passed.id, status: "passed" });
    for (const args of [["show", id], ["logs", id], ["verify", passed.proof], ["findings"], ["prune", "--dry-run"]])
      expect([args, await cli(...args)]).toMatchObject([args, { code: 0 }]);
    for (const args of [["run", "w"], ["fix", "Mend add", ...CHECK], ["review"], ["Say hello"], ["resume", id]]) {
      const refusal = /^gatework: Cannot write to the store .*read-only file system.*GATEWORK_HOME/m;
      expect([args, await cli(...args)]).toMatchObject([args, { code: 1, stderr: expect.stringMatching(refusal) }]);
    }
    const server = await serve();
    expect((await server.json(`/api/runs/${passed.id}`)).status).toBe("passed");
    expect((await server.json("/api/runs", { workflow: "w" })).error.message).toContain("read-only file system");
    expect([log(), requests]).toEqual(["once\n", []]);
  });

  test("a read-only disk with no home on it is refused", async (context) => {
    const { disk, cli } = await project(context);
    disk.makeReadOnly();
    const stderr = expect.stringMatching(/^gatework: Cannot open the store .*can write to, or set GATEWORK_HOME/);
    expect(await cli("run", "w")).toMatchObject({ code: 1, stderr });
  });
});
