import type {
  FunctionTool,
  ResponseCreateParamsStreaming,
  ResponseInputContent,
  ResponseInputItem,
} from "openai/resources/responses/responses";
import type {
  AssistantMessage,
  ImageBlock,
  Message,
  TextBlock,
  ThinkingBlock,
  ToolUseBlock,
  UserMessage,
} from "../../core/messages.js";
import { dataUrl } from "../images.js";
import { OpenList, toJson } from "../json-bytes.js";
import type { Prefix } from "../model.js";
import { openAiEffort } from "../reasoning.js";
import { toolSchemaFor } from "../tool-schema.js";
import { asList, asText } from "../vendor-values.js";
import { promptCacheKey, type RequestEncoder, type Target } from "../wire.js";

/** The API refuses a lower cap. */
const MIN_OUTPUT_CAP = 16;

export class ResponsesEncoder implements RequestEncoder {
  private readonly input: OpenList<ResponseInputItem>;

  constructor(target: Target, prefix: Prefix) {
    const tools = prefix.tools.map(
      // Left unsaid, `strict` is on, and the model fills each optional field with "" or 0.
      ({ name, description, inputSchema }): FunctionTool => ({
        type: "function",
        name,
        description,
        parameters: toolSchemaFor("openai-responses", inputSchema),
        strict: false,
      }),
    );
    const effort = openAiEffort(target);
    const reasons = effort !== undefined && effort !== "none";
    // Some accounts are refused summaries, so they come only with thinking that was asked for.
    const wantsSummary = reasons && target.thinking && target.thinking.type !== "disabled";
    const fields: Omit<ResponseCreateParamsStreaming, "input"> = {
      model: target.id,
      stream: true,
      store: false,
      max_output_tokens: target.maxOutputTokens && Math.max(MIN_OUTPUT_CAP, target.maxOutputTokens),
      reasoning: effort && { effort, summary: wantsSummary ? "auto" : undefined },
      include: reasons ? ["reasoning.encrypted_content"] : undefined,
      temperature: target.temperature,
      prompt_cache_key: promptCacheKey(target, prefix),
      tools: tools.length > 0 ? tools : undefined,
      instructions: prefix.system.trim() === "" ? undefined : prefix.system,
    };
    this.input = new OpenList(fields, "input");
  }

  add(message: Message): void {
    this.input.push(message.role === "user" ? encodeUser(message) : encodeAssistant(message));
  }

  body(): Buffer[] {
    return this.input.closed();
  }
}

function encodeUser({ content }: UserMessage): ResponseInputItem[] {
  const items: ResponseInputItem[] = [];
  const parts: ResponseInputContent[] = [];
  for (const block of content) {
    if (block.type !== "tool_result") {
      parts.push(encodePart(block));
      continue;
    }
    const { tool_use_id, content: text, images } = block;
    const output = images?.length ? [{ type: "text", text } as const, ...images].map(encodePart) : text;
    items.push({ type: "function_call_output", call_id: tool_use_id, output });
  }
  if (parts.length > 0) items.push({ type: "message", role: "user", content: parts });
  return items;
}

function encodePart(block: TextBlock | ImageBlock): ResponseInputContent {
  if (block.type === "text") return { type: "input_text", text: block.text };
  return { type: "input_image", image_url: dataUrl(block), detail: "auto" };
}

/** The API refuses reasoning without the item that followed it, and an item's id without the reasoning before it. */
function encodeAssistant({ content }: AssistantMessage): ResponseInputItem[] {
  let followsReasoning = false;
  return content.flatMap((block, at) => {
    if (block.type !== "thinking") return [encodeOutput(block, followsReasoning ? asText(block.vendor?.id) : "")];
    followsReasoning = canReplay(content, at);
    return followsReasoning ? [encodeReasoning(block)] : [];
  });
}

function canReplay(content: AssistantMessage["content"], at: number): boolean {
  const [vendor, next] = [content[at]?.vendor, content[at + 1]];
  if (!vendor?.encrypted_content || !next || vendor.followedBy !== next.vendor?.id) return false;
  return next.type !== "thinking" || canReplay(content, at + 1);
}

function encodeReasoning({ vendor }: ThinkingBlock): ResponseInputItem {
  return {
    type: "reasoning",
    id: asText(vendor?.id),
    summary: asList(vendor?.summary).map((text) => ({ type: "summary_text", text: asText(text) })),
    ...(vendor?.text ? { content: [{ type: "reasoning_text", text: asText(vendor.text) }] } : undefined),
    encrypted_content: asText(vendor?.encrypted_content),
  };
}

function encodeOutput(block: TextBlock | ToolUseBlock, id: string): ResponseInputItem {
  if (block.type === "tool_use") {
    const { id: call_id, name, input } = block;
    return { type: "function_call", id: id || undefined, call_id, name, arguments: toJson(input) };
  }
  // The vendor's word goes back as it came, even one that its types do not list yet.
  const phase = (asText(block.vendor?.phase) || undefined) as "commentary" | "final_answer" | undefined;
  const message = { type: "message", role: "assistant", phase } as const;
  if (!id) return { ...message, content: block.text };
  return { ...message, id, status: "completed", content: [{ type: "output_text", text: block.text, annotations: [] }] };
}
