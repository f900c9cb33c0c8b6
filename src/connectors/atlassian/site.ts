import type { Connector } from "../frame/connector.js";

export interface Site {
  readonly base_url: string;
  readonly email: string;
  readonly api_token: string;
  readonly site_url?: string;
}

/** How Jira and Confluence are both reached. `prefix` starts the names of the variables. */
export function atlassianSite(prefix: string): Pick<Connector<Site>, "settings" | "baseUrl" | "auth"> {
  return {
    settings: {
      base_url: {
        description: "Such as `https://example.atlassian.net`. For a scoped token, its address at `api.atlassian.com`.",
        env: [`${prefix}_BASE_URL`],
        required: true,
      },
      email: {
        description: "The address of the account that owns the token.",
        env: [`${prefix}_EMAIL`],
        required: true,
      },
      api_token: { description: "An Atlassian API token.", env: [`${prefix}_API_TOKEN`], required: true, secret: true },
      site_url: { description: "Where links for people lead, if not to `base_url`.", env: [`${prefix}_SITE_URL`] },
    },
    baseUrl: ({ base_url }) => rootOf(base_url),
    auth: ({ settings: { email, api_token } }) => ({
      authorization: `Basic ${Buffer.from(`${email}:${api_token}`).toString("base64")}`,
    }),
  };
}

export const siteUrl = ({ site_url, base_url }: Site): string => rootOf(site_url ?? base_url);

/** People copy the address with the start of the API's path on it. */
function rootOf(address: string): string {
  return address.replace(/(\/wiki(\/api\/v2)?|\/rest\/api\/3)?\/*$/, "");
}
