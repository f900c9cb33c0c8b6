import { ConfigurationError } from "../../core/errors.js";
import type { Setting } from "../frame/connector.js";
import { isHttpUrl } from "../frame/http-url.js";

export interface GitSettings {
  readonly github_token?: string;
  readonly github_url?: string;
  readonly github_api_url?: string;
  readonly bitbucket_token?: string;
  readonly bitbucket_email?: string;
  readonly bitbucket_url?: string;
  readonly bitbucket_api_url?: string;
  readonly remote: string;
  readonly repository?: string;
}

export const GITHUB_SETTINGS: Readonly<Record<string, Setting>> = {
  github_token: {
    description: "A token that may write contents and pull requests, and read or write issues.",
    env: ["GITHUB_TOKEN", "GH_TOKEN"],
    secret: true,
  },
  github_url: {
    description: "Where GitHub's pages and repositories are. Default: the API's site, or `https://github.com`.",
    env: ["GITHUB_SERVER_URL"],
  },
  github_api_url: {
    description: "GitHub's API. Default: `https://api.github.com`, or the API of `github_url`.",
    env: ["GITHUB_API_URL"],
  },
};

export const BITBUCKET_SETTINGS: Readonly<Record<string, Setting>> = {
  bitbucket_token: {
    description: "An API token, with `bitbucket_email`, or else a repository or workspace access token.",
    env: ["BITBUCKET_API_TOKEN", "BITBUCKET_TOKEN"],
    secret: true,
  },
  bitbucket_email: { description: "The Atlassian account that owns the API token.", env: ["BITBUCKET_EMAIL"] },
  bitbucket_url: {
    description: "Where Bitbucket's pages and repositories are. Default: the API's site, or `https://bitbucket.org`.",
    env: ["BITBUCKET_URL"],
  },
  bitbucket_api_url: {
    description: "Bitbucket's API. Default: `https://api.bitbucket.org/2.0`, or the API of `bitbucket_url`.",
    env: ["BITBUCKET_API_URL"],
  },
};

/** A host's two addresses, and its token. */
export interface Site {
  readonly kind: "github" | "bitbucket";
  readonly web: URL;
  readonly api: string;
  readonly token: string | undefined;
}

/** Each address follows from the other, so that a private server's token never goes to the public one. */
export function siteOf(kind: Site["kind"], settings: GitSettings): Site {
  const [givenWeb, givenApi] = ([`${kind}_url`, `${kind}_api_url`] as const).map((key) => {
    const value = settings[key];
    if (value === undefined) return undefined;
    if (isHttpUrl(value)) return new URL(value);
    const variable = { ...GITHUB_SETTINGS, ...BITBUCKET_SETTINGS }[key]?.env?.[0];
    throw new ConfigurationError(`${variable} (agents.git.${key}) must be a URL that starts with https://.`);
  });
  const publicSite = kind === "github" ? "https://github.com" : "https://bitbucket.org";
  const web = givenWeb ?? new URL(givenApi?.origin.replace("://api.", "://") ?? publicSite);
  const origin = /^(github\.com|bitbucket\.org|.+\.ghe\.com)$/.test(web.host)
    ? web.origin.replace("://", "://api.")
    : web.origin;
  const path = kind === "bitbucket" ? "/2.0" : origin === web.origin ? "/api/v3" : "";
  return { kind, web, api: givenApi?.href ?? origin + path, token: settings[`${kind}_token`] };
}

export function requireToken({ kind, token }: Site): void {
  if (token) return;
  const [title, variable] = kind === "github" ? ["GitHub", "GITHUB_TOKEN"] : ["Bitbucket", "BITBUCKET_API_TOKEN"];
  throw new ConfigurationError(`${title} is not set up. Set ${variable} or agents.git.${kind}_token in settings.json.`);
}
