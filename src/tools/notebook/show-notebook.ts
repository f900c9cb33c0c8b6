import { stripVTControlCharacters } from "node:util";
import { clip, count, headline } from "../../core/text.js";
import { isRecord } from "../../core/values.js";
import type { ConfinedPath } from "../../workspace/confine.js";
import { failure } from "../built-in-tool.js";
import { Listing } from "../listing.js";
import { withLf } from "../replace-text.js";
import type { ToolResult } from "../tool.js";
import { type Cell, joined, readNotebook } from "./notebook.js";

const MAX_OUTPUT_BYTES = 2000;
const MAX_LINE_BYTES = 20_000;

/** A notebook as its cells. `offset` and `limit` count the lines of this view. Throws if it is no valid notebook. */
export async function showNotebook(path: ConfinedPath, offset: number, limit: number): Promise<string | ToolResult> {
  const { cells } = await readNotebook(path);
  if (cells.length === 0) return `[${path.shown} is a notebook with no cells.]`;
  const lines = cells.map(describeCell).join("\n").split("\n");
  if (offset > lines.length)
    return failure(`Offset ${offset} is past the end: the cells of ${path.shown} take ${count(lines.length, "line")}.`);
  const first = Math.max(offset, 1);
  const listing = new Listing(limit);
  for (const line of lines.slice(first - 1)) if (!listing.add(clip(line, MAX_LINE_BYTES).toWellFormed())) break;
  return listing.render(
    `A notebook of ${count(cells.length, "cell")}. Change them with NotebookEdit.`,
    listing.isCut && `It goes on. Read on with offset ${first + listing.length}.`,
  );
}

function describeCell({ id, cell_type, source, outputs }: Cell, number: number): string {
  const head = `[cell ${number}, ${cell_type}${typeof id === "string" ? `, id ${id}` : ""}]`;
  const said = Array.isArray(outputs) ? outputs.filter(isRecord).map(describeOutput).join("\n") : "";
  // A progress bar redraws its line, and only the last drawing was ever seen.
  const seen = said.split(/(?<!\r)\r*\n/).map((line) => line.slice(line.lastIndexOf("\r") + 1));
  const output = stripVTControlCharacters(clip(seen.join("\n"), MAX_OUTPUT_BYTES));
  return [head, withLf(joined(source)), output && `[output]\n${output}`].filter(Boolean).join("\n");
}

function describeOutput({ output_type, text, data, ename, evalue, traceback }: Record<string, unknown>): string {
  if (output_type === "error") {
    const trace = [traceback].flat().map(joined).join("\n");
    return trace || `${joined(ename)}: ${joined(evalue)}`;
  }
  if (!isRecord(data)) return joined(text).trimEnd();
  const others = Object.keys(data).filter((type) => type !== "text/plain");
  const note = others.length > 0 && `[not shown: ${headline(others.join(", "), 200)}]`;
  return [joined(data["text/plain"]).trimEnd(), note].filter(Boolean).join("\n");
}
