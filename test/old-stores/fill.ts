// Uses the product in every way that leaves something in a store. A new table, kind of journal or event belongs here.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { writeFiles } from "../support/files.js";
import { imageBlock } from "../support/images.js";
import { type Call, PROJECT, type Product, ROOT, until } from "./place.js";
import { CHECK, TICKET } from "./project.js";
import { deliver } from "./webhook.js";

/** A machine that opens the store may have no sandbox, and a run that had one would not go on without. */
const PLAIN = "--no-sandbox";

const idOf = (report: { id: string }, expected = {}) => {
  expect(report, JSON.stringify(report)).toMatchObject({ id: expect.any(String), ...expected });
  return report.id;
};
const newestRun = async ({ cli }: Product): Promise<string> => (await cli("runs"))[0].id;

export async function writeRuns(gatework: Product) {
  const { cli, start } = gatework;
  const fix = (task: string) => cli("fix", task, "--check", CHECK, "--setup", "true", "--max-rounds", "1", PLAIN);
  const passed = idOf(await fix("Mend add"), { status: "passed", proof_status: "passed" });
  await cli("replay", passed, "--export-only", "--output", join(ROOT, "passed.replay.json"));
  const failed = idOf(await fix("Find out why the sum is wrong"), { status: "failed" });
  const approved = idOf(await cli("run", "ship", PLAIN), { status: "waiting" });
  idOf(await cli("approve", approved, "--comment", "Fine by me"), { status: "passed" });
  const waiting = idOf(await cli("run", "ship", PLAIN), { status: "waiting" });

  const idle = start("run", "idle", PLAIN);
  await until(() => rmSync(join(ROOT, "idling")));
  const cancelled = idOf(await cli("cancel", await newestRun(gatework)), { status: "cancelled" });
  await idle.done;
  const issue = idOf(await cli("issue", "run", "The sum is wrong", "--require-gate", `tests=${CHECK}`, PLAIN));
  return { passed, failed, approved, waiting, cancelled, issue };
}

export async function writeKilledRun(gatework: Product, stalled: Promise<void>) {
  const { child, done } = gatework.start("run", "long", PLAIN);
  await Promise.race([stalled, done.then(({ stderr }) => Promise.reject(new Error(stderr)))]);
  child.kill("SIGKILL");
  await done;
  return { killed: await newestRun(gatework) };
}

export async function writeSessions({ library }: Product) {
  const ask = (sessionId: string, prompt: unknown, options = {}): Call => [
    "run",
    { prompt, options: { sessionId, ...options } },
  ];
  const memory = { enabled: true, autoSaveSessionSummary: true };
  const note = { type: "decision", repoPath: PROJECT, title: "Releases", content: "Migrate first.", tags: ["db"] };
  const [{ id: memoryId }] = await library(
    ["saveMemory", note],
    ["saveMemory", { type: "user", scope: "global", title: "Langue", content: "Écrire en français." }],
    ask("planning", "Plan the release.", { memory, allowedTools: ["TodoWrite", "Agent", "CronCreate"] }),
    ["forkSession", "planning", { sessionId: "fork" }],
    ask("picture", [{ type: "text", text: "Describe the picture." }, imageBlock()]),
    ...["Go on at length.", "And?", "And then?"].map((prompt) => ask("compacted", prompt)),
    ...["Read this library.", "Just say hello."].map((prompt) => ask("withdrawn", prompt)),
    ask("gated", "Write the notes.", { sandbox: false, gates: [{ name: "notes", run: "test -f NOTES.md" }] }),
    ask("tenant", "Hello.", { runtimeNamespace: "acme" }),
  );
  rmSync(join(PROJECT, "NOTES.md"));
  const jobs = await library(
    ...["Audit the lexer.", "Audit the printer."].map(
      (prompt): Call => ["createAgentJob", { prompt, batch_id: "audit" }],
    ),
  );
  idOf((await library(["resumeAgentJob", jobs[0].id]))[0], { status: "completed" });
  return { session: "planning", memory: memoryId, finishedJob: jobs[0].id, queuedJob: jobs[1].id };
}

export async function writeReviews({ cli, library }: Product) {
  await cli("lock");
  expect(await cli("lock", "--check")).toMatchObject({ changes: [], definitions: [{ name: "judge" }] });
  const review = () => cli("review", "src", "--agent", "judge");
  const first = await review();
  expect(first.recommendations, JSON.stringify(first)).toHaveLength(3);
  await review();
  const [dismissed, reopened] = (await cli("findings")).map(({ id }: { id: string }) => id);
  for (const id of [dismissed, reopened]) await cli("findings", "dismiss", id, "--reason", "By design", "--by", "ci");
  await cli("findings", "reopen", reopened);

  const [cycle] = await library(["runRetroCycle", { target: { name: "adder", cwd: PROJECT }, gates: [] }]);
  await library(["saveRetroCycle", "cycle", cycle], ["saveRetroRun", "retro", cycle.run]);
  return { review: first.runId };
}

export async function writeTriggers(gatework: Product) {
  const { cli } = gatework;
  const receipt = await deliver(gatework, async () => {
    const runs: { trigger?: { kind: string }; status: string }[] = await cli("runs");
    const kinds = runs.filter(({ status }) => status === "passed").map(({ trigger }) => trigger?.kind);
    expect(kinds).toEqual(expect.arrayContaining(["schedule", "webhook"]));
  });
  return { delivered: receipt.run_id };
}

/** The ticket is put off, waits for quota, fails once, and passes. Then someone asks for another round. */
export async function writeTicket({ cli }: Product) {
  const outcomes: ({ status: string } | undefined)[] = [];
  while (outcomes.length < 6 && outcomes.at(-1)?.status !== "passed")
    outcomes.push((await cli("dispatch", "--once", PLAIN)).tickets[0]);
  expect(outcomes.at(-1), JSON.stringify(outcomes)).toMatchObject({ pull_request: expect.any(String) });
  writeFiles(ROOT, TICKET);
  expect((await cli("dispatch", "--once", PLAIN)).tickets).toMatchObject([{ status: "passed" }]);
}

export async function writeClusterRun({ cli, start }: Product) {
  const worker = start("worker");
  const travelled = idOf(await cli("run", "travel", PLAIN), { status: "passed" });
  worker.child.kill("SIGTERM");
  await worker.done;
  return { travelled };
}

/** What to ask of the store, now and in every later version. */
export function questions(ids: Record<string, string>, runs: string[], sessions: string[]) {
  const tenant = { runtimeNamespace: "acme" };
  const calls: Call[] = [
    ...runs.map((id): Call => ["getWorkflowRun", id]),
    ["listSessions"],
    ...sessions.map((id): Call => ["getSessionMessages", id]),
    ["listSessions", tenant],
    ["getSessionMessages", "tenant", tenant],
    ["listMemories"],
    ["getMemory", ids.memory],
    ["queryMemories", { repoPath: PROJECT, text: "migrate" }],
    ["listAgentJobs"],
    ["listIssueWorkflowRuns"],
    ["loadRetroCycle", "cycle"],
    ["loadRetroRun", "retro"],
    ["client.getHistory", "adder"],
    ["client.getRun", ids.review],
  ];
  const commands = [
    ["runs"],
    ["logs", `${ids.approved}`],
    ["show", `${ids.review}`],
    ["findings", "--state", "all"],
    ["schedules"],
    ["lock", "--check"],
  ];
  return { calls, commands };
}
