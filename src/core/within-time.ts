import { createContext, Script } from "node:vm";
import { formatDuration } from "./duration.js";
import { isRecord, once } from "./values.js";

const caller = once(() => ({ script: new Script("work()"), context: createContext({}) }));

/**
 * Runs synchronous work that may never end, such as another's regular expression, which no timer or signal could
 * interrupt. Throws a `RangeError` that starts with `what` when the time is up.
 */
export function withinTime<T>(what: string, timeoutMs: number, work: () => T): T {
  const { script, context } = caller();
  context.work = work;
  try {
    return script.runInContext(context, { timeout: timeoutMs, displayErrors: false });
  } catch (error) {
    // It is made in the other context, and so is no instance of our `Error`.
    if (!isRecord(error) || error.code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    throw new RangeError(`${what} took over ${formatDuration(timeoutMs)}`);
  } finally {
    context.work = undefined;
  }
}
