import { isRecord } from "../core/values.js";
import { isKnownGone, type Owner } from "./owner.js";
import {
  DEFAULT_NAMESPACE,
  type JournalEvent,
  type JournalKind,
  type JournalRecord,
  LEASE_MS,
  type StoredCharge,
  type StoredEvent,
} from "./store.js";

const PLAIN = /^[\w./:-]*$/;

/**
 * Text as a column holds it: escaped as inside a JSON string. The drivers would cut it at a NUL and replace a lone
 * surrogate, which could make two names one. Ordinary names are unchanged, and a prefix stays a prefix.
 */
export function toColumn(text: string): string {
  if (typeof text !== "string") throw new TypeError(`Expected text, not ${typeof text}`);
  return PLAIN.test(text) ? text : JSON.stringify(text).slice(1, -1);
}

export function fromColumn(column: string): string {
  return column.includes("\\") ? (JSON.parse(`"${column}"`) as string) : column;
}

export interface JournalRow {
  readonly namespace: string;
  readonly id: string;
  readonly kind: string;
  readonly parent: string | null;
  readonly cwd: string;
  readonly status: string;
  readonly summary: string;
  readonly created_us: number;
  readonly updated_us: number;
  readonly token: number;
  readonly owner: string | null;
  readonly expires_ms: number;
}

export interface EventRow {
  readonly seq: number;
  readonly journal: string;
  readonly at_ms: number;
  readonly body: string;
}

export interface ChargeRow {
  readonly seq: number;
  readonly at_ms: number;
  readonly charge: string;
}

/** What the `owner` column holds while the lease is entrusted. */
export const ENTRUSTED = "entrusted";

export function liveOwner(row: JournalRow, nowMs: number): Owner | typeof ENTRUSTED | undefined {
  if (row.owner === ENTRUSTED) return ENTRUSTED;
  if (row.owner === null || row.expires_ms <= nowMs) return undefined;
  const owner = JSON.parse(row.owner) as Owner;
  return isKnownGone(owner) ? undefined : owner;
}

export function recordOf(row: JournalRow, nowMs: number): JournalRecord {
  const key = { namespace: fromColumn(row.namespace), id: fromColumn(row.id) };
  return {
    ...key,
    kind: fromColumn(row.kind) as JournalKind,
    ...(row.parent !== null && { parent: fromColumn(row.parent) }),
    cwd: fromColumn(row.cwd),
    status: fromColumn(row.status),
    summary: JSON.parse(row.summary) as JournalRecord["summary"],
    createdAt: Math.floor(row.created_us / 1000),
    updatedAt: Math.floor(row.updated_us / 1000),
    isOwned: liveOwner(row, nowMs) !== undefined,
    heartbeatAt: row.expires_ms - LEASE_MS,
    ...(row.owner === ENTRUSTED && { entrusted: { ...key, token: row.token } }),
  };
}

/** How a message names a row among those of all namespaces. */
export function labelOf({ kind, namespace, id }: Pick<JournalRow, "kind" | "namespace" | "id">): string {
  return `${kind} ${id}${namespace === DEFAULT_NAMESPACE ? "" : ` (namespace ${namespace})`}`;
}

export function eventOf(row: EventRow): StoredEvent {
  return { seq: row.seq, journal: fromColumn(row.journal), at: row.at_ms, event: JSON.parse(row.body) as JournalEvent };
}

export function chargeOf({ seq, at_ms: at, charge }: ChargeRow): StoredCharge {
  return { seq, at, ...JSON.parse(charge) };
}

export interface EventColumns {
  readonly step: string | null;
  readonly type: string;
  readonly body: string;
  readonly charge: string | null;
}

export function eventColumns(event: JournalEvent): EventColumns {
  const { type, step, model = "", spend } = event as JournalEvent & { model?: unknown; spend?: unknown };
  return {
    step: step === undefined ? null : toColumn(step),
    type: toColumn(type),
    body: JSON.stringify(event),
    charge: isRecord(spend) ? JSON.stringify({ type, model, spend }) : null,
  };
}
