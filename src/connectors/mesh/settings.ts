import type { Setting } from "../frame/connector.js";
import { isHttpUrl } from "../frame/http-url.js";

export interface Settings {
  readonly url: string;
  readonly client_id?: string;
  readonly client_secret?: string;
  readonly token_url?: string;
  readonly scope?: string;
  readonly rpc_url?: string;
  readonly agent_type: string;
}

export const settings: Readonly<Record<keyof Settings, Setting>> = {
  url: {
    description: "The agent's base URL, under which its card is at `/.well-known/agent-card.json`.",
    env: ["SVANTIC_URL"],
    required: true,
  },
  client_id: { description: "For an agent that wants client credentials.", env: ["SVANTIC_CLIENT_ID"] },
  client_secret: { description: "The client's secret.", env: ["SVANTIC_CLIENT_SECRET"], secret: true },
  token_url: {
    description:
      "An OAuth 2 token endpoint. Default: the card's, if it is on the origin of `url`; with none there, Svantic's `/auth/get_token`.",
    env: ["SVANTIC_TOKEN_URL"],
  },
  scope: { description: "The OAuth 2 scopes to ask for, with spaces between them.", env: ["SVANTIC_SCOPE"] },
  rpc_url: {
    description:
      "The JSON-RPC endpoint. Default: the card's, if it is on the origin of `url`; with no card, Svantic's `/send`.",
    env: ["SVANTIC_RPC_URL"],
  },
  agent_type: {
    description: "What Svantic is told that the caller is.",
    env: ["SVANTIC_AGENT_TYPE"],
    default: "gatework",
  },
};

export function check({ url, token_url, rpc_url, client_id, client_secret, scope }: Settings): string | undefined {
  const addresses = Object.entries({ SVANTIC_URL: url, SVANTIC_TOKEN_URL: token_url, SVANTIC_RPC_URL: rpc_url });
  const [name] = addresses.find(([, given]) => given && !isHttpUrl(given)) ?? [];
  if (name) return `${name} must be a URL that starts with https:// or http://.`;
  if ((client_id || client_secret || token_url || scope) && !(client_id && client_secret))
    return `The A2A agent's credentials are not whole. Set ${client_id ? "SVANTIC_CLIENT_SECRET" : "SVANTIC_CLIENT_ID"}.`;
  return undefined;
}
