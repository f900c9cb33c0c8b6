import type { Budget, Charge } from "../../core/budget.js";
import type { ToolContext } from "../../tools/tool.js";
import type { HookEvent, Hooks } from "../hooks/hooks.js";
import type { Inbox } from "../inbox.js";
import type { PermissionMode } from "../permissions.js";

/** What ties a subagent to the agent that started it, while both are in one process. */
export interface Parent {
  /** The parent's session. */
  readonly id: string;
  /** How hooks know the subagent. */
  readonly identity: { readonly agentId: string; readonly agentType: string; readonly teammate?: string };
  readonly budget: Budget;
  readonly permissionModes: () => PermissionMode[];
  /** What those above it have denied with Config by now. */
  readonly deniedTools: () => readonly string[];
  /** Within a job: is given what stops the job's background commands. */
  readonly onCommands?: (stopAll: () => Promise<string>) => void;
  /** Journals a cost with the parent, and with its parents. */
  readonly charge: (charge: Charge) => Promise<void>;
  /** @internal For one that ends before its parent does. */
  readonly keep?: ToolContext["keep"];
  /** For one that works beside its parent: its own messages, and how it sends one. `send` throws if it cannot. */
  readonly inbox?: Inbox;
  readonly send?: (to: string, message: string) => string;
}

/** SubagentStart and SubagentStop stand in for these. */
const OF_THE_SESSION: readonly HookEvent[] = ["SessionStart", "SessionEnd", "UserPromptSubmit", "Stop"];

export function hooksUnder({ identity }: Parent, hooks: Hooks): Hooks {
  return {
    has: (event) => !OF_THE_SESSION.includes(event) && hooks.has(event),
    fire: (input, context) => hooks.fire({ ...(input.agentId ? {} : identity), ...input }, context),
  };
}
