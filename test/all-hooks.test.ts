import { expect, test } from "vitest";
import { HOOK_EVENTS } from "../src/agent/hooks/hooks.js";
import { createAgent } from "../src/index.js";
import { calling, firstText } from "./support/agents.js";
import { tempRepo } from "./support/files.js";
import { scripted } from "./support/scripted.js";

test("all 20 hook events fire in one session", async () => {
  const turns = [
    calling("Write", { file_path: "a.txt", content: "a" }),
    calling("Read", { file_path: "missing.txt" }),
    calling("Bash", { command: "true" }),
    calling("TaskCreate", { subject: "Tidy" }),
    calling("TaskUpdate", { id: "1", status: "completed" }),
    calling("Agent", { prompt: "helper" }),
    calling("EnterWorktree"),
    calling("Config", { action: "set", key: "maxTurns", value: 25 }),
    { status: 400, message: "prompt is too long: 300000 tokens > 200000 maximum" },
    "Notes on the work so far.",
    calling("TeamCreate", { name: "t", members: [{ name: "ann", prompt: "helper" }] }),
  ];
  const { options } = await scripted((request) =>
    firstText(request).startsWith("helper") ? "Helped." : (turns.shift() ?? "Done."),
  );

  const seen = new Map();
  const handler = (input) => {
    if (!seen.has(input.event)) seen.set(input.event, input);
    return input.event === "SessionStart" ? { notification: { title: "Hello", body: "there" } } : undefined;
  };
  const cwd = tempRepo({ "README.md": "" });
  const agent = createAgent({
    ...options,
    cwd,
    maxTurns: 30,
    canUseTool: (tool) => ({ behavior: tool.name === "Bash" ? "deny" : "allow" }),
    hooks: Object.fromEntries(HOOK_EVENTS.map((event) => [event, [{ handler }]])),
  });
  expect((await agent.prompt("Go")).errors).toBeUndefined();
  await agent.close();

  expect(HOOK_EVENTS).toHaveLength(20);
  expect(HOOK_EVENTS.filter((event) => !seen.has(event))).toEqual([]);
  expect(Object.fromEntries(seen)).toMatchObject({
    PermissionDenied: { toolName: "Bash" },
    PostToolUseFailure: { toolName: "Read" },
    TaskCompleted: { taskId: "1", message: "Tidy" },
    SubagentStop: { agentType: "general-purpose", message: "Helped." },
    TeammateIdle: { teammate: "ann" },
    CwdChanged: { previousCwd: cwd },
    ConfigChange: { change: { maxTurns: 25 } },
    PostCompact: { message: "Notes on the work so far." },
  });
});
