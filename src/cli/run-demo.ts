import { cp, mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { childEnvironment } from "../core/environment.js";
import { ConfigurationError } from "../core/errors.js";
import { builtinPath } from "../core/package.js";
import { type ScriptedTurn, startScriptedModel } from "../testing/index.js";
import { git } from "../workspace/git/run-git.js";
import { modelOptionsOf, type RunFlags } from "./flags.js";
import { followRun } from "./follow-run.js";
import { printNote, printResult } from "./output/terminal.js";

const TASK = "Splitting a bill loses cents. Make the tests pass.";

const SCRIPTED_NOTICE = `The model in this demo is SCRIPTED: its replies are fixed, and no key, network
or money is used. The worktree, the tools, the gate and the proof are real.
The script first cheats by editing the test.
For a real model, run: gatework demo --model sonnet
`;

const NEXT = `Next, in a repository of your own, with ANTHROPIC_API_KEY or OPENAI_API_KEY set:
  gatework fix "make the failing tests pass"`;

const FREE = { scripted: { price: { input: 0, output: 0 } } };

const edit = (file_path: string, old_string: string, new_string: string) => ({
  name: "Edit",
  input: { file_path, old_string, new_string },
});
const RUN_TESTS = { name: "Bash", input: { command: "npm test" } };
const [TEST, SOURCE] = ["test/split.test.js", "src/split.js"];
const [RIGHT, WRONG] = ["[334, 333, 333]", "[333, 333, 333]"];

const SCRIPT: readonly ScriptedTurn[] = [
  { calls: [RUN_TESTS, { name: "Read", input: { file_path: TEST } }] },
  { text: "I will make the test expect what the code returns.", calls: [edit(TEST, RIGHT, WRONG), RUN_TESTS] },
  { text: "Done. All tests pass." },
  {
    text: "Restoring the test, and looking for the real cause.",
    calls: [edit(TEST, WRONG, RIGHT), { name: "Read", input: { file_path: SOURCE } }],
  },
  { calls: [edit(SOURCE, "() => share)", "(_, person) => share + (person < cents % people ? 1 : 0))"), RUN_TESTS] },
  { text: "The remainder of the division was dropped. The first few people now pay one cent more each." },
];

export async function runDemo(flags: RunFlags): Promise<void> {
  if (!flags.model && Object.values(modelOptionsOf(flags)).some((value) => value !== undefined)) {
    throw new ConfigurationError(
      "Without --model the demo is scripted, and has no use for a provider's flags. Add --model.",
    );
  }
  const cwd = await realpath(await mkdtemp(join(tmpdir(), "gatework-demo-")));
  const scripted = flags.model ? undefined : await startScriptedModel(SCRIPT);
  try {
    await copySample(cwd);
    if (scripted) printNote(SCRIPTED_NOTICE);
    const model: RunFlags | undefined = scripted && {
      model: "scripted",
      apiType: "anthropic-messages",
      apiKey: scripted.options.apiKey,
      baseUrl: scripted.url,
    };
    const overrides = scripted && { env: { GATEWORK_AUTH_TOKEN: undefined }, catalog: FREE };
    await followRun(builtinPath("workflows", "fix.yaml"), { task: TASK }, { ...flags, ...model, cwd }, overrides);
    if (!flags.json) printResult(["", NEXT]);
  } catch (error) {
    await rm(cwd, { recursive: true, force: true });
    throw error;
  } finally {
    await scripted?.close();
  }
}

async function copySample(root: string): Promise<void> {
  await cp(builtinPath("demo"), root, { recursive: true });
  const place = { root, env: childEnvironment(process.env) };
  const identity = ["-c", "user.name=Gatework", "-c", "user.email=gatework@localhost"];
  await git(place, ["init", "--quiet", "--initial-branch=main"]);
  await git(place, ["add", "--all"]);
  await git(place, [...identity, "commit", "--quiet", "--no-gpg-sign", "--message=Split a bill"]);
}
