import { readdir, readFile, realpath, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { decodeSaved } from "../../../core/decode-saved.js";
import { codeOf, GateworkError, messageOf } from "../../../core/errors.js";
import { foldName, isAmong } from "../../../definitions/contract/policy.js";
import { inTurn, replaceFile } from "../../../workspace/files.js";
import { edited, ticketIn, withComment, withState } from "./issue-file.js";
import { Provider } from "./provider.js";
import { USUAL_STATES } from "./states.js";
import type { Ticket, Tracker, TrackerSettings } from "./tracker.js";
import { Warnings } from "./warnings.js";

const MAX_FILE_BYTES = 4 << 20;
const ISSUE_FILE = /^(?!\.|readme\.md$).+\.md$/i;

interface Entry {
  readonly path: string;
  readonly ticket: Ticket;
  /** The file cannot be read now, and this is what it last said. */
  readonly isStale?: boolean;
}

const fault = (message: string, cause?: unknown): GateworkError =>
  new GateworkError("TRACKER_ERROR", message, { cause });

export function openFolder({ provider, dir, env }: TrackerSettings): Tracker {
  const path = new Provider("folder", provider, ["path"]).text("path") ?? ".gatework/issues";
  return new Folder(
    resolve(
      dir,
      path.replace(/^~(?=\/|$)/, () => env.HOME || homedir()),
    ),
  );
}

class Folder implements Tracker {
  readonly defaults = USUAL_STATES;
  readonly secrets = [];
  readonly variables = [];
  private readonly warnings = new Warnings();
  readonly takeWarnings = this.warnings.take;
  private readonly folder: string;
  private lastGood = new Map<string, Entry>();

  constructor(folder: string) {
    this.folder = folder;
  }

  async inStates(states: readonly string[], signal: AbortSignal): Promise<Ticket[]> {
    const entries = await this.entries(signal);
    return entries
      .filter(({ ticket, isStale }) => !isStale && isAmong(ticket.state, states))
      .map(({ ticket }) => ticket);
  }

  /** A slip in an editor must not look like a ticket that is gone, which would stop its run. */
  async byIds(ids: readonly string[], signal: AbortSignal): Promise<Ticket[]> {
    return (await this.entries(signal)).map(({ ticket }) => ticket).filter(({ id }) => ids.includes(id));
  }

  move(ticket: Ticket, state: string, signal: AbortSignal): Promise<void> {
    return this.edit(ticket, signal, (text, now) =>
      foldName(now.state) === foldName(state) ? text : withState(text, state.trim()),
    );
  }

  comment(ticket: Ticket, comment: string, key: string, signal: AbortSignal): Promise<void> {
    return this.edit(ticket, signal, (text) => withComment(text, comment, key));
  }

  private async edit(
    { id }: Ticket,
    signal: AbortSignal,
    change: (text: string, now: Ticket) => string,
  ): Promise<void> {
    const { path } = (await this.entries(signal)).find(({ ticket }) => ticket.id === id) ?? {};
    if (!path) throw fault(`${this.folder} no longer has the issue ${id}.`);
    try {
      const file = { real: await realpath(path), shown: path };
      await inTurn(file, async () => {
        const { bytes, ticket } = await read(path);
        const changed = edited(bytes, (text) => change(text, ticket));
        if (!changed.equals(bytes)) await replaceFile(file, changed);
      });
    } catch (error) {
      throw fault(`${path} was not changed: ${messageOf(error)}`, error);
    }
  }

  private async entries(signal: AbortSignal): Promise<Entry[]> {
    signal.throwIfAborted();
    const names = await readdir(this.folder).catch((error: unknown) => {
      const why = codeOf(error) === "ENOENT" ? "does not exist" : `cannot be read (${messageOf(error)})`;
      throw fault(`The folder of issues, ${this.folder}, ${why}. Create it, or set tracker.provider.path.`, error);
    });
    const byId = new Map<string, Entry>();
    for (const name of names.filter((each) => ISSUE_FILE.test(each)).sort()) {
      signal.throwIfAborted();
      const entry = await this.entryAt(join(this.folder, name));
      if (!entry) continue;
      const twin = byId.get(entry.ticket.id);
      if (twin) this.warnings.add(`${entry.path} is passed over: ${twin.path} has the id ${entry.ticket.id} too.`);
      else byId.set(entry.ticket.id, entry);
    }
    this.lastGood = new Map([...byId.values()].map((entry) => [entry.path, entry]));
    return [...byId.values()].map((entry) => this.withBlockers(entry, byId));
  }

  private async entryAt(path: string): Promise<Entry | undefined> {
    try {
      return { path, ticket: (await read(path)).ticket };
    } catch (error) {
      if (codeOf(error) === "ENOENT") return undefined;
      this.warnings.add(`${path} is passed over: ${messageOf(error).replace(/\.$/, "")}.`);
      const last = this.lastGood.get(path);
      return last && { ...last, isStale: true };
    }
  }

  private withBlockers(entry: Entry, byId: ReadonlyMap<string, Entry>): Entry {
    const blocked_by = entry.ticket.blocked_by.map((blocker) => {
      const other = byId.get(blocker.id ?? "");
      if (!other) this.warnings.add(`${entry.path} is blocked by ${blocker.id}, which is no issue in its folder.`);
      return { ...blocker, state: other && !other.isStale ? other.ticket.state : null };
    });
    return { ...entry, ticket: { ...entry.ticket, blocked_by } };
  }
}

async function read(path: string): Promise<{ bytes: Buffer; ticket: Ticket }> {
  const stats = await stat(path);
  if (!stats.isFile()) throw new Error("it is not a regular file");
  if (stats.size > MAX_FILE_BYTES) throw new Error("it is over 4 MB. Move what is long to a file of its own");
  const bytes = await readFile(path);
  const file = { name: basename(path).slice(0, -".md".length), url: pathToFileURL(path).href, modified: stats.mtime };
  return { bytes, ticket: ticketIn(decodeSaved(bytes).text, file) };
}
