import { ConfigurationError } from "../../../core/errors.js";
import { nearest } from "../../../core/suggest.js";
import { isRecord } from "../../../core/values.js";
import { asText } from "../../../models/vendor-values.js";
import type { Connection } from "./connection.js";

type Topic = "mode" | "model";

interface Choice {
  readonly current: unknown;
  readonly offered: readonly string[];
  request(value: string): readonly [method: string, params: object];
}

/** The lists that came before `configOptions`, and that some agents still give alone. */
const OLDER_LISTS = {
  mode: { state: "modes", current: "currentModeId", list: "availableModes", id: "id", param: "modeId" },
  model: { state: "models", current: "currentModelId", list: "availableModels", id: "modelId", param: "modelId" },
} as const;

export interface Session {
  readonly id: string;
  /** What the program calls itself. */
  readonly agentName: string | undefined;
  readonly isContinued: boolean;
  /** The reply to `session/new` or `session/load`. */
  readonly state: Readonly<Record<string, unknown>>;
}

/** Sets the mode or model if one is wanted, and resolves with the one in use, if the agent says. */
export async function choose(
  { agent }: Connection,
  session: Session,
  topic: Topic,
  wanted: string | undefined,
): Promise<string | undefined> {
  const choices = [...configOption(session, topic), ...olderList(session, topic)];
  if (wanted === undefined) return choices.map(({ current }) => current).find((id) => typeof id === "string");
  const choice = choices.find(({ offered, current }) => current === wanted || offered.includes(wanted));
  if (!choice) {
    const offered = [...new Set(choices.flatMap((each) => each.offered))];
    if (offered.length === 0) throw new ConfigurationError(`offers no choice of ${topic}. Remove "${topic}".`);
    const near = nearest(wanted, offered);
    const hint = near ? ` Did you mean "${near}"?` : "";
    throw new ConfigurationError(`has no ${topic} "${wanted}". It has: ${offered.join(", ")}.${hint}`);
  }
  const [method, params] = choice.request(wanted);
  if (choice.current !== wanted) await agent.request(method, { sessionId: session.id, ...params });
  return wanted;
}

function configOption({ state }: Session, topic: Topic): Choice[] {
  return records(state.configOptions)
    .filter((option) => (option.category ?? option.id) === topic)
    .map((option) => ({
      current: option.currentValue,
      offered: records(option.options)
        .flatMap((entry) => ("group" in entry ? records(entry.options) : [entry]))
        .map(({ value }) => asText(value)),
      request: (value) => ["session/set_config_option", { configId: option.id, value }],
    }));
}

function olderList({ state }: Session, topic: Topic): Choice[] {
  const names = OLDER_LISTS[topic];
  return records([state[names.state]]).map((found) => ({
    current: found[names.current],
    offered: records(found[names.list]).map((entry) => asText(entry[names.id])),
    request: (value) => [`session/set_${topic}`, { [names.param]: value }],
  }));
}

function records(list: unknown): Record<string, unknown>[] {
  return Array.isArray(list) ? list.filter(isRecord) : [];
}
