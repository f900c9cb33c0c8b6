import { BlockList, isIP } from "node:net";
import type { Environment } from "./environment.js";
import { ConfigurationError } from "./errors.js";
import { isLoopback } from "./loopback.js";
import { percentDecoded } from "./percent-decoded.js";

/** The proxy that the environment names for a URL. Loopback is never proxied: to a proxy it is another machine. */
export function proxyFor(url: URL, env: Environment): URL | undefined {
  if (isLoopback(url)) return undefined;
  const isSet = (name: string): boolean => Boolean(env[name]?.trim());
  const own = `${url.protocol.slice(0, -1)}_proxy`;
  const variable = [own, own.toUpperCase(), "all_proxy", "ALL_PROXY"].find(isSet);
  const exemptions = `${env.no_proxy ?? ""},${env.NO_PROXY ?? ""}`.toLowerCase().split(/[\s,]+/);
  if (!variable || exemptions.some((entry) => entry !== "" && exempts(entry, url))) return undefined;

  const written = env[variable]?.trim() ?? "";
  const address = written.includes("://") ? written : `http://${written}`;
  const proxy = URL.canParse(address) ? new URL(address) : undefined;
  // The value is not quoted, since it can hold a password.
  if (proxy?.protocol !== "http:" && proxy?.protocol !== "https:")
    throw new ConfigurationError(
      `${variable} is not an http:// or https:// URL, and no other kind of proxy is supported. ` +
        `Write it like http://proxy.example:3128, or add ${url.hostname} to NO_PROXY.`,
    );
  // Those who use the login decode it, and would throw at a stray percent sign.
  for (const part of ["username", "password"] as const)
    if (percentDecoded(proxy[part]) === proxy[part]) proxy[part] = proxy[part].replaceAll("%", "%25");
  return proxy;
}

/** An entry is `*`, a domain (which covers its subdomains), an address or a range, with or without a port. */
function exempts(entry: string, url: URL): boolean {
  if (entry === "*") return true;
  const [, name = entry, port] = (isIP(entry) ? undefined : /^(\[.*\]|[^:]*):(\d+)$/.exec(entry)) ?? [];
  if (port && port !== (url.port || (url.protocol === "https:" ? "443" : "80"))) return false;
  const host = bare(url.hostname);
  if (isIP(host)) return inRange(host, bare(name));
  const domain = bare(name).replace(/^\*?\./, "");
  return host === domain || host.endsWith(`.${domain}`);
}

function bare(host: string): string {
  return host.replace(/^\[|\]$|\.$/g, "");
}

function inRange(address: string, range: string): boolean {
  const [family, width] = isIP(address) === 4 ? (["ipv4", 32] as const) : (["ipv6", 128] as const);
  const [network = "", bits = `${width}`] = range.split("/");
  if (isIP(network) !== isIP(address) || !/^\d+$/.test(bits) || Number(bits) > width) return false;
  const list = new BlockList();
  list.addSubnet(network, Number(bits), family);
  return list.check(address, family);
}
