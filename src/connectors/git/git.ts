import { fenceFor } from "../../core/fence.js";
import { noticeInput } from "../common/notice-input.js";
import type { Connector } from "../frame/connector.js";
import { ownRepo, remoteUrl, threadAt } from "./locate.js";
import { createPullRequest, pushBranch } from "./pull-requests.js";
import { BITBUCKET_SETTINGS, GITHUB_SETTINGS, type GitSettings, requireToken, siteOf } from "./settings.js";
import { addComment, createIssue, getIssue, getPullRequest } from "./threads.js";

/** A code block, in which the hosts make no mention or link of a run's output. */
function fenced(text: string): string {
  const fence = fenceFor(text);
  return `${fence}\n${text}\n${fence}`;
}

const git: Connector<GitSettings> = {
  title: "Git",
  description:
    "Pushes to a git remote, and works with pull requests and comments on GitHub and Bitbucket Cloud, and with GitHub issues. The remote's address says which host it is.",
  testedAgainst:
    "A real git remote over HTTP, and local servers that check requests and replies against GitHub's and Bitbucket's OpenAPI files, which leave out GitHub's list of comments.",
  settings: {
    ...GITHUB_SETTINGS,
    ...BITBUCKET_SETTINGS,
    remote: { description: "The remote to push to.", env: ["GATEWORK_GIT_PUSH_REMOTE"], default: "origin" },
    repository: {
      description: "The repository's web address, if the remote is a mirror or an SSH alias.",
      env: ["GATEWORK_GIT_REPOSITORY"],
    },
  },
  actions: {
    get_issue: getIssue,
    get_pr: getPullRequest,
    push: pushBranch,
    create_pr: createPullRequest,
    add_comment: addComment,
    create_issue: createIssue,
  },
  defaults: { source: "get_issue", target: "create_pr" },
  async preflight(action, { ref }, here) {
    if (action === "push" || action === "create_pr") await remoteUrl(here);
    if (action === "create_pr" || action === "create_issue") return requireToken((await ownRepo(here)).site);
    const thread = action !== "push" && ref !== undefined ? await threadAt(String(ref), here) : undefined;
    if (action === "add_comment" && (thread || !here.settings.bitbucket_token))
      requireToken(thread?.repo.site ?? siteOf("github", here.settings));
  },
  notify(given, notice) {
    const { ref, message } = noticeInput("git", given, ["ref", "message"]);
    const body = message ?? fenced(notice.message);
    return [{ action: "add_comment", input: { ...(ref !== undefined && { ref }), body } }];
  },
};

export default git;
