import { join } from "node:path";
import { stringify } from "yaml";
import type { ScriptedReply, ScriptedRequest } from "../../src/testing/script.js";
import { git, writeFiles } from "../support/files.js";
import { bash, MEND, RED, write } from "../support/red-repo.js";
import { issueAt, judgeYaml, reviewOf, SOURCE } from "../support/review-client.js";
import { call } from "../support/scripted.js";
import { PROJECT, ROOT } from "./place.js";

export const CHECK = "node test/add.test.js";
export const TICKET = { "tickets/ADD-1.md": "---\nstate: Todo\n---\n# The sum is wrong\n" };
const worktree = { kind: "worktree" };
const tally = (name: string) => `echo ${name} >> ${ROOT}/tally`;

const WORKFLOWS = {
  ship: {
    workspace: worktree,
    steps: [
      { id: "large", run: "node -p \"'é'.repeat(9000)\"" },
      { id: "build", prompt: "Mend add." },
      { id: "tests", needs: ["build"], gate: { run: CHECK } },
      { id: "sign-off", needs: ["tests", "large"], approval: { message: "Ship it?" } },
      { id: "size", needs: ["sign-off"], run: 'printf %s "${{ steps.large.text }}" | wc -c' },
    ],
  },
  long: {
    workspace: worktree,
    steps: [
      { id: "before", run: tally("before") },
      { id: "work", needs: ["before"], prompt: "Work until you are killed." },
      { id: "after", needs: ["work"], run: `cat half.txt && ${tally("after")}` },
    ],
  },
  idle: { steps: [{ id: "wait", run: `touch ${ROOT}/idling; sleep 600` }] },
  triggered: {
    on: { schedule: "*/2 * * * * *", webhook: { provider: "github", secret_env: "GATEWORK_WEBHOOK_SECRET" } },
    steps: [{ id: "greet", run: "echo hello" }],
  },
  travel: { workspace: worktree, steps: [{ id: "build", prompt: "Mend add." }] },
};

const CONTRACT = {
  tracker: { kind: "folder", provider: { path: join(ROOT, "tickets") } },
  workspace: { root: join(ROOT, "workspaces") },
  agent: { max_turns: 1, max_retry_backoff_ms: 1 },
  // It fails the first time.
  hooks: { before_run: `test -e ${ROOT}/hooked || ! touch ${ROOT}/hooked` },
  gatework: { checks: [CHECK], pull_request: true, states: { passed: "In Review" } },
};

export function writeProject() {
  const workflows = Object.entries(WORKFLOWS).map(([name, workflow]) => [
    `.gatework/workflows/${name}.yaml`,
    stringify({ name, ...workflow }),
  ]);
  writeFiles(PROJECT, {
    ...RED,
    ...Object.fromEntries(workflows),
    "src/a.js": SOURCE,
    ".gatework/agents/judge.agent.yaml": judgeYaml(),
    "WORKFLOW.md": `---\n${stringify(CONTRACT)}---\nResolve the ticket {{ issue.identifier }}.\n`,
  });
  writeFiles(ROOT, TICKET);
  git(PROJECT, "init", "-q", "-b", "main", "--template=");
  // A reflog names the user and the host.
  git(PROJECT, "config", "core.logAllRefUpdates", "false");
  git(PROJECT, "add", "-A");
  git(PROJECT, "commit", "-q", "-m", "Start");
}

const calls = (name: string, input: Record<string, unknown>) => ({ calls: [call(name, input)] });
const TOO_LONG = { status: 400, message: "prompt is too long: 300000 tokens > 200000 maximum" };
const FINDINGS = [issueAt(1, "Has no comment", "low"), issueAt(2), issueAt(3, "Returns a float", "medium")];

/** The model, which tells the conversations apart by their prompts. `onStall` is called when it leaves one hanging. */
export function modelOfWriter(onStall: () => void) {
  const inOrder: Record<string, ScriptedReply[]> = {
    "Resolve the ticket": [{ status: 429, headers: { "retry-after": "3600" } }, "It looks right.", MEND, "Mended."],
    "Plan the release": [
      {
        thinking: "A list will help.",
        ...calls("TodoWrite", { todos: [{ content: "Tag", status: "pending", activeForm: "Tagging" }] }),
      },
      calls("Agent", { description: "Look around", prompt: "Look around." }),
      calls("CronCreate", { cron: "0 7 1 1 *", timezone: "UTC", prompt: "Tidy up." }),
      "Tag it on Friday, 金曜日 🎉.",
    ],
    "Describe the picture": [{ status: 400, message: "This model does not support image input" }, "I cannot see it."],
    "Go on at length": ["Words. ".repeat(600), "More words. ".repeat(400), TOO_LONG, "They talked.", "The end."],
    "Read this library": [TOO_LONG, "Hello."],
    "Write the notes": ["Done.", write("NOTES.md", "Notes.\n"), "Written."],
  };
  const reviews = [reviewOf(60, FINDINGS), reviewOf(80, FINDINGS.slice(0, 2))];
  return (request: ScriptedRequest): ScriptedReply | Promise<never> => {
    const { turn, system, messages } = request;
    const has = (words: string) => JSON.stringify(messages).includes(words);
    const listed = Object.entries(inOrder).find(([words]) => has(words))?.[1];
    if (listed) return listed.shift() ?? "Done.";
    if (system.includes("pointsEarned") || has("pointsEarned")) return reviews.shift() ?? reviewOf(100);
    if (has("Mend add")) return turn === 0 ? MEND : "Mended.";
    if (!has("until you are killed")) return "Done.";
    if (turn === 0) return bash(`echo half > half.txt && ${tally("work")}`);
    onStall();
    return new Promise(() => {});
  };
}
