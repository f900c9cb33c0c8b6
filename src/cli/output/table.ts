import { headline } from "../../core/text.js";
import { paint, plain } from "./terminal.js";

/** With less room than this, a last column says too little to be worth its place. */
const MIN_LAST_COLUMN = 20;

export type Row = readonly string[];

/** Given a width, the last column is cut to fit, or moves to a line of its own. */
export function formatTable(table: readonly Row[], width = Number.POSITIVE_INFINITY): string[] {
  const widths = table.reduce<number[]>(
    (most, row) => row.map((cell, column) => Math.max(cell.length, most[column] ?? 0)),
    [],
  );
  const fitted = (text: string, room: number): string => (text.length > room ? headline(text, room) : text);
  return table.flatMap((row) => {
    const start = row.slice(0, -1).reduce((line, cell, column) => `${line}${cell.padEnd(widths[column] ?? 0)}  `, "");
    const [last = "", room] = [row.at(-1), width - start.length];
    if (room >= Math.min(MIN_LAST_COLUMN, widths.at(-1) ?? 0)) return (start + fitted(last, room)).trimEnd();
    return [start.trimEnd(), `  ${fitted(last, width - 2)}`];
  });
}

/** One line of a summary. */
export function formatFact(label: string, value: string): string {
  return `  ${paint(process.stdout).dim(label.padEnd(9))}${plain(value)}`;
}

export const localTime = (iso: string): string =>
  new Date(iso).toLocaleString("sv-SE", { dateStyle: "short", timeStyle: "short" });
