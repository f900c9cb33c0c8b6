import { execSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { runCli } from "../support/cli.js";
import { tempDir } from "../support/files.js";
import { needProgram } from "../support/needs.js";

const WORKFLOW = JSON.stringify({ steps: [{ id: "say", run: "echo said" }] });

test.for([20, 24])(
  "on Node %i, a damaged store is refused until the printed steps replace it",
  async (major, context) => {
    const [cwd, home] = [tempDir({ "w.yaml": WORKFLOW }), join(tempDir(), "it's a hôme")];
    const place = { cwd, env: { GATEWORK_HOME: home }, node: [needProgram(context, `node-${major}`)] };
    const cli = (...args: string[]) => runCli(args, place);
    const { id } = (await cli("run", "w.yaml", "--json")).json();
    const path = join(home, "gatework.db");
    const damaged = readFileSync(path).fill("?", 0, 4096);
    writeFileSync(path, damaged);

    const stderr = expect.stringMatching(/Cannot open the store .* is damaged.*gatework store recover\n$/);
    for (const args of [["runs"], ["run", "w.yaml"], ["serve", "--port", "0"], ["prune"]])
      expect([args, await cli(...args)]).toMatchObject([args, { code: 1, stderr }]);

    const { code, stdout } = await cli("store", "recover");
    expect([code, stdout]).toEqual([0, expect.stringMatching(/journals +1\n/)]);
    execSync(stdout.trimEnd().split("\n").at(-1) as string);
    expect((await cli("show", id, "--json")).json()).toMatchObject({ status: "passed", steps: [{ id: "say" }] });
    expect((await cli("run", "w.yaml")).code).toBe(0);
    const [, recovered = ""] = / into (.+):\n/.exec(stdout) ?? [];
    expect(readFileSync(join(dirname(recovered), "damaged/gatework.db")).equals(damaged)).toBe(true);
  },
);
