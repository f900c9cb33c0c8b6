import type { ClientRequest, OutgoingHttpHeaders } from "node:http";

/** A way to a server: straight there, or through a proxy. */
export interface Transport {
  /** A `fresh` request takes no connection from the pool. */
  open(url: URL, headers: OutgoingHttpHeaders, fresh: boolean, method?: string): ClientRequest;
  /** Releases whatever `destroy` cannot reach of a request that has no connection yet. */
  abandon?(request: ClientRequest): void;
}

/** Node unrefs idle sockets. They are closed before a NAT is likely to forget them without a word. */
const POOL = { keepAlive: true, timeout: 50_000 };
const transports = new Map<string, Promise<Transport>>();

export function transportFor({ protocol }: URL, proxy: URL | undefined): Promise<Transport> {
  const key = proxy ? protocol + proxy.href : protocol;
  let transport = transports.get(key);
  if (!transport) {
    if (!proxy) transport = direct(protocol);
    else transport = protocol === "https:" ? tunnelled(proxy) : forwarded(proxy);
    transports.set(key, transport);
  }
  return transport;
}

/** Not `import()`, which reads every export of `node:http`, and so loads all of `fetch`. */
function clientFor(protocol: string): typeof import("node:http") | typeof import("node:https") {
  return protocol === "https:" ? process.getBuiltinModule("node:https") : process.getBuiltinModule("node:http");
}

async function direct(protocol: string): Promise<Transport> {
  const { Agent, request } = clientFor(protocol);
  const pool = new Agent(POOL);
  return {
    open: (url, headers, fresh, method = "POST") => request(url, { method, headers, agent: fresh ? false : pool }),
  };
}

/** Plain HTTP goes to the proxy with its whole URL, since most proxies tunnel only to port 443. */
async function forwarded(proxy: URL): Promise<Transport> {
  const { Agent, request } = clientFor(proxy.protocol);
  // Left alone, Node would check the proxy's certificate against the Host header.
  const servername = /^[\d.]+$|^\[/.test(proxy.hostname) ? "" : proxy.hostname;
  const pool = new Agent(POOL);
  const login = Buffer.from(decodeURIComponent(`${proxy.username}:${proxy.password}`)).toString("base64");
  const authorization = (proxy.username || proxy.password) && { "proxy-authorization": `Basic ${login}` };
  return {
    open(url, own, fresh, method = "POST") {
      const headers = { host: url.host, ...authorization, ...own };
      const options = { method, path: url.origin + url.pathname + url.search, headers, servername };
      return request(proxy.origin, { ...options, agent: fresh ? false : pool });
    },
  };
}

async function tunnelled(proxy: URL): Promise<Transport> {
  const [{ request }, { HttpsProxyAgent }] = await Promise.all([import("node:https"), import("https-proxy-agent")]);
  type Connect = InstanceType<typeof HttpsProxyAgent>["connect"];
  const connecting = new WeakMap<ClientRequest, AbortController>();

  /** The library would wait for ever on a proxy that never answers, and keep the process alive. */
  class Tunnels extends HttpsProxyAgent<string> {
    override async connect(...[outgoing, options]: Parameters<Connect>): ReturnType<Connect> {
      const stop = new AbortController();
      if (outgoing.destroyed) stop.abort();
      connecting.set(outgoing, stop);
      this.connectOpts = { ...this.connectOpts, signal: stop.signal };
      return super.connect(outgoing, options).finally(() => connecting.delete(outgoing));
    }
  }

  const pool = new Tunnels(proxy, { keepAlive: true });
  return {
    open: (url, headers, fresh, method = "POST") =>
      request(url, { method, headers, agent: fresh ? new Tunnels(proxy) : pool }),
    abandon: (outgoing) => connecting.get(outgoing)?.abort(),
  };
}
