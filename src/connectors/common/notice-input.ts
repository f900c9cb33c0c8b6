import { suggest } from "../../core/suggest.js";
import type { Fields } from "../frame/connector.js";
import { ConnectorError } from "../frame/fault.js";

/** The fields of a `notify` entry that have a value. Throws on one that is not `known`. */
export function noticeInput(title: string, { agent: _, ...given }: Fields, known: readonly string[]): Fields {
  const unknown = Object.keys(given).find((key) => !known.includes(key));
  if (unknown !== undefined)
    throw new ConnectorError(`A notification by ${title} has no field "${unknown}". ${suggest(unknown, known)}`);
  return Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
}
