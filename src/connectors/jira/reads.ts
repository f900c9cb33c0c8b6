import type { AdfNode } from "../atlassian/adf.js";
import { adfToMarkdown } from "../atlassian/adf-to-markdown.js";
import { bindQuery, VALUES } from "../atlassian/bind-query.js";
import type { Site } from "../atlassian/site.js";
import { limitField } from "../common/listing.js";
import { commentsText, type Ticket, ticketsText, ticketText } from "../common/ticket-text.js";
import type { Fields, HttpRequest, ReadAction } from "../frame/connector.js";
import { ConnectorError } from "../frame/fault.js";
import { type Context, commentsOn, keyOf, REF, urlOf } from "./issue.js";

type Named = { readonly name?: string } | null;

interface Issue {
  readonly key: string;
  readonly fields?: {
    readonly summary?: string;
    readonly description?: AdfNode | null;
    readonly environment?: AdfNode | null;
    readonly status?: Named;
    readonly issuetype?: Named;
    readonly priority?: Named;
    readonly assignee?: { readonly displayName?: string } | null;
    readonly labels?: readonly string[];
  };
}

function ticketOf({ key, fields }: Issue, context: Context): Ticket {
  if (!key) throw new ConnectorError("Jira's answer holds no issue. Check JIRA_BASE_URL.");
  return { key, url: urlOf(key, context), summary: fields?.summary ?? "", status: fields?.status?.name ?? "" };
}

export const getIssue: ReadAction<Site, { ref: string | number }> = {
  description: "Fetches an issue, with its description as Markdown.",
  input: { ref: REF },
  outputs: ["ref", "type", "key", "url", "summary", "status", "issue_type", "priority", "assignee", "labels"],
  async read({ ref }, context) {
    const issue = await context.http.json<Issue>({
      path: context.path`/rest/api/3/issue/${keyOf(ref)}`,
      query: { fields: "summary,description,environment,status,issuetype,priority,assignee,labels" },
    });
    const ticket = ticketOf(issue, context);
    const { description, environment, labels = [], ...rest } = issue.fields ?? {};
    const issue_type = rest.issuetype?.name ?? "";
    const priority = rest.priority?.name ?? "";
    const assignee = rest.assignee?.displayName ?? "";
    const setting = adfToMarkdown(environment);
    return {
      fields: { ref, type: "issue", ...ticket, issue_type, priority, assignee, labels },
      text: ticketText(
        ticket,
        { Type: issue_type, Priority: priority, Assignee: assignee, Labels: labels.join(", ") },
        `${adfToMarkdown(description)}${setting && `\n\n## Environment\n\n${setting}`}`.trim(),
      ),
    };
  },
};

export const getComments: ReadAction<Site, { ref: string | number; limit: number }> = {
  description: "Fetches an issue's latest comments as Markdown, in the order they were written.",
  input: { ref: REF, limit: limitField("comments", 100, 10_000) },
  outputs: ["ref", "type", "key", "url", "count", "has_more"],
  async read({ ref, limit }, context) {
    const key = keyOf(ref);
    const { items, hasMore } = await commentsOn(key, { orderBy: "-created" }, limit, context);
    const comments = items.toReversed().map(({ author, created, body }) => ({
      author: author?.displayName ?? "Someone",
      created,
      body: adfToMarkdown(body),
    }));
    return {
      fields: { ref, type: "comments", key, url: urlOf(key, context), count: items.length, has_more: hasMore },
      text: commentsText(key, comments, hasMore),
    };
  },
};

export function searchIssues<Found>(
  jql: string,
  fields: readonly string[],
  limit: number,
  { http }: Context,
): Promise<{ items: Found[]; hasMore: boolean }> {
  const page = (nextPageToken?: string): HttpRequest => ({
    path: "/rest/api/3/search/jql",
    json: { jql, fields, maxResults: Math.min(limit, 100), nextPageToken },
    isRepeatable: true,
  });
  return http.pages<{ issues?: Found[]; isLast?: boolean; nextPageToken?: string }, Found>(
    page(),
    ({ issues = [], isLast, nextPageToken }) => ({
      items: issues,
      next: !isLast && nextPageToken ? page(nextPageToken) : undefined,
    }),
    limit,
  );
}

export const search: ReadAction<Site, { ref: string; values?: Fields; limit: number }> = {
  description: "Lists the issues that match a JQL query, each with `key`, `url`, `summary` and `status`.",
  input: {
    ref: { type: "string", required: true, description: "JQL, such as `project = {project} AND text ~ {words}`." },
    values: VALUES,
    limit: limitField("issues", 50, 10_000),
  },
  outputs: ["ref", "type", "issues", "count", "has_more"],
  async read({ ref, values, limit }, context) {
    const { items: found, hasMore } = await searchIssues<Issue>(
      bindQuery(ref, values),
      ["summary", "status"],
      limit,
      context,
    );
    const items = found.map((issue) => ticketOf(issue, context));
    return {
      fields: { ref, type: "search", issues: items, count: items.length, has_more: hasMore },
      text: ticketsText(items, hasMore),
    };
  },
};
