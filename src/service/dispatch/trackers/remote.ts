import { isDeepStrictEqual } from "node:util";
import { withFiles } from "../../../agent/settings.js";
import type { Connector, ConnectorContext, WriteAction } from "../../../connectors/frame/connector.js";
import { contextFor } from "../../../connectors/frame/context.js";
import { ConnectorError } from "../../../connectors/frame/fault.js";
import { isHttpUrl } from "../../../connectors/frame/http-url.js";
import { settle } from "../../../connectors/frame/settings.js";
import { keysOf, type Ledger, type Write, writeOnce } from "../../../connectors/frame/write-once.js";
import { ConfigurationError } from "../../../core/errors.js";
import type { Ticket, Tracker, TrackerSettings } from "./tracker.js";
import { Warnings } from "./warnings.js";

/** By the connector's name for a setting: its name in `tracker.provider`, and what is given there. */
type Overrides = Readonly<Record<string, readonly [name: string, value: string | undefined]>>;

/** What the trackers that stand on a connector share. */
export class Remote<Settings> {
  readonly warnings = new Warnings();
  readonly settings: Settings;
  readonly shared: Pick<Tracker, "secrets" | "variables" | "takeWarnings">;
  private readonly connector: Connector;
  private readonly place: TrackerSettings;

  /** WORKFLOW.md outranks the connector's variables, which outrank settings.json. */
  constructor(name: string, connector: Connector<Settings>, place: TrackerSettings, overrides: Overrides) {
    this.connector = connector as Connector;
    this.place = place;
    const { agents, trustedAgents } = withFiles({ cwd: place.dir, env: place.env });
    if (!isDeepStrictEqual({ ...agents?.[name] }, { ...trustedAgents?.[name] }))
      this.warnings.add(
        `The project's settings for "${name}" are not applied, since they could redirect a credential. If you trust this project, set GATEWORK_TRUST_PROJECT=1.`,
      );
    const [env, written] = [{ ...place.env }, { ...trustedAgents?.[name] }];
    for (const [key, [shown, value]] of Object.entries(overrides)) {
      if (value === undefined) continue;
      if (key.endsWith("_url") && !isHttpUrl(value))
        throw new ConfigurationError(`tracker.provider.${shown} must be a URL that starts with https:// or http://.`);
      written[key] = value;
      for (const variable of connector.settings[key]?.env ?? []) delete env[variable];
    }
    const { values, secrets } = settle(name, this.connector, env, written);
    this.settings = values as Settings;
    const variables = Object.values(connector.settings).flatMap(({ secret, env = [] }) => (secret ? env : []));
    this.shared = { secrets, variables, takeWarnings: this.warnings.take };
  }

  context(signal: AbortSignal): ConnectorContext<Settings> {
    const { dir: cwd, env } = this.place;
    const settings = this.settings as ConnectorContext["settings"];
    const given = { settings, signal, cwd, env, branch: undefined, hide: () => {}, progress: () => {} };
    return contextFor(this.connector, given, env) as ConnectorContext<Settings>;
  }

  /** No journal says whether `key` was tried before, so the service is always asked. Without one, the write is new. */
  async write<Input>(
    action: WriteAction<Settings, Input>,
    input: Input,
    { ticket, key, signal }: { ticket: Ticket; key?: string; signal: AbortSignal },
  ): Promise<void> {
    const since = Date.parse(ticket.created_at ?? "") || 0;
    const ledger: Ledger = {
      read: async () => (key === undefined ? undefined : { state: "tried", since }),
      write: async () => {},
    };
    const context = { ...this.context(signal), ...keysOf(`${ticket.id}\n${key ?? crypto.randomUUID()}`) };
    const write = { title: this.connector.title, action, input: input as never, context, mayResend: false };
    await writeOnce(write as Write, ledger);
  }
}

export function whole<Item>(title: string, { items, hasMore }: { items: Item[]; hasMore: boolean }): Item[] {
  if (hasMore) throw new ConnectorError(`${title} has more issues than can be listed: it stopped at ${items.length}.`);
  return items;
}

/** A service says "not found" of all that a token may not see, so `confirmAccess` has to throw if that is why. */
export async function unlessGone<Item>(
  reading: Promise<Item>,
  confirmAccess: () => Promise<unknown>,
): Promise<Item | undefined> {
  try {
    return await reading;
  } catch (error) {
    if (!(error instanceof ConnectorError && (error.status === 404 || error.status === 410))) throw error;
    await confirmAccess();
    return undefined;
  }
}

export function isoTime(text: string | null | undefined): string | null {
  return text && !Number.isNaN(Date.parse(text)) ? new Date(text).toISOString() : null;
}
