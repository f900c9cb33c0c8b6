import { bindQuery, VALUES } from "../atlassian/bind-query.js";
import { type Site, siteUrl } from "../atlassian/site.js";
import { limitField } from "../common/listing.js";
import type { Fields, HttpRequest, ReadAction } from "../frame/connector.js";
import { fetchPage, fieldsOf, PAGE_OUTPUTS, REF } from "./page.js";

interface Hit {
  readonly content?: { readonly id?: string; readonly title?: string };
  readonly title: string;
  readonly url: string;
  readonly excerpt?: string;
}

export const getPage: ReadAction<Site, { ref: string | number }> = {
  description: "Fetches a page as Markdown.",
  input: { ref: REF },
  outputs: PAGE_OUTPUTS,
  async read({ ref }, context) {
    const page = await fetchPage(ref, context, { "body-format": "storage" });
    const { storageToMarkdown } = await import("./storage-to-markdown.js");
    const body = storageToMarkdown(page.body?.storage?.value ?? "");
    return { fields: fieldsOf(ref, page, context), text: `# ${page.title}\n\n${body || "The page is empty."}` };
  },
};

export const search: ReadAction<Site, { ref: string; values?: Fields; limit: number }> = {
  description: "Lists what matches a CQL query, each with `id`, `title`, `url` and `excerpt`.",
  input: {
    ref: { type: "string", required: true, description: "CQL, such as `space = {space} AND text ~ {words}`." },
    values: VALUES,
    limit: limitField("results", 25, 10_000),
  },
  outputs: ["ref", "type", "results", "count", "has_more"],
  async read({ ref, values, limit }, { http, settings }) {
    const first: HttpRequest = {
      path: "/wiki/rest/api/search",
      query: { cql: bindQuery(ref, values), limit: Math.min(limit, 50), excerpt: "indexed_unescaped" },
    };
    // The link's own path lacks `/wiki`, and a gateway's prefix.
    const following = (link: string): HttpRequest => ({
      ...first,
      query: { ...first.query, ...Object.fromEntries(new URLSearchParams(link.slice(link.indexOf("?") + 1))) },
    });
    const { items, hasMore } = await http.pages<{ results?: Hit[]; _links?: { next?: string } }, Hit>(
      first,
      ({ results = [], _links }) => ({ items: results, next: _links?.next ? following(_links.next) : undefined }),
      limit,
    );
    const results = items.map(({ content, title, url, excerpt = "" }) => ({
      id: content?.id ?? "",
      title: content?.title ?? title,
      url: `${siteUrl(settings)}/wiki${url}`,
      excerpt: excerpt.replace(/\s+/g, " ").trim(),
    }));
    const lines = results.map(({ title, url, excerpt }) => `- [${title}](${url})${excerpt && `: ${excerpt}`}`);
    return {
      fields: { ref, type: "search", results, count: results.length, has_more: hasMore },
      text: `${lines.join("\n") || "Nothing matches."}${hasMore ? '\n\nMore match. Raise "limit" to get them.' : ""}`,
    };
  },
};
