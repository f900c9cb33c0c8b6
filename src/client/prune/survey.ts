import { basename, join } from "node:path";
import type { JournalRecord, Store } from "../../store/store.js";
import { QUEUED } from "../runs/digest.js";
import { enteredBy, worktreesFolder } from "./holdings.js";
import { entriesOf, isWithin } from "./home.js";
import type { Objection } from "./report.js";
import { journalsIn } from "./walk-store.js";

export interface Survey {
  /** The runs and sessions that work for no other and are old, oldest first in each namespace. */
  readonly old: readonly JournalRecord[];
  /** The marks of webhook deliveries that are old, and that no sender will repeat. */
  readonly deliveries: readonly JournalRecord[];
  /** Folders in the home that something recent, or not over, works in. */
  readonly occupied: ReadonlySet<string>;
  /** The names of the worktrees that sessions have been in. */
  readonly entered: ReadonlySet<string>;
  /** When the oldest run or session that has a process began. */
  readonly liveSince: number;
}

/** Senders deliver again for some days at most. */
const REDELIVERY_MS = 30 * 24 * 3_600_000;

export function notOver({ isOwned, status }: JournalRecord): Objection | undefined {
  if (isOwned) return { reason: "live", message: "It is running." };
  if (status === QUEUED) return { reason: "queued", message: "It is queued for a server. Cancel it first." };
  if (status === "waiting") return { reason: "waiting", message: "It is waiting. Settle, resume or cancel it first." };
  return undefined;
}

export async function survey(store: Store, home: string, namespaces: string[], before: number): Promise<Survey> {
  const old: JournalRecord[] = [];
  const deliveries: JournalRecord[] = [];
  const [occupied, entered] = [new Set<string>(), new Set<string>()];
  const hasWorktrees = entriesOf(worktreesFolder(home)).length > 0;
  let liveSince = Number.POSITIVE_INFINITY;
  for (const namespace of namespaces) {
    for await (const record of journalsIn(store, namespace)) {
      const { kind, parent, cwd, isOwned } = record;
      if (kind === "delivery" && record.updatedAt < Math.min(before, Date.now() - REDELIVERY_MS))
        deliveries.push(record);
      if (kind !== "run" && kind !== "session") continue;
      if (isOwned) liveSince = Math.min(liveSince, record.createdAt);
      const isOld = Math.max(record.updatedAt, record.heartbeatAt) < before;
      const isActive = !isOld || notOver(record) !== undefined;
      if (isActive && isWithin(home, cwd)) occupied.add(cwd);
      for (const { root } of hasWorktrees && kind === "session" ? await enteredBy(store, record) : []) {
        entered.add(basename(root));
        if (isActive) occupied.add(join(worktreesFolder(home), basename(root)));
      }
      // A subagent that the caller's own code started has a parent that was never stored.
      if (isOld && (parent === undefined || !(await store.get({ namespace, id: parent })))) old.push(record);
    }
  }
  return { old: old.reverse(), deliveries, occupied, entered, liveSince };
}
