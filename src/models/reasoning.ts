import type { ApiType } from "../core/messages.js";
import type { Effort } from "./model.js";
import type { Target } from "./wire.js";

type Asked = Pick<Target, "id" | "apiType" | "thinking" | "effort" | "maxOutputTokens">;

/** How little a model can think: not at all, or only in a mode that its vendor offers in place of that. */
type Off = "none" | "minimal" | "between_tools";

interface Family {
  readonly efforts: readonly Effort[];
  /** It can decide for itself how much to think. */
  readonly adaptive?: true;
  /** It takes a number of thinking tokens. */
  readonly budget?: true;
  readonly off?: Off;
}

/** What to ask of a model, in a form that it takes. What is `undefined` is left to the server. */
export interface Reasoning {
  /** A number is a budget in tokens. */
  readonly thinking: "adaptive" | Off | number | undefined;
  readonly effort: Effort | undefined;
}

const TO_HIGH: readonly Effort[] = ["low", "medium", "high"];
const TO_XHIGH: readonly Effort[] = [...TO_HIGH, "xhigh"];
const TO_MAX: readonly Effort[] = [...TO_XHIGH, "max"];
const NO_THINKING: Family = { efforts: [], off: "none" };
/** The caller knows an unlisted model better than we do. */
const UNKNOWN: Family = { efforts: TO_MAX, adaptive: true, budget: true, off: "none" };

/** First match wins, and a line's last row stands for its future models. Dots in an id are read as hyphens. */
const FAMILIES: readonly (readonly [RegExp, Family])[] = [
  [/claude-([12]|instant|3(?!-7))/, NO_THINKING],
  [/claude-opus-4-5\b/, { efforts: TO_HIGH, budget: true, off: "none" }],
  [/claude-[a-z]+-4-6\b/, { efforts: [...TO_HIGH, "max"], adaptive: true, budget: true, off: "none" }],
  [/claude-([a-z]+-4-[7-9]\b|haiku-5|(opus|sonnet)-5(?!-[1-9]\b))/, { efforts: TO_MAX, adaptive: true, off: "none" }],
  [/claude-(3-7|4|[a-z]+-4)/, { efforts: [], budget: true, off: "none" }],
  [/claude-sonnet-5-5\b/, { efforts: TO_MAX, adaptive: true, off: "between_tools" }],
  [/claude-[a-z]+-[5-9]/, { efforts: TO_MAX, adaptive: true }],

  [/gpt-([34]|5.*-chat)|(^|\/)o1-(mini|preview)/, NO_THINKING],
  [/gpt-5-pro/, { efforts: ["high"], adaptive: true }],
  [/gpt-5-\d-pro/, { efforts: ["medium", "high", "xhigh"], adaptive: true }],
  [/gpt-5-(1-codex-max|[2-5]-codex)/, { efforts: TO_XHIGH, adaptive: true }],
  [/gpt-5(-1)?-codex|(^|\/)o[134]($|-)/, { efforts: TO_HIGH, adaptive: true }],
  [/gpt-5(?!-\d\b)/, { efforts: TO_HIGH, adaptive: true, off: "minimal" }],
  [/gpt-5-1\b/, { efforts: TO_HIGH, adaptive: true, off: "none" }],
  [/gpt-5-[2-5]\b/, { efforts: TO_XHIGH, adaptive: true, off: "none" }],
  [/gpt-[5-9]/, { efforts: TO_MAX, adaptive: true, off: "none" }],

  [/gemini-(1|2-0)/, NO_THINKING],
  [/gemini-2-5-pro/, { efforts: [], adaptive: true, budget: true }],
  [/gemini-2-5/, { efforts: [], adaptive: true, budget: true, off: "none" }],
  [/gemini-3-pro/, { efforts: ["low", "high"], adaptive: true, budget: true }],
  [/gemini-3(-[0-6])?-flash/, { efforts: TO_HIGH, adaptive: true, budget: true, off: "minimal" }],
  [/gemini-3/, { efforts: TO_HIGH, adaptive: true, budget: true }],
  [/gemini-4-(carbon|hydrogen|argon)/, { efforts: TO_XHIGH, adaptive: true, budget: true, off: "minimal" }],
  [/gemini-[4-9]/, { efforts: TO_XHIGH, adaptive: true }],
];

/** Anthropic's floor. Its budget must also be below the output cap. */
const MIN_BUDGET = 1024;
const DEFAULT_BUDGET = 10_000;
/** Anthropic's API requires a cap, and this one suits the other makers' models that gateways serve on it. */
export const DEFAULT_MESSAGES_OUTPUT_CAP = 8192;

/** The settings for a request. It never returns a form that the model is known to refuse, whatever was asked. */
export function reasoningFor(target: Asked): Reasoning {
  const family = familyOf(target);
  if (family === NO_THINKING) return { thinking: undefined, effort: undefined };
  const hasDefaults = family !== UNKNOWN && isOwnApi(target);
  const thinking = thinkingFor(target, family, hasDefaults);
  // Only Anthropic has an effort that is separate from thinking.
  const takesEffort = target.apiType === "anthropic-messages" || thinking === undefined || thinking === "adaptive";
  const wanted = target.effort ?? (hasDefaults ? "high" : undefined);
  return { thinking, effort: wanted && takesEffort ? nearest(wanted, family.efforts) : undefined };
}

