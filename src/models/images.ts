import type { ImageBlock, Message, TextBlock, ToolResultBlock } from "../core/messages.js";

export function dataUrl({ source }: ImageBlock): string {
  return `data:${source.media_type};base64,${source.data}`;
}

/** For an API whose results hold only text: a result's images, labelled for the user turn that follows the results. */
export function imagesAfter({ tool_use_id, images }: ToolResultBlock, call = tool_use_id): (TextBlock | ImageBlock)[] {
  return images?.length ? [{ type: "text", text: `From the result of ${call}:` }, ...images] : [];
}

export function hasImages({ content }: Message): boolean {
  return content.some((block) => block.type === "image" || (block.type === "tool_result" && block.images?.length));
}
