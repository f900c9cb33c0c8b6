import type {
  ContentBlockParam,
  MessageCreateParamsStreaming,
  ThinkingConfigParam,
  Tool,
} from "@anthropic-ai/sdk/resources/messages";
import type { Message } from "../../core/messages.js";
import { imagesAfter } from "../images.js";
import { ByteLog, openJson, toJson } from "../json-bytes.js";
import type { Prefix } from "../model.js";
import { DEFAULT_MESSAGES_OUTPUT_CAP, type Reasoning, reasoningFor } from "../reasoning.js";
import { toolSchemaFor } from "../tool-schema.js";
import { asText } from "../vendor-values.js";
import type { RequestEncoder, Target } from "../wire.js";

type Block = Message["content"][number];

/** From a marker, the cache is searched this many blocks back. */
const LOOK_BACK_BLOCKS = 20;

const CACHED = { cache_control: { type: "ephemeral" } } as const;
const MARKER = Buffer.from(`,${JSON.stringify(CACHED).slice(1, -1)}`);
/** Closes the last block, its message, the list of messages and the request. */
const ENDING = Buffer.from("}]}]}");

/**
 * The log stops just before the closing brace of the last block. That is where a cache marker goes, so markers
 * are spliced in as a request is sent and the log itself never changes.
 */
export class MessagesEncoder implements RequestEncoder {
  private readonly log = new ByteLog();
  private role: Message["role"] | undefined;
  private blocks = 0;
  private lastMarker: { readonly offset: number; readonly blocks: number } | undefined;

  constructor(target: Target, prefix: Prefix) {
    const hasSystem = prefix.system.trim() !== "";
    const tools = prefix.tools.map(
      ({ name, description, inputSchema }, at): Tool => ({
        name,
        description,
        input_schema: toolSchemaFor("anthropic-messages", inputSchema),
        ...(!hasSystem && at === prefix.tools.length - 1 && CACHED),
      }),
    );
    const { thinking, effort } = reasoningFor(target);
    // The SDK no longer declares the temperature, which only older models take.
    const fields: Omit<MessageCreateParamsStreaming, "messages"> & Pick<Target, "temperature"> = {
      model: target.id,
      max_tokens: target.maxOutputTokens ?? DEFAULT_MESSAGES_OUTPUT_CAP,
      thinking: encodeThinking(thinking),
      output_config: effort && { effort },
      temperature: target.temperature,
      stream: true,
      tools: tools.length > 0 ? tools : undefined,
      system: hasSystem ? [{ type: "text", text: prefix.system, ...CACHED }] : undefined,
    };
    this.log.append(openJson(fields, "messages"));
  }

  add({ role, content }: Message): void {
    // The API refuses a message that ends in thinking.
    const end = content.findLastIndex((block) => block.type !== "thinking") + 1;
    const blocks = withImagesOfErrors(content.slice(0, end)).flatMap(encodeBlock);
    // Messages in a row from one side are joined, because some gateways insist that the sides alternate.
    const joint = role === this.role ? "}," : `${this.role ? "}]}," : ""}{"role":"${role}","content":[`;
    this.log.append(joint + toJson(blocks).slice("[".length, -"}]".length));
    this.role = role;
    this.blocks += blocks.length;
  }

  body(): Buffer[] {
    const { log, blocks, lastMarker } = this;
    this.lastMarker = { offset: log.length, blocks };
    if (!lastMarker || blocks - lastMarker.blocks < LOOK_BACK_BLOCKS) return [...log.views(), MARKER, ENDING];
    return [...log.views(0, lastMarker.offset), MARKER, ...log.views(lastMarker.offset), MARKER, ENDING];
  }
}

function encodeThinking(thinking: Reasoning["thinking"]): ThinkingConfigParam | undefined {
  if (thinking === undefined) return undefined;
  if (typeof thinking === "number") return { type: "enabled", budget_tokens: thinking };
  // A summary costs no more than hidden thinking, and shows that a long silence is not a stall.
  if (thinking === "adaptive") return { type: "adaptive", display: "summarized" };
  return thinking === "between_tools" ? { type: "between_tools" } : { type: "disabled" };
}

/** A result that is an error may hold only text, so its images go after the results. */
function withImagesOfErrors(blocks: Block[]): Block[] {
  const moved = blocks.flatMap((block) => (block.type === "tool_result" && block.is_error ? imagesAfter(block) : []));
  return blocks.toSpliced(blocks.findLastIndex((block) => block.type === "tool_result") + 1, 0, ...moved);
}

function encodeBlock(block: Block): ContentBlockParam[] {
  switch (block.type) {
    case "text":
      return [{ type: "text", text: block.text }];
    case "image":
      return [{ type: "image", source: block.source }];
    case "tool_use":
      return [{ type: "tool_use", id: block.id, name: block.name, input: block.input }];
    case "tool_result": {
      const { tool_use_id, content: text, is_error } = block;
      const images = block.images?.map(({ source }) => ({ type: "image" as const, source }));
      const content = images?.length && !is_error ? [{ type: "text" as const, text }, ...images] : text;
      return [{ type: "tool_result", tool_use_id, content, is_error: is_error || undefined }];
    }
    case "thinking": {
      const data = asText(block.vendor?.redacted);
      if (data) return [{ type: "redacted_thinking", data }];
      // Thinking that was cut off has no signature, and is refused without one.
      const signature = asText(block.vendor?.signature);
      return signature ? [{ type: "thinking", thinking: block.thinking, signature }] : [];
    }
  }
}
