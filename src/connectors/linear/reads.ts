import { limitField } from "../common/listing.js";
import { commentsText, type Ticket, ticketsText, ticketText } from "../common/ticket-text.js";
import type { Fields, ReadAction } from "../frame/connector.js";
import { ConnectorError } from "../frame/fault.js";
import { ask, askPages, type Connection, keyOf, REF, type Settings } from "./graphql.js";

type Named = { readonly name: string };

interface Brief {
  readonly identifier: string;
  readonly url: string;
  readonly title: string;
  readonly state: Named;
}

interface Issue extends Brief {
  readonly description: string | null;
  readonly priorityLabel: string;
  readonly branchName: string;
  readonly assignee: Named | null;
  readonly labels: { readonly nodes: readonly Named[] };
}

interface Comment {
  readonly body: string;
  readonly createdAt: string;
  readonly user: Named | null;
}

const BRIEF = "identifier url title state { name }";
const PAGE = "pageInfo { hasNextPage endCursor }";

const ISSUE = `query ($id: String!) {
  issue(id: $id) { ${BRIEF} description priorityLabel branchName assignee { name } labels { nodes { name } } }
}`;
const COMMENTS = `query ($id: String!, $first: Int, $after: String) {
  issue(id: $id) {
    identifier url comments(first: $first, after: $after, orderBy: createdAt) { nodes { body createdAt user { name } } ${PAGE} }
  }
}`;
const ISSUES = `query ($filter: IssueFilter, $first: Int, $after: String) {
  issues(filter: $filter, first: $first, after: $after, orderBy: updatedAt) { nodes { ${BRIEF} } ${PAGE} }
}`;

function ticketOf({ identifier, url, title, state }: Brief): Ticket {
  return { key: identifier, url, summary: title, status: state.name };
}

export const getIssue: ReadAction<Settings, { ref: string }> = {
  description: "Fetches an issue, with its description as Markdown.",
  input: { ref: REF },
  outputs: ["ref", "type", "key", "url", "summary", "status", "priority", "assignee", "labels", "branch"],
  async read({ ref }, context) {
    const { issue } = await ask<{ issue: Issue }>(context, ISSUE, { id: keyOf(ref) });
    const ticket = ticketOf(issue);
    const { priorityLabel: priority, branchName: branch, description } = issue;
    const assignee = issue.assignee?.name ?? "";
    const labels = issue.labels.nodes.map(({ name }) => name);
    return {
      fields: { ref, type: "issue", ...ticket, priority, assignee, labels, branch },
      text: ticketText(
        ticket,
        { Priority: priority, Assignee: assignee, Labels: labels.join(", ") },
        description ?? "",
      ),
    };
  },
};

export const getComments: ReadAction<Settings, { ref: string; limit: number }> = {
  description: "Fetches an issue's comments as Markdown, in the order they were written.",
  input: { ref: REF, limit: limitField("comments", 100, 10_000) },
  outputs: ["ref", "type", "key", "url", "count", "has_more"],
  async read({ ref, limit }, context) {
    let [key, url] = ["", ""];
    const { items, hasMore } = await askPages(
      context,
      { query: COMMENTS, variables: { id: keyOf(ref) }, limit },
      ({ issue }: { issue: Pick<Brief, "identifier" | "url"> & { comments: Connection<Comment> } }) => {
        [key, url] = [issue.identifier, issue.url];
        return issue.comments;
      },
    );
    const comments = items
      .map(({ user, createdAt, body }) => ({ author: user?.name ?? "An integration", created: createdAt, body }))
      .sort((one, other) => Date.parse(one.created) - Date.parse(other.created));
    return {
      fields: { ref, type: "comments", key, url, count: items.length, has_more: hasMore },
      text: commentsText(key, comments, hasMore),
    };
  },
};

export const search: ReadAction<Settings, { ref?: string; filter?: Fields; limit: number }> = {
  description: "Lists the issues that match, each with `key`, `url`, `summary` and `status`.",
  input: {
    ref: { type: "string", description: "Text that the title or the description contains." },
    filter: {
      type: "object",
      description: "An `IssueFilter` of Linear's API, such as `{ team: { key: { eq: ENG } } }`.",
    },
    limit: limitField("issues", 50, 10_000),
  },
  outputs: ["ref", "type", "issues", "count", "has_more"],
  async read({ ref = "", filter, limit }, context) {
    const contains = { containsIgnoreCase: ref.trim() };
    const and = [ref.trim() && { or: [{ title: contains }, { description: contains }] }, filter].filter(Boolean);
    if (and.length === 0) throw new ConnectorError('A search of Linear needs "ref", "filter" or both.');
    const { items, hasMore } = await askPages(
      context,
      { query: ISSUES, variables: { filter: { and } }, limit },
      (data: { issues: Connection<Brief> }) => data.issues,
    );
    const issues = items.map(ticketOf);
    return {
      fields: { ref, type: "search", issues, count: issues.length, has_more: hasMore },
      text: ticketsText(issues, hasMore),
    };
  },
};
