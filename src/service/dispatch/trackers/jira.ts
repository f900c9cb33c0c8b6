import type { AdfNode } from "../../../connectors/atlassian/adf.js";
import { adfToMarkdown } from "../../../connectors/atlassian/adf-to-markdown.js";
import { bindQuery } from "../../../connectors/atlassian/bind-query.js";
import { type Context, urlOf } from "../../../connectors/jira/issue.js";
import jira from "../../../connectors/jira/jira.js";
import { searchIssues } from "../../../connectors/jira/reads.js";
import { addComment, transition } from "../../../connectors/jira/writes.js";
import { ConfigurationError } from "../../../core/errors.js";
import { suggest } from "../../../core/suggest.js";
import { foldName, isAmong } from "../../../definitions/contract/policy.js";
import { priorityOf } from "./priority.js";
import { Provider } from "./provider.js";
import { isoTime, Remote, unlessGone, whole } from "./remote.js";
import { foldedSet, USUAL_STATES } from "./states.js";
import type { Ticket, Tracker, TrackerSettings } from "./tracker.js";

interface Issue {
  readonly id: string;
  readonly key: string;
  readonly fields?: {
    readonly summary?: string;
    readonly description?: AdfNode | null;
    readonly status?: { readonly name?: string };
    readonly priority?: { readonly name?: string } | null;
    readonly labels?: readonly string[];
    readonly assignee?: { readonly accountId?: string } | null;
    readonly created?: string;
    readonly updated?: string;
    readonly issuelinks?: readonly Link[];
  };
}

interface Link {
  readonly type?: { readonly name?: string; readonly inward?: string };
  readonly inwardIssue?: Issue;
}

interface Status {
  readonly name: string;
}

const FIELDS = "summary,description,status,priority,labels,assignee,created,updated,issuelinks";

export function openJira(settings: TrackerSettings): Tracker {
  const keys = ["project_key", "assignee", "base_url", "email", "api_token"] as const;
  const provider = new Provider("jira", settings.provider, keys);
  const remote = new Remote("jira", jira, settings, {
    base_url: ["base_url", provider.text("base_url")],
    email: ["email", provider.text("email")],
    api_token: ["api_token", provider.text("api_token")],
  });
  const project = provider.text("project_key")?.toUpperCase() ?? "";
  if (!/^[A-Z]\w*$/.test(project))
    throw new ConfigurationError("Set tracker.provider.project_key to a Jira project's key, such as PROJ.");
  let assignee = provider.text("assignee");

  /** A search would not say that the token is bad or the project unknown: it would find nothing. This does. */
  async function statusesOf({ http, path }: Context): Promise<Status[]> {
    const types = await http.json<{ statuses: Status[] }[]>({ path: path`/rest/api/3/project/${project}/statuses` });
    return types.flatMap(({ statuses }) => statuses);
  }

  async function accountOf({ http }: Context): Promise<string | undefined> {
    if (assignee?.toLowerCase() === "me")
      assignee = (await http.json<{ accountId: string }>({ path: "/rest/api/3/myself" })).accountId;
    return assignee;
  }

  return {
    ...remote.shared,
    defaults: { activeStates: ["To Do", "In Progress"], terminalStates: [...USUAL_STATES.terminalStates, "Resolved"] },
    async inStates(states, signal) {
      const context = remote.context(signal);
      const statuses = await statusesOf(context);
      const names = [...new Set(statuses.map(({ name }) => name))];
      for (const state of settings.activeStates ?? [])
        if (!isAmong(state, names))
          remote.warnings.add(`The Jira project ${project} has no status "${state}". ${suggest(state, names)}`);
      // JQL refuses a status that does not exist.
      const wanted = names.filter((name) => isAmong(name, states));
      if (wanted.length === 0) return [];
      const account = await accountOf(context);
      const jql = bindQuery(
        `project = {project} AND status in {wanted}${account ? " AND assignee = {account}" : ""} ORDER BY created ASC`,
        { project, wanted, ...(account && { account }) },
      );
      const issues = whole("Jira", await searchIssues<Issue>(jql, FIELDS.split(","), Infinity, context));
      // The index that a search uses lags behind the issues.
      return issues.map((issue) => ticketOf(issue, context)).filter(({ state }) => isAmong(state, states));
    },
    async byIds(ids, signal) {
      const context = remote.context(signal);
      const tickets: Ticket[] = [];
      for (const id of ids) {
        const request = { path: context.path`/rest/api/3/issue/${id}`, query: { fields: FIELDS } };
        const issue = await unlessGone(context.http.json<Issue>(request), () => statusesOf(context));
        const account = await accountOf(context);
        if (issue?.key.startsWith(`${project}-`) && (!account || issue.fields?.assignee?.accountId === account))
          tickets.push(ticketOf(issue, context));
      }
      return tickets;
    },
    move: (ticket, state, signal) =>
      remote.write(transition, { ref: ticket.id, transition_to: state }, { ticket, signal }),
    comment: (ticket, body, key, signal) => remote.write(addComment, { ref: ticket.id, body }, { ticket, key, signal }),
  };
}

const isBlocking = ({ type }: Link): boolean =>
  foldName(type?.name ?? "") === "blocks" || foldName(type?.inward ?? "") === "is blocked by";

function ticketOf({ id, key, fields = {} }: Issue, context: Context): Ticket {
  const blockers = (fields.issuelinks ?? []).filter(isBlocking).flatMap(({ inwardIssue }) => inwardIssue ?? []);
  return {
    id,
    identifier: key,
    title: fields.summary ?? "",
    description: adfToMarkdown(fields.description) || null,
    priority: priorityOf(fields.priority?.name ?? ""),
    state: fields.status?.name ?? "",
    branch_name: null,
    url: urlOf(key, context),
    labels: foldedSet(fields.labels ?? []),
    blocked_by: blockers.map(({ id, key, fields }) => ({ id, identifier: key, state: fields?.status?.name ?? null })),
    created_at: isoTime(fields.created),
    updated_at: isoTime(fields.updated),
    assignee_id: fields.assignee?.accountId ?? null,
  };
}
