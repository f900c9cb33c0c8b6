import type { Budget } from "../core/budget.js";
import type { GateKeeper } from "../core/ports.js";
import type { ToolContext } from "../tools/tool.js";
import type { AgentEvent, Emit } from "./events.js";
import type { HookInput, HookVerdict } from "./hooks/hooks.js";
import type { Inbox } from "./inbox.js";
import type { Jobs } from "./jobs/jobs.js";
import type { PermissionMode } from "./permissions.js";
import type { Session } from "./session.js";
import type { Setup } from "./setup.js";
import type { OutputReader } from "./structured-output.js";
import type { Crew } from "./subagents/crew.js";
import type { Toolbox } from "./toolbox/toolbox.js";

/** What the parts of the loop share while one query runs. */
export interface QueryContext {
  /** The session's. */
  readonly id: string;
  readonly session: Session;
  readonly setup: Setup;
  readonly signal: AbortSignal;
  readonly budget: Budget;
  /** Empty until the query has found its tools. */
  toolbox: Toolbox;
  readonly toolContext: () => ToolContext;
  readonly inbox: Inbox;
  /** Its subagents. Their code is loaded by the first call. */
  readonly crew: () => Promise<Crew>;
  /** Set if it may start background jobs. */
  readonly jobs: Jobs | undefined;
  /** Whether gates or later steps go by its folder as it is at the answer. Then it may not move, or leave work running. */
  readonly isJudged: boolean;
  /** Where it works now. */
  readonly cwd: () => string;
  /** Makes another folder the workspace, with a sandbox of its own. `undefined` goes back to the set-up's. */
  readonly moveTo: (folder: string | undefined) => Promise<void>;
  readonly output: OutputReader | undefined;
  readonly gateKeeper: GateKeeper | undefined;
  /** The caller's. It is read for each call, since the caller may change it in mid-query. */
  readonly permissionMode: () => PermissionMode;
  /** That one, and those that it has put itself under or inherits. A call needs them all. */
  readonly permissionModes: () => PermissionMode[];
  readonly emit: Emit<AgentEvent>;
  /** Runs the hooks of an event, if there are any. Never throws. */
  readonly fire: (input: Omit<HookInput, "sessionId" | "cwd">) => Promise<Pick<HookVerdict, "blocked" | "messages">>;
  /** Tells the caller of something that does not stop the query. The same message is given once. */
  warn: (message: string) => Promise<void>;
}
