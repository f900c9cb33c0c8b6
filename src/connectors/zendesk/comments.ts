import { limitField, listing, oneLine, paragraphs } from "../common/listing.js";
import { htmlToMarkdown, textToHtml } from "../common/note-html.js";
import type { Delivered, Http, HttpRequest, ReadAction, WriteAction } from "../frame/connector.js";
import { ConnectorError } from "../frame/fault.js";
import type { ZendeskSettings } from "./account.js";
import { locate, type OnTicket, REF } from "./ticket-ref.js";

const MAX_BYTES = 65_535;
/** Zendesk's own limit for one ticket. */
const MAX_COMMENTS = 5000;

interface Comment {
  readonly id?: number;
  readonly author_id?: number;
  readonly author?: string;
  readonly public?: boolean;
  readonly created_at?: string;
  readonly body?: string;
  readonly html_body?: string;
  readonly attachments?: readonly { readonly file_name?: string; readonly content_url?: string }[];
  readonly metadata?: { readonly custom?: { readonly gatework_write?: string } };
}

interface Page {
  readonly comments?: readonly Comment[];
  readonly users?: readonly { readonly id: number; readonly name?: string }[];
  readonly meta?: { readonly has_more?: boolean; readonly after_cursor?: string | null };
}

export function fetchComments(
  http: Http,
  path: string,
  limit: number,
): Promise<{ items: Comment[]; hasMore: boolean }> {
  const request = (after?: string): HttpRequest => ({
    path: `${path}/comments`,
    query: { include: "users", "page[size]": Math.min(limit, 100), "page[after]": after },
  });
  return http.pages<Page, Comment>(
    request(),
    ({ comments, users, meta }) => {
      if (!comments) throw new ConnectorError("Zendesk's answer holds no comments. Check the base URL.");
      return {
        items: comments.map((each) => ({ ...each, author: users?.find(({ id }) => id === each.author_id)?.name })),
        next: meta?.has_more && meta.after_cursor ? request(meta.after_cursor) : undefined,
      };
    },
    limit,
  );
}

export async function describeComment(comment: Comment): Promise<string> {
  const { author, author_id, created_at = "", html_body, body, attachments = [] } = comment;
  const kind = comment.public ? "Public reply" : "Internal note";
  return paragraphs(
    oneLine(`## ${kind} by ${author ?? `user ${author_id}`} ${created_at}`),
    html_body ? await htmlToMarkdown(html_body) : body,
    attachments.map(({ file_name, content_url }) => oneLine(`- Attached: ${file_name} <${content_url}>`)).join("\n"),
  );
}

export const getComments: ReadAction<ZendeskSettings, OnTicket & { limit: number }> = {
  description: "Fetches a ticket's public replies and internal notes, oldest first.",
  input: { ref: REF, limit: limitField("comments", 200, MAX_COMMENTS) },
  outputs: ["id", "url", "count", "has_more"],
  async read({ ref, limit }, { http, settings }) {
    const { id, path, url } = locate(ref, settings);
    const { items, hasMore } = await fetchComments(http, path, limit);
    return {
      fields: { id, url, count: items.length, has_more: hasMore },
      text: listing(`Comments on ticket ${id}`, "comment", await Promise.all(items.map(describeComment)), hasMore),
    };
  },
};

interface Reply extends OnTicket {
  readonly body: string;
  readonly public: boolean;
}

function added(input: Reply, settings: ZendeskSettings, commentId: number | undefined): Delivered {
  const { id, url } = locate(input.ref, settings);
  return {
    fields: { id, url, comment_id: String(commentId ?? ""), public: input.public },
    text: `Added ${input.public ? "a public reply" : "an internal note"} to ticket ${id}.`,
  };
}

export const addComment: WriteAction<ZendeskSettings, Reply> = {
  description: "Adds an internal note to a ticket, or a reply that the customer sees.",
  input: {
    ref: REF,
    body: { type: "string", required: true, description: "Plain text. Tags and placeholders are shown as written." },
    public: { type: "boolean", default: false, description: "Sends it to the customer." },
  },
  content: "body",
  outputs: ["id", "url", "comment_id", "public"],
  async find(input, { http, settings, key }) {
    const { items } = await fetchComments(http, locate(input.ref, settings).path, MAX_COMMENTS);
    const ours = items.find(({ metadata }) => metadata?.custom?.gatework_write === key);
    return ours && added(input, settings, ours.id);
  },
  async write(input, { http, settings, key }) {
    if (!input.body.trim()) throw new ConnectorError("The Zendesk comment is empty. Check what makes it.");
    // Zendesk fills in `{{placeholders}}`, which can quote internal notes. A zero-width space keeps them text.
    const html = textToHtml(input.body.replace(/\{(?=[{%])/g, "{\u200B"));
    if (Buffer.byteLength(html) > MAX_BYTES)
      throw new ConnectorError(
        "A Zendesk comment holds 64 KB, and this one is longer. Shorten it, or send it in parts.",
      );
    // The marker goes in the update's metadata, where no customer sees it.
    const { audit } = await http.json<{ audit?: { events?: { id?: number; type?: string }[] } }>({
      method: "PUT",
      path: locate(input.ref, settings).path,
      json: { ticket: { comment: { html_body: html, public: input.public }, metadata: { gatework_write: key } } },
    });
    return added(input, settings, audit?.events?.find(({ type }) => type === "Comment")?.id);
  },
};
