import { headline } from "../../../core/text.js";
import type { Launch } from "../../../tools/background.js";
import type { QueryContext } from "../../context.js";
import { loadTools } from "../../toolbox/toolbox.js";
import { BackgroundCommand } from "./background-command.js";
import { runningIn } from "./running.js";
import { type Task, taskNote, tasksOf } from "./task.js";

const MAX_RUNNING = 16;

const LOST = {
  status: "lost",
  output: "It did not outlive the session that started it, and its outcome is unknown. Start it again if you need it.",
} as const;

export async function startCommand(agent: QueryContext, command: string, launch: Launch): Promise<string> {
  const { commands } = runningIn(agent);
  if (commands.filter(({ ending }) => !ending).length >= MAX_RUNNING)
    throw new Error(`${MAX_RUNNING} background commands are running already. Wait for one, or end one with TaskStop.`);
  const id = String(tasksOf(agent).length + 1);
  // Redacted before it is shortened: a key that was cut in two would escape.
  const subject = agent.setup.redact(command);
  const task: Task = { id, subject, status: "running", blockedBy: [], isCommand: true };
  // Recorded before it starts, so that no crash leaves a command that the session does not know of.
  await taskNote(id).write(agent, task);
  await loadTools(agent, "TaskOutput", "TaskStop");

  const origin = { sessionId: agent.id, taskId: id, cwd: agent.cwd(), title: titleOf(task) };
  const started = new BackgroundCommand(
    { ...origin, announce: (ending) => announce(agent, { ...task, ...ending }) },
    launch,
  );
  commands.push(started);
  agent.toolContext().onSessionEnd?.(() => started.stop());
  const { messages } = await agent.fire({ event: "TaskCreated", taskId: id, message: subject });
  const reading = agent.toolbox.tools.has("TaskOutput")
    ? "Read its output, or wait for it, with TaskOutput."
    : "You have no TaskOutput, so you can see only what it writes to files.";
  const told = `Started as task ${id}. ${reading} It is stopped when the session ends${agent.isJudged ? " or you answer" : ""}.`;
  return [told, ...messages].join("\n\n");
}

/** Brings the tasks up to date with their commands. One that this process does not know is lost. */
export async function recordEndings(agent: QueryContext): Promise<void> {
  for (const task of tasksOf(agent).filter(({ status }) => status === "running")) {
    const command = runningIn(agent).find(agent.id, task.id);
    const ending = command ? command.ending : LOST;
    if (!ending) continue;
    await taskNote(task.id).write(agent, { ...task, ...ending });
    if (!command) announce(agent, { ...task, ...ending });
    if (ending.status !== "completed") continue;
    const { messages } = await agent.fire({ event: "TaskCompleted", taskId: task.id, message: task.subject });
    for (const message of messages) agent.inbox.post(message);
  }
}

function titleOf({ id, subject }: Task): string {
  return `Task ${id} (${headline(subject, 80)})`;
}

/** The output is left out: mail arrives as the user's words, and what a command prints is only data. */
function announce(agent: QueryContext, task: Task): void {
  agent.inbox.post(`${titleOf(task)} is over: ${task.status}. ${task.output}`);
}
