import { createContext, runInContext } from "node:vm";
import { isRecord, once } from "../../core/values.js";

const TIMEOUT_MS = 5000;
const scope = once(() => createContext());

/**
 * Strangers write what is converted, and the parsers of HTML and Markdown recurse, and slow steeply with depth.
 * `undefined` if `convert` runs out of stack or time. Only a script can be stopped in mid-call, so it is called from one.
 */
export function tryConverting<Result>(convert: () => Result, timeout: number = TIMEOUT_MS): Result | undefined {
  try {
    return runInContext("convert()", Object.assign(scope(), { convert }), { timeout });
  } catch (error) {
    // The timeout is an error of the script's own realm.
    if (error instanceof RangeError || (isRecord(error) && error.code === "ERR_SCRIPT_EXECUTION_TIMEOUT"))
      return undefined;
    throw error;
  } finally {
    scope().convert = undefined;
  }
}

/** For markup that could not be converted. */
export function bareText(html: string): string {
  const text = html.replace(/<(script|style)\b.*?(<\/\1>|$)|<[^<>]*>/gis, " ");
  return `${text.replace(/\s+/g, " ").trim()}\n\n[This is the bare text: it is too deeply nested or too intricate to format.]`;
}
