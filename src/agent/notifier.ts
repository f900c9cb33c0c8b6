import type { QueryContext } from "./context.js";
import type { AgentEvent, Emit } from "./events.js";
import type { Setup } from "./setup.js";

const NO_HOOKS: Awaited<ReturnType<QueryContext["fire"]>> = { blocked: undefined, messages: [] };

/** Fires hooks and gives warnings. A hook that fails, or has a notification, becomes a warning. */
export function notifier(
  setup: Setup,
  sessionId: string,
  signal: AbortSignal | undefined,
  emit: Emit<AgentEvent>,
  cwd: () => string = () => setup.cwd,
): Pick<QueryContext, "fire" | "warn"> {
  const { hooks, commandEnv } = setup;
  const given = new Set<string>();
  const tell = async (message: string): Promise<boolean> => {
    if (given.has(message)) return false;
    given.add(message);
    await emit({ type: "system", subtype: "warning", message });
    return true;
  };

  const fire: QueryContext["fire"] = async (input) => {
    if (!hooks.has(input.event)) return NO_HOOKS;
    const verdict = await hooks.fire({ ...setup.redact(input), sessionId, cwd: cwd() }, { signal, env: commandEnv });
    const notes = [
      ...verdict.failures,
      ...verdict.notifications.map(({ title, body }) => [title, body].filter(Boolean).join(": ")),
    ];
    // A Notification hook is not told of its own notes, which would never end.
    for (const note of notes) await (input.event === "Notification" ? tell(note) : warn(note));
    return verdict;
  };
  const warn: QueryContext["warn"] = async (message) => {
    if (await tell(message)) await fire({ event: "Notification", message });
  };
  return { fire, warn };
}
