import { Refusal } from "../errors.js";
import { isSameSecret } from "../same-secret.js";

export interface Access {
  readonly token: string;
  /** Names that the server goes by, besides `localhost` and its addresses. Lower case, with no port. */
  readonly hosts: readonly string[];
}

/** No page can make a browser send an address as the Host of a request to another address, as it can with a name. */
const ADDRESS_OR_LOCAL = /^(localhost|\d+(\.\d+){3}|\[[\da-f:.]+\])$/;

/** Keeps out pages of other sites, which could otherwise reach a server on loopback through their visitor's browser. */
export function checkSite(headers: Headers, { hosts }: Access): void {
  const host = headers.get("host")?.toLowerCase() ?? "";
  const name = host.replace(/:\d+$/, "");
  if (!ADDRESS_OR_LOCAL.test(name) && !hosts.includes(name))
    throw new Refusal("FORBIDDEN", `The server does not go by the name "${name}". Add it with --allow-host.`);
  const origin = headers.get("origin");
  if (origin === null) return;
  const from = URL.canParse(origin) ? new URL(origin) : undefined;
  // A proxy may put its upstream's address in Host.
  const isProxied = from?.port === "" && hosts.includes(from.hostname) && !ADDRESS_OR_LOCAL.test(from.hostname);
  if (from?.host !== host && !isProxied) throw new Refusal("FORBIDDEN", `Pages of ${origin} may not call this server.`);
}

export function checkToken(headers: Headers, { token }: Access): void {
  const given = /^Bearer +(.+)$/i.exec(headers.get("authorization") ?? "")?.[1];
  if (given === undefined)
    throw new Refusal("UNAUTHORIZED", 'Send the server\'s token, in the header "Authorization: Bearer <token>".');
  if (!isSameSecret(given, token)) throw new Refusal("UNAUTHORIZED", "That is not the server's token.");
}
