import type {
  Content,
  FunctionDeclaration,
  GenerationConfig,
  Part,
  ThinkingConfig,
  ThinkingLevel,
} from "@google/genai";
import {
  type AssistantMessage,
  callsOf,
  type ImageBlock,
  type Message,
  type TextBlock,
  type ToolUseBlock,
  type UserMessage,
} from "../../core/messages.js";
import { imagesAfter } from "../images.js";
import { OpenList } from "../json-bytes.js";
import type { Prefix } from "../model.js";
import { reasoningFor } from "../reasoning.js";
import { toolSchemaFor } from "../tool-schema.js";
import { asText, UNSIGNED_CALL } from "../vendor-values.js";
import type { RequestEncoder, Target } from "../wire.js";

/** The SDK has types for the parts of the REST body, but none for the whole. */
interface Settings {
  readonly generationConfig: GenerationConfig;
  readonly systemInstruction: Content | undefined;
  readonly tools: readonly { readonly functionDeclarations: FunctionDeclaration[] }[] | undefined;
}

const LEVELS = {
  minimal: "MINIMAL",
  low: "LOW",
  medium: "MEDIUM",
  high: "HIGH",
  xhigh: "XHIGH",
  max: "XHIGH",
} as const satisfies Record<string, `${ThinkingLevel}`>;
const DYNAMIC_BUDGET = -1;

export class GeminiEncoder implements RequestEncoder {
  private readonly contents: OpenList<Content>;
  private readonly resultsHoldImages: boolean;
  /** Of the last reply. A result names its function, not only its call. */
  private calls: ToolUseBlock[] = [];

  constructor(target: Target, prefix: Prefix) {
    const functionDeclarations = prefix.tools.map(
      ({ name, description, inputSchema }): FunctionDeclaration => ({
        name,
        description,
        parametersJsonSchema: toolSchemaFor("gemini", inputSchema),
      }),
    );
    const settings: Settings = {
      generationConfig: {
        maxOutputTokens: target.maxOutputTokens,
        temperature: target.temperature,
        thinkingConfig: thinkingConfig(target),
      },
      tools: functionDeclarations.length > 0 ? [{ functionDeclarations }] : undefined,
      systemInstruction: prefix.system.trim() === "" ? undefined : { parts: [{ text: prefix.system }] },
    };
    this.contents = new OpenList(settings, "contents");
    this.resultsHoldImages = /gemini-[3-9]/.test(target.id);
  }

  add(message: Message): void {
    if (message.role === "assistant") this.calls = callsOf(message);
    this.contents.push(message.role === "user" ? this.encodeUser(message) : [encodeModel(message, this.calls[0])]);
  }

  body(): Buffer[] {
    return this.contents.closed();
  }

  /** The results get a turn to themselves, because its parts are counted against the calls. */
  private encodeUser({ content }: UserMessage): Content[] {
    const results: Part[] = [];
    const rest: (TextBlock | ImageBlock)[] = [];
    for (const block of content) {
      if (block.type !== "tool_result") {
        rest.push(block);
        continue;
      }
      const call = this.calls.find(({ id }) => id === block.tool_use_id);
      const response = block.is_error ? { error: block.content } : { output: block.content };
      const parts = this.resultsHoldImages && block.images?.length ? block.images.map(encodeImage) : undefined;
      results.push({ functionResponse: { id: call && ownId(call), name: call?.name, response, parts } });
      if (!parts) rest.push(...imagesAfter(block, call?.name));
    }
    const others = rest.map((block): Part => (block.type === "text" ? { text: block.text } : encodeImage(block)));
    return [results, others].filter((parts) => parts.length > 0).map((parts) => ({ role: "user", parts }));
  }
}

function thinkingConfig(target: Target): ThinkingConfig | undefined {
  const { thinking, effort } = reasoningFor(target);
  // The SDK's levels are an enum, which cannot be named without loading the SDK.
  if (thinking === "minimal") return { thinkingLevel: LEVELS.minimal as ThinkingLevel };
  if (thinking === "none") return { thinkingBudget: 0 };
  if (typeof thinking === "number") return { includeThoughts: true, thinkingBudget: thinking };
  if (effort) return { includeThoughts: true, thinkingLevel: LEVELS[effort] as ThinkingLevel };
  return thinking && { includeThoughts: true, thinkingBudget: DYNAMIC_BUDGET };
}

function encodeImage({ source }: ImageBlock): Pick<Part, "inlineData"> {
  return { inlineData: { mimeType: source.media_type, data: source.data } };
}

/** Only an id that the server gave is echoed: servers that give none may refuse one. */
function ownId({ id, vendor }: ToolUseBlock): string | undefined {
  return vendor?.hasId ? id : undefined;
}

function encodeModel({ content }: AssistantMessage, firstCall: ToolUseBlock | undefined): Content {
  const parts = content.flatMap((block): Part[] => {
    const thoughtSignature = asText(block.vendor?.signature) || (block === firstCall ? UNSIGNED_CALL : undefined);
    switch (block.type) {
      case "text":
        return [{ text: block.text, thoughtSignature }];
      case "tool_use":
        return [{ functionCall: { id: ownId(block), name: block.name, args: block.input }, thoughtSignature }];
      default:
        // A summary of thoughts is of no use to the model unless it carries the signature.
        return thoughtSignature
          ? [{ text: block.thinking, thought: block.thinking !== "" || undefined, thoughtSignature }]
          : [];
    }
  });
  return { role: "model", parts };
}
