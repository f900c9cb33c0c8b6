import { once } from "node:events";
import { setFlagsFromString } from "node:v8";
import { parseDuration } from "../core/duration.js";
import { count } from "../core/text.js";
import { startServer } from "../service/server.js";
import type { Service } from "../service/service.js";
import type { ServeFlags } from "./commands/serve.js";
import { runOptionsOf } from "./follow-run.js";
import { abortOnInterrupt } from "./interrupt.js";
import { printJson, printNote, printResult } from "./output/terminal.js";

/**
 * Under load V8 lets garbage grow to several times what the runs hold. Its limits cannot be set once the process has
 * started, but how fast its young and old generations grow can.
 */
const LEAN_HEAP = ["--semi-space-growth-factor=1", "--heap-growing-percent=40"];

const STRONG_TOKEN_LENGTH = 16;

/** Serves until it is interrupted, and then drains. */
export async function serve(flags: ServeFlags): Promise<void> {
  for (const flag of LEAN_HEAP) setFlagsFromString(flag);
  const { signal } = abortOnInterrupt();
  const { host, port, allowHost: allowHosts = [], maxRuns, maxQueued } = flags;
  const server = await startServer({
    host,
    port,
    allowHosts,
    maxRuns,
    maxQueued,
    run: runOptionsOf(flags),
    log: printNote,
  });
  const { url, token, isTokenMade } = server;
  if (flags.json) printJson({ url, ...(isTokenMade && { token }) });
  else
    printResult([
      `Serving at ${url}`,
      ...(isTokenMade
        ? [`Token: ${token}`, `Dashboard: ${url}/#token=${token}`]
        : [`Dashboard: ${url}/ (sign in with GATEWORK_SERVER_TOKEN)`]),
      `Runs start in ${server.service.cwd}. Ctrl-C stops the server.`,
    ]);

  if (token.length < STRONG_TOKEN_LENGTH)
    printNote(`GATEWORK_SERVER_TOKEN is short enough to guess. Use ${STRONG_TOKEN_LENGTH} characters or more.`);
  if (!/^(localhost|127\.|::1$)/.test(host))
    printNote("Other machines can reach it, and plain HTTP shows them the token. Put a proxy with TLS in front.");

  const dispatching = flags.dispatch && dispatchBeside(flags.dispatch, server.service, signal);
  // A dispatcher that cannot start takes the server with it, so that nobody believes tickets are being worked on.
  if (!signal.aborted)
    await Promise.race([once(signal, "abort"), ...(dispatching ? [dispatching] : [])]).catch(() => {});
  const { running } = server.service.supervisor.load;
  if (running > 0)
    printNote(`Waiting up to ${flags.drain} for ${count(running, "run")}. The rest goes on at the next start.`);
  await server.close(parseDuration(flags.drain) ?? 0);
  await dispatching;
}

async function dispatchBeside(file: true | string, { options, log }: Service, signal: AbortSignal): Promise<void> {
  const { dispatch } = await import("../service/dispatch/dispatch.js");
  await dispatch({ file: file === true ? undefined : file, run: options, signal, log });
}
