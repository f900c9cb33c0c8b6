import { ConnectorError } from "../../../connectors/frame/fault.js";
import git from "../../../connectors/git/git.js";
import { GitHub, labelsOf, type RawIssue } from "../../../connectors/git/github.js";
import { ownRepo, type Repo } from "../../../connectors/git/locate.js";
import { type GitSettings, siteOf } from "../../../connectors/git/settings.js";
import { addComment } from "../../../connectors/git/threads.js";
import { ConfigurationError, messageOf } from "../../../core/errors.js";
import { isAmong } from "../../../definitions/contract/policy.js";
import { LabelStates } from "./label-states.js";
import { priorityOf } from "./priority.js";
import { Provider } from "./provider.js";
import { isoTime, Remote, unlessGone, whole } from "./remote.js";
import { foldedSet, USUAL_STATES } from "./states.js";
import type { Ticket, Tracker, TrackerSettings } from "./tracker.js";

const INSIDERS = ["OWNER", "MEMBER", "COLLABORATOR"];
const PRIORITY_LABEL = /^(?:(?:priority|prio)\W+(.+)|(.+?)\W+priority|(p\d|urgent|critical))$/;

export async function openGitHub(settings: TrackerSettings): Promise<Tracker> {
  const provider = new Provider("github", settings.provider, ["repo", "authors", "assignee", "token", "api_url"]);
  const remote = new Remote("git", git, settings, {
    github_token: ["token", provider.text("token")],
    github_api_url: ["api_url", provider.text("api_url")],
  });
  const repo = await repoOf(provider.text("repo"), remote.settings, settings);
  if (!repo.site.token)
    throw new ConfigurationError("GitHub is not set up. Set GITHUB_TOKEN, or tracker.provider.token.");
  const { activeStates = USUAL_STATES.activeStates, terminalStates = USUAL_STATES.terminalStates } = settings;
  const states = new LabelStates({ activeStates, terminalStates });
  const [authors, assignee] = [provider.list("authors"), provider.text("assignee")];
  if (assignee && isAmong(assignee, ["me", "@me"]))
    throw new ConfigurationError("For GitHub, tracker.provider.assignee must be a login.");
  const open = (signal: AbortSignal): GitHub => new GitHub(repo, remote.context(signal));

  /** A label is no endorsement: an issue form adds labels, and an author can rewrite an issue that has one. */
  function isOurs(issue: RawIssue): boolean {
    const assignees = (issue.assignees ?? []).map(({ login }) => login);
    if (issue.pull_request || (assignee && !isAmong(assignee, assignees))) return false;
    const author = issue.user?.login ?? "ghost";
    if (INSIDERS.includes(issue.author_association ?? "") || authors.includes("*") || isAmong(author, authors))
      return true;
    if (isAmong(states.of(issue), activeStates))
      remote.warnings.add(
        `GH-${issue.number} is passed over: ${author} is not an owner, member or collaborator. To trust them, add them to tracker.provider.authors.`,
      );
    return false;
  }

  async function blockersOf(issue: RawIssue, github: GitHub): Promise<Ticket["blocked_by"]> {
    const summary = issue.issue_dependencies_summary;
    if (issue.state === "closed" || !summary?.total_blocked_by) return [];
    const blockers = await github.blockers(issue.number);
    const known = blockers.map((blocker) => {
      const isHere = blocker.repository_url === issue.repository_url;
      const elsewhere = `${blocker.repository_url.split("/").slice(-2).join("/")}#${blocker.number}`;
      const id = isHere ? String(blocker.number) : elsewhere;
      return { id, identifier: isHere ? `GH-${id}` : id, state: states.of(blocker) };
    });
    // One in a repository that the token cannot see may be counted and not listed.
    const isSomeHidden = blockers.filter(({ state }) => state === "open").length < summary.blocked_by;
    return isSomeHidden ? [...known, { id: null, identifier: null, state: null }] : known;
  }

  async function ticketsOf(issues: readonly RawIssue[], github: GitHub): Promise<Ticket[]> {
    const tickets: Ticket[] = [];
    for (const issue of issues.filter(isOurs))
      tickets.push(ticketOf(issue, states.of(issue), await blockersOf(issue, github)));
    return tickets;
  }

  return {
    ...remote.shared,
    defaults: USUAL_STATES,
    async inStates(wanted, signal) {
      if (wanted.length === 0) return [];
      const github = open(signal);
      const issues = whole("GitHub", await github.rawIssues(states.toList(wanted), Infinity));
      const found = issues.filter((issue) => isAmong(states.of(issue), wanted));
      return ticketsOf(found, github);
    },
    async byIds(ids, signal) {
      const github = open(signal);
      const issues: RawIssue[] = [];
      for (const number of ids.map(Number).filter(Number.isSafeInteger)) {
        const issue = await unlessGone(github.rawIssue(number), () => github.rawIssues("open", 1));
        // One that was transferred redirects to its new place, where it has another number.
        if (issue?.number === number) issues.push(issue);
      }
      return ticketsOf(issues, github);
    },
    async move({ id, identifier }, state, signal) {
      const github = open(signal);
      const issue = await github.rawIssue(Number(id));
      if (isAmong(states.of(issue), [state])) return;
      const change = states.change(issue, state);
      const now = await github.updateIssue(Number(id), change);
      // GitHub drops, without a word, the labels of someone who may not set them.
      if (now.state !== change.state || !isAmong(states.of(now), [states.of(change)]))
        throw new ConnectorError(`GitHub did not move ${identifier} to "${state}". The token needs to write issues.`);
    },
    comment: (ticket, body, key, signal) =>
      remote.write(addComment, { ref: `${repo.owner}/${repo.name}#${ticket.id}`, body }, { ticket, key, signal }),
  };
}

async function repoOf(given: string | undefined, settings: GitSettings, { dir, env }: TrackerSettings): Promise<Repo> {
  const advice = "Set tracker.provider.repo to a GitHub repository, as owner/name.";
  if (given === undefined) {
    const repo = await ownRepo({ settings, cwd: dir, env }).catch((cause: unknown) => {
      throw new ConfigurationError(`${advice} ${messageOf(cause)}`, { cause });
    });
    if (repo.site.kind === "github") return repo;
  }
  const [, owner, name] = /^(\w[\w.-]*)\/(?!\.\.?$)([\w.-]+)$/.exec(given ?? "") ?? [];
  if (!owner || !name) throw new ConfigurationError(advice);
  return { site: siteOf("github", settings), owner, name };
}

function ticketOf(issue: RawIssue, state: string, blocked_by: Ticket["blocked_by"]): Ticket {
  const labels = foldedSet(labelsOf(issue));
  const ranks = labels.flatMap((label) => priorityOf(PRIORITY_LABEL.exec(label)?.slice(1).join("") ?? "") ?? []);
  return {
    id: String(issue.number),
    identifier: `GH-${issue.number}`,
    title: issue.title,
    description: issue.body || null,
    priority: ranks.length > 0 ? Math.min(...ranks) : null,
    state,
    branch_name: null,
    url: issue.html_url,
    labels,
    blocked_by,
    created_at: isoTime(issue.created_at),
    updated_at: isoTime(issue.updated_at),
    assignee_id: issue.assignees?.[0]?.login ?? null,
  };
}
