import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { Connection } from "../../src/store/connection.js";
import { loadDriver } from "../../src/store/sqlite-driver.js";
import { runCli, startCli } from "../support/cli.js";
import { tempDir } from "../support/files.js";
import { needProgram } from "../support/needs.js";

const [PROCESSES, ITEMS] = [8, 40];
/** Each item's output is a blob, and together they make the log start afresh several times. */
const WORKFLOW = {
  steps: [
    {
      id: "each",
      for_each: Array.from({ length: ITEMS }, (_, n) => n),
      max_parallel: 1,
      run: 'echo "${{ run.id }} ${{ item }}" | tee -a log; head -c 30000 /dev/urandom | base64',
    },
  ],
};

test.for([
  ["libsql", [20]],
  ["node:sqlite", [22, 24]],
  ["both drivers", [20, 24]],
] as const)(
  "8 runs share a new store on %s while half are killed, and no finished step is lost",
  async ([, majors], context) => {
    const [cwd, home] = [tempDir({ "w.yaml": JSON.stringify(WORKFLOW), log: "" }), tempDir()];
    const placeOf = (n: number) => ({
      cwd,
      env: { GATEWORK_HOME: home },
      node: [needProgram(context, `node-${majors[(n >> 1) % majors.length]}`)],
    });
    const linesOf = (id: string) =>
      readFileSync(join(cwd, "log"), "utf8")
        .split("\n")
        .filter((line) => line.startsWith(id));

    async function runOne(n: number) {
      const { child, output, done } = startCli(["run", "w.yaml"], placeOf(n));
      const [, id = ""] = await vi.waitUntil(() => /\(run (\w+)\)/.exec(output.stderr), 240_000);
      const isKilled = n % 2 === 1;
      if (isKilled) {
        await vi.waitUntil(() => linesOf(id).length >= n * 3, { timeout: 240_000, interval: 5 });
        child.kill("SIGKILL");
      }
      const first = await done;
      const last = isKilled ? await runCli(["resume", id], placeOf(n + 2)) : first;
      expect(last.code, last.stderr).toBe(0);
      // Only the item that was under way at the kill may be done twice.
      expect(new Set(linesOf(id)).size).toBe(ITEMS);
      expect(linesOf(id).length).toBeLessThanOrEqual(ITEMS + Number(isKilled));
    }
    await Promise.all(Array.from({ length: PROCESSES }, (_, n) => runOne(n)));

    const runs: { status: string }[] = (await runCli(["runs", "--json"], placeOf(0))).json();
    expect(runs.map(({ status }) => status)).toEqual(Array(PROCESSES).fill("passed"));
    expect((await runCli(["store", "recover", "--json"], placeOf(0))).json()).toMatchObject({
      damaged: [],
      left_out: [],
    });
  },
);

test("a write gives up on a lock that another program keeps, and a read does not wait", async () => {
  const place = { cwd: tempDir({ "w.yaml": JSON.stringify(WORKFLOW) }), env: { GATEWORK_HOME: tempDir() } };
  await runCli(["runs"], place);
  const holder = new Connection(await loadDriver(), join(place.env.GATEWORK_HOME, "gatework.db"));
  onTestFinished(() => holder.close());
  holder.exec("BEGIN IMMEDIATE");
  const [reading, writing] = await Promise.all([runCli(["runs"], place), runCli(["run", "w.yaml"], place)]);
  holder.exec("ROLLBACK");
  expect([reading.code, writing.code, writing.stderr]).toEqual([0, 1, expect.stringContaining("holds its lock")]);
});
