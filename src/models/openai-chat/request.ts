import type {
  ChatCompletionContentPart,
  ChatCompletionCreateParamsStreaming,
  ChatCompletionMessageParam,
  ChatCompletionTool,
} from "openai/resources/chat/completions";
import {
  type AssistantMessage,
  callsOf,
  type ImageBlock,
  type Message,
  type TextBlock,
  textOf,
  type UserMessage,
} from "../../core/messages.js";
import { dataUrl, imagesAfter } from "../images.js";
import { OpenList, toJson } from "../json-bytes.js";
import type { Prefix } from "../model.js";
import { chatToolsNeedNoReasoning, openAiEffort } from "../reasoning.js";
import { toolSchemaFor } from "../tool-schema.js";
import { asText, UNSIGNED_CALL } from "../vendor-values.js";
import { promptCacheKey, type RequestEncoder, type Target } from "../wire.js";

const OPENAI_MODEL = /gpt-\d|(^|\/)o\d($|-)|codex/;
const UNSIGNED = { google: { thought_signature: UNSIGNED_CALL } };

export class ChatEncoder implements RequestEncoder {
  private readonly messages: OpenList<ChatCompletionMessageParam>;
  private readonly wantsSignedCalls: boolean;
  /** A server that sends `reasoning_content` may refuse any turn without it, even one that had none. */
  private wantsReasoning: boolean;

  constructor(target: Target, prefix: Prefix) {
    const { id, maxOutputTokens: cap } = target;
    const tools = prefix.tools.map(
      ({ name, description, inputSchema }): ChatCompletionTool => ({
        type: "function",
        function: { name, description, parameters: toolSchemaFor("openai-completions", inputSchema) },
      }),
    );
    const fields: Omit<ChatCompletionCreateParamsStreaming, "messages"> = {
      model: id,
      stream: true,
      stream_options: { include_usage: true },
      // OpenAI's reasoning models refuse the older name, and many other servers ignore the newer one.
      ...(target.isVendor || OPENAI_MODEL.test(id) ? { max_completion_tokens: cap } : { max_tokens: cap }),
      reasoning_effort: effortFor(target, tools.length > 0),
      temperature: target.temperature,
      prompt_cache_key: promptCacheKey(target, prefix),
      tools: tools.length > 0 ? tools : undefined,
    };
    this.messages = new OpenList(fields, "messages");
    this.wantsSignedCalls = /gemini-[3-9]/.test(id);
    this.wantsReasoning = target.baseURL.hostname === "api.deepseek.com";
    if (prefix.system.trim() !== "") this.messages.push([{ role: "system", content: prefix.system }]);
  }

  add(message: Message): void {
    this.messages.push(message.role === "user" ? encodeUser(message) : [this.encodeAssistant(message)]);
  }

  body(): Buffer[] {
    return this.messages.closed();
  }

  private encodeAssistant(message: AssistantMessage): ChatCompletionMessageParam {
    // Reasoning returns in the field that it came in.
    const thought = message.content.find((block) => block.type === "thinking");
    const [field, details] = [asText(thought?.vendor?.field), thought?.vendor?.details];
    this.wantsReasoning ||= field === "reasoning_content";
    // An unparsed call goes back with its empty input, since servers parse the arguments to fill their templates.
    const calls = callsOf(message).map(({ id, name, input, vendor }, at) => ({
      id,
      type: "function" as const,
      function: { name, arguments: toJson(input) },
      extra_content: vendor?.extra_content ?? (this.wantsSignedCalls && at === 0 && !details ? UNSIGNED : undefined),
    }));
    return {
      role: "assistant",
      content: textOf(message) || null,
      ...(this.wantsReasoning && { reasoning_content: "" }),
      ...(field && { [field]: thought?.thinking }),
      ...(details !== undefined && { reasoning_details: details }),
      tool_calls: calls.length > 0 ? calls : undefined,
    };
  }
}

function effortFor(target: Target, hasTools: boolean): ChatCompletionCreateParamsStreaming["reasoning_effort"] {
  if (hasTools && chatToolsNeedNoReasoning(target.id)) return "none";
  // From 5.4 on, this API may refuse tools beside an effort, so none is sent unasked.
  const isRisky = hasTools && /gpt-(5\.[4-9]|[6-9])/.test(target.id);
  return isRisky && !target.thinking && !target.effort ? undefined : openAiEffort(target);
}

function encodeUser({ content }: UserMessage): ChatCompletionMessageParam[] {
  const messages: ChatCompletionMessageParam[] = [];
  const said: (TextBlock | ImageBlock)[] = [];
  for (const block of content) {
    if (block.type === "tool_result") {
      messages.push({ role: "tool", tool_call_id: block.tool_use_id, content: block.content });
      said.push(...imagesAfter(block));
    } else said.push(block);
  }
  if (said.length === 0) return messages;
  // Plain text goes as a string, which is all that some servers take.
  const isPlain = said.every((block) => block.type === "text");
  return [
    ...messages,
    { role: "user", content: isPlain ? said.map(({ text }) => text).join("\n\n") : said.map(encodePart) },
  ];
}

function encodePart(block: TextBlock | ImageBlock): ChatCompletionContentPart {
  if (block.type === "text") return { type: "text", text: block.text };
  return { type: "image_url", image_url: { url: dataUrl(block) } };
}