/** Why the model cannot do what the caller asked for, with the next step; `undefined` if it can or may. */
export function reasoningProblem(target: Asked): string | undefined {
  const { id, apiType, thinking, effort } = target;
  const family = familyOf(target);
  const isOn = thinking !== undefined && thinking.type !== "disabled";
  const budget = thinking?.type === "enabled" ? thinking.budgetTokens : undefined;
  if (isOn && family === NO_THINKING) return `${id} cannot think. Leave out thinking, or choose another model.`;
  if (effort && family.efforts.length === 0) return `${id} has no effort levels. Leave out effort.`;
  if (thinking?.type === "disabled" && !family.off)
    return `${id} cannot turn thinking off. Leave out thinking${family.efforts.length > 0 ? ', and set effort to "low"' : ""}.`;
  if ((isOn || effort) && apiType === "openai-completions" && chatToolsNeedNoReasoning(id))
    return `${id} cannot both reason and call tools on openai-completions. Use openai-responses, or leave out thinking and effort.`;
  if (budget !== undefined && !takesBudget(target, family))
    return `${id} takes no thinking budget on ${apiType}. Leave out budgetTokens, and steer it with effort.`;
  if (apiType !== "anthropic-messages") {
    const isFixed = budget !== undefined || thinking?.type === "disabled";
    return effort && isFixed ? `On ${apiType}, effort and thinking set the same thing. Give only one.` : undefined;
  }
  const sent = budget ?? reasoningFor(target).thinking;
  const cap = target.maxOutputTokens ?? DEFAULT_MESSAGES_OUTPUT_CAP;
  if (typeof sent === "number" && (sent < MIN_BUDGET || sent >= cap))
    return `The thinking budget of ${id} must be at least ${MIN_BUDGET} tokens and below maxOutputTokens (${cap}), but is ${sent}. Change one of them.`;
  return undefined;
}

/** Why the model would refuse the temperature, with the next step; `undefined` if it takes it or may. */
export function temperatureProblem(target: Asked & Pick<Target, "temperature">): string | undefined {
  const { id, temperature } = target;
  const family = familyOf(target);
  if (temperature === undefined || family === UNKNOWN || /gemini/i.test(id)) return undefined;
  const isClaude = /claude/i.test(id);
  // Claude lost its temperature along with its thinking budget.
  if (isClaude ? family.adaptive && !family.budget : family.off !== "none")
    return `${id} takes no temperature. Leave it out, or choose another model.`;
  if ((reasoningFor(target).thinking ?? "none") !== "none")
    return `${id} takes no temperature while it thinks. Leave it out, or set thinking to { type: "disabled" }.`;
  return isClaude && temperature > 1 ? `${id} takes a temperature of 1 at most. Lower it.` : undefined;
}

/** Chat Completions refuses function tools on these models unless reasoning is turned off. */
export function chatToolsNeedNoReasoning(id: string): boolean {
  return /gpt-(5\.6|6[\d.]*-sol)/.test(id);
}

function familyOf(target: Asked): Family {
  const id = target.id.toLowerCase().replaceAll(".", "-");
  const family = FAMILIES.find(([ids]) => ids.test(id))?.[1] ?? UNKNOWN;
  // A server that translates from another API turns an effort into a budget.
  const isTranslated = family.budget && family.efforts.length === 0 && !isOwnApi(target);
  return isTranslated ? { ...family, efforts: TO_HIGH } : family;
}

function isOwnApi({ id, apiType }: Asked): boolean {
  if (/claude/i.test(id)) return apiType === "anthropic-messages";
  return /gemini/i.test(id) ? apiType === "gemini" : isOpenAi(apiType);
}

const isOpenAi = (apiType: ApiType): boolean => apiType.startsWith("openai-");
const takesBudget = ({ apiType }: Asked, family: Family): boolean => family.budget === true && !isOpenAi(apiType);

function thinkingFor(target: Asked, family: Family, hasDefaults: boolean): Reasoning["thinking"] {
  const { thinking, apiType, maxOutputTokens = DEFAULT_MESSAGES_OUTPUT_CAP } = target;
  if (!thinking) return hasDefaults && family.adaptive ? "adaptive" : undefined;
  if (thinking.type === "disabled") return family.off;
  if (!takesBudget(target, family)) return "adaptive";
  if (thinking.type === "enabled" && thinking.budgetTokens !== undefined) return thinking.budgetTokens;
  // Other makers' servers for Anthropic's API mostly know only the older form.
  const wantsBudget = family === UNKNOWN && thinking.type === "enabled" && apiType === "anthropic-messages";
  if (family.adaptive && !wantsBudget) return "adaptive";
  return Math.max(MIN_BUDGET, Math.min(DEFAULT_BUDGET, Math.floor(maxOutputTokens / 2)));
}

/** Of two that are equally near, the cheaper. */
function nearest(wanted: Effort, levels: readonly Effort[]): Effort | undefined {
  const distance = (level: Effort): number => Math.abs(TO_MAX.indexOf(level) - TO_MAX.indexOf(wanted));
  return levels.toSorted((a, b) => distance(a) - distance(b))[0];
}

/** The one dial of OpenAI's two APIs. */
export function openAiEffort(target: Asked): Effort | "none" | "minimal" | undefined {
  const { thinking, effort } = reasoningFor(target);
  if (thinking === "adaptive") return effort ?? "high";
  return thinking === "none" || thinking === "minimal" ? thinking : effort;
}
