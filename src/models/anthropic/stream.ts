import type { Arrival } from "../../core/http.js";
import { NO_USAGE, type Usage } from "../../core/spend.js";
import { isRecord } from "../../core/values.js";
import type { Delta } from "../model.js";
import { endingOf, endReply, mayBeCut } from "../stop-reasons.js";
import { asCount, asRecord, asText, finishCall } from "../vendor-values.js";
import type { ReplyReader, WireReply } from "../wire.js";

interface Draft {
  /** The block as `content_block_start` announced it. */
  readonly start: Readonly<Record<string, unknown>>;
  /** Its text, thinking or arguments so far. */
  readonly pieces: string[];
  signature: string;
}

/** A piece of text with nothing to unescape, as the vendor writes it. */
const PLAIN_TEXT =
  /^\{"type":"content_block_delta","index":\d,"delta":\{"type":"text_delta","text":"[ !#-[\]-\uffff]+"\} *\} *$/;
const INDEX_AT = '{"type":"content_block_delta","index":'.length;
const TEXT_AT = INDEX_AT + '0,"delta":{"type":"text_delta","text":"'.length;

export class MessagesReader implements ReplyReader {
  private readonly onDelta: ((delta: Delta) => void) | undefined;
  private readonly drafts: Draft[] = [];
  private readonly byIndex = new Map<unknown, Draft>();
  private usage: Usage | undefined;
  private stop = "";
  private explanation = "";
  private hasEnded = false;

  constructor(onDelta: ((delta: Delta) => void) | undefined) {
    this.onDelta = onDelta;
  }

  read(data: unknown): Arrival {
    const event = asRecord(data);
    switch (event.type) {
      case "content_block_delta":
        return this.extend(this.byIndex.get(event.index) ?? this.unannounced(event), asRecord(event.delta));
      case "content_block_start":
        this.begin(event.index, asRecord(event.content_block));
        return "progress";
      case "message_start":
        // A gateway that retries in mid-stream splices two replies. Stopping here leaves this one unfinished.
        if (this.drafts.length > 0) return "done";
        this.count(asRecord(event.message).usage);
        return "progress";
      case "message_delta": {
        const delta = asRecord(event.delta);
        this.stop = asText(delta.stop_reason) || this.stop;
        this.explanation = asText(asRecord(delta.stop_details).explanation) || this.explanation;
        this.count(event.usage);
        return "progress";
      }
      case "message_stop":
        this.hasEnded = true;
        return "done";
      default:
        return "noise";
    }
  }

  readPlain(data: string): Arrival | undefined {
    const draft = PLAIN_TEXT.test(data) ? this.byIndex.get(Number(data[INDEX_AT])) : undefined;
    return draft && this.addPiece(draft, data.slice(TEXT_AT, data.indexOf('"', TEXT_AT)));
  }

  finish(): WireReply | undefined {
    if (!this.hasEnded) return undefined;
    const ending = endingOf(this.stop);
    return endReply(ending, {
      content: this.drafts.flatMap((draft) => finishBlock(draft, mayBeCut(ending) && draft === this.drafts.at(-1))),
      stopDetail: this.explanation ? `${this.stop}: ${this.explanation}` : this.stop,
      usage: this.usage,
    });
  }

  private begin(index: unknown, start: Draft["start"]): void {
    const draft: Draft = { start, pieces: [], signature: asText(start.signature) };
    this.drafts.push(draft);
    this.byIndex.set(index, draft);
    this.extend(draft, { text: start.text, thinking: start.thinking });
  }

  /** Some gateways stream text with no opening event. */
  private unannounced({ index, delta }: Draft["start"]): Draft | undefined {
    if (asRecord(delta).type === "text_delta") this.begin(index, { type: "text" });
    return this.byIndex.get(index);
  }

  private extend(draft: Draft | undefined, delta: Draft["start"]): Arrival {
    if (!draft) return "noise";
    draft.signature += asText(delta.signature);
    const text = asText(delta.text ?? delta.partial_json ?? delta.thinking);
    if (text === "") return delta.signature ? "progress" : "noise";
    return this.addPiece(draft, text);
  }

  private addPiece(draft: Draft, text: string): Arrival {
    draft.pieces.push(text);
    const { type, name } = draft.start;
    if (type === "text" || type === "thinking") this.onDelta?.({ type, text });
    else if (type === "tool_use") this.onDelta?.({ type, name: asText(name), input: text });
    return "progress";
  }

  /** The counts are running totals, so a later one replaces an earlier one. */
  private count(usage: unknown): void {
    if (!isRecord(usage)) return;
    const latest = (bucket: keyof Usage): number => asCount(usage[bucket]) ?? (this.usage ?? NO_USAGE)[bucket];
    this.usage = {
      input_tokens: latest("input_tokens"),
      output_tokens: latest("output_tokens"),
      cache_read_input_tokens: latest("cache_read_input_tokens"),
      cache_creation_input_tokens: latest("cache_creation_input_tokens"),
    };
  }
}

function finishBlock({ start, pieces, signature }: Draft, isCut: boolean): WireReply["content"] {
  const text = pieces.join("");
  switch (start.type) {
    case "text":
      return text ? [{ type: "text", text }] : [];
    case "thinking":
      return [{ type: "thinking", thinking: text, vendor: { signature } }];
    case "redacted_thinking":
      return [{ type: "thinking", thinking: "", vendor: { redacted: asText(start.data) } }];
    case "tool_use": {
      // Some gateways put the whole input in the opening event.
      const json = text || (Object.keys(asRecord(start.input)).length > 0 ? JSON.stringify(start.input) : "");
      return [finishCall({ id: asText(start.id), name: asText(start.name), json }, isCut)];
    }
    default:
      return [];
  }
}
