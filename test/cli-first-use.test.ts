import { execSync } from "node:child_process";
import type { Command } from "commander";
import { expect, test } from "vitest";
import { formatTable } from "../src/cli/output/table.js";
import { buildProgram } from "../src/cli/program.js";
import { runCli } from "./support/cli.js";
import { git, tempDir, tempRepo } from "./support/files.js";
import { CHECK, MEND, RED, redRepo } from "./support/red-repo.js";
import { scripted } from "./support/scripted.js";

test("a fix that passed prints commands that show, merge and discard it, and they work from anywhere", async () => {
  const { env } = await scripted([MEND, "Done."]);
  const repo = tempRepo(Object.fromEntries(Object.entries(RED).map(([path, text]) => [`l'été x/${path}`, text])));
  const [cwd, elsewhere] = [`${repo}/l'été x`, tempDir()];
  const fix = await runCli(["fix", "Mend add", ...CHECK, "--setup", "echo install", "--cwd", cwd], {
    cwd: elsewhere,
    env,
  });
  const follow = (label: string): string =>
    execSync(new RegExp(`^  ${label} +(.*)`, "m").exec(fix.stdout)?.[1] ?? "false", { cwd: elsewhere }).toString();

  expect(follow("See it")).toContain("+exports.add = (a, b) => a + b;");
  follow("Take it");
  follow("Drop it");
  expect([git(repo, "branch"), git(repo, "show", "main:l'été x/add.js")]).toEqual([
    "* main",
    expect.stringContaining("a + b"),
  ]);
  expect(fix.stderr.match(/\$ echo install/g)).toHaveLength(1);
  expect(fix.stderr).toContain("before any change");
  expect((await runCli(["show"], { cwd, env })).stdout).toMatch(/Take it +git merge gatework\/mend-add/);
});

test("long output keeps both ends, and show and logs default to this folder's latest run", async () => {
  const [cwd, env] = [tempDir(), { GATEWORK_HOME: tempDir() }];
  const cli = (...args: string[]) => runCli(args, { cwd, env });
  await cli("check", "--check", "true");
  const { stdout } = await cli("check", "--check", "seq 1000 1099; false");
  expect(stdout).toMatch(/1000\n.*more lines; `gatework logs` has them.*1099\n.*Logs +gatework logs \w+\n/s);
  expect(stdout).not.toContain("  1050\n");
  expect((await cli("logs")).stdout).toContain("  1050\n");
  expect(await runCli(["show"], { cwd: tempDir(), env })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("No run was started in this folder"),
  });
});

test.each([["start", "the", "server"], ["hi"]])("%s is still a prompt", async (...words) => {
  const { cli } = await redRepo(["Yes."]);
  expect(await cli(...words)).toMatchObject({ code: 0, stdout: "Yes.\n" });
});

test("doctor's last line names what is wrong", async () => {
  expect((await runCli(["doctor"], { cwd: tempDir() })).stdout).toMatch(/\nNot ready\. See above: model\.\n$/);
});

test("a review that is not complete says where to look", async () => {
  const { cli } = await redRepo(() => "It looks fine.");
  expect((await cli("review", "--max-turns", "2")).stderr).toContain("`gatework logs` shows");
  expect((await cli("logs")).stdout).toContain("It looks fine.");
});

test("a review with a new finding says how to dismiss it", async () => {
  const issue = { title: "It subtracts", failureCode: "SEM-LOG/H", filePath: "add.js", lineNumber: 1 };
  const { cli } = await redRepo([JSON.stringify({ decision: "FAIL", score: 40, issues: [issue] })]);
  expect((await cli("review")).stderr).toContain("gatework findings dismiss ID --reason");
});

function helpOf(command: Command): string {
  let text = "";
  command.configureOutput({ writeOut: (part) => (text += part), getOutHelpWidth: () => 80 }).outputHelp();
  return text;
}

test("the help leads with the commands, and with no arguments leaves out a prompt's flags", async () => {
  expect(helpOf(buildProgram())).toMatch(/Start here:\n {2}demo .*\nWorkflows:\n.*--toolset <names>/s);
  const { code, stderr } = await runCli([], { cwd: tempDir() });
  expect([code, stderr]).toEqual([2, expect.stringMatching(/Start here:.*try `gatework demo`/s)]);
  expect(stderr).not.toContain("--toolset <names>");
});

test("every help fits 80 columns, but for examples, which must stay whole", () => {
  const all = (command: Command): Command[] => [command, ...command.commands.flatMap(all)];
  const lines = all(buildProgram()).flatMap((command) => helpOf(command).split("\n"));
  expect(lines.filter((line) => line.length > 80 && !/^ {2}(\w+=\S+ )?gatework /.test(line))).toEqual([]);
});

test("a table's last column is cut to fit a terminal, or moves below", () => {
  const rows = [["0123456789", "a title that is much too long for the room"]];
  expect(formatTable(rows)).toEqual(["0123456789  a title that is much too long for the room"]);
  expect(formatTable(rows, 32)).toEqual(["0123456789  a title that is muc…"]);
  expect(formatTable(rows, 22)).toEqual(["0123456789", "  a title that is muc…"]);
});
