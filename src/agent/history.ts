import type { AssistantMessage, Message, TextBlock } from "../core/messages.js";

export function isBlank(message: AssistantMessage): boolean {
  return message.content.every((block) => block.type === "thinking" || (block.type === "text" && !block.text.trim()));
}

/**
 * Signed thinking is tied to everything before it, so it cannot outlive a change to that. Chat Completions signs
 * none, and some of its servers refuse a turn that comes back without its reasoning.
 */
export function withoutSignedThinking(message: Message): Message {
  if (message.role === "user" || message.origin?.apiType === "openai-completions") return message;
  if (!message.content.some((block) => block.type === "thinking")) return message;
  return { ...message, content: message.content.filter((block) => block.type !== "thinking") };
}

/** With no origin, a message is replayed as if another model had written it: without any of the vendor's data. */
export function withoutVendorData(message: Message): Message {
  return message.role === "user" ? message : { role: "assistant", content: message.content };
}

const IMAGE_NOTE: TextBlock = { type: "text", text: "[An image was removed here, because the provider refused it.]" };

export function withoutImages(message: Message): Message {
  if (message.role === "assistant") return withoutSignedThinking(message);
  const content = message.content.map((block) => {
    if (block.type === "image") return IMAGE_NOTE;
    if (block.type !== "tool_result" || !block.images?.length) return block;
    return { ...block, content: `${block.content}\n${IMAGE_NOTE.text}`, images: undefined };
  });
  return { role: "user", content };
}
