import { ConnectorError } from "../frame/fault.js";

export function toCsv(rows: readonly (readonly unknown[])[]): string {
  const width = rows.reduce((most, row) => Math.max(most, row.length), 1);
  const cell = (text: string): string => (/[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  return rows
    .map((row) => `${Array.from({ length: width }, (_, at) => cell(String(row[at] ?? ""))).join(",")}\r\n`)
    .join("");
}

export function parseCsv(text: string, separator: "," | "\t" = ","): string[][] {
  // A quote in the middle of a bare cell is part of it, as in 5" disk.
  const rest = new RegExp(`([^${separator}\r\n]*)(${separator}|\r\n|\r|\n|$)`, "y");
  const rows: string[][] = [];
  let row: string[] = [];
  while (rest.lastIndex < text.length || row.length > 0) {
    const start = rest.lastIndex;
    const close = text[start] === '"' ? closingQuote(text, start) : undefined;
    if (close !== undefined) rest.lastIndex = close + 1;
    const [, bare = "", end] = rest.exec(text) ?? [];
    if (close !== undefined && (close < 0 || bare))
      throw new ConnectorError(
        `The file cannot go into a Google Sheet: in row ${rows.length + 1}, a quoted cell does not end with its quote. Double any quote inside a cell.`,
      );
    row.push(close === undefined ? bare : text.slice(start + 1, close).replaceAll('""', '"'));
    if (end === separator) continue;
    rows.push(row);
    row = [];
  }
  return rows;
}

/** -1 if there is none. A regular expression would run out of stack in a cell with many quotes. */
function closingQuote(text: string, opening: number): number {
  let at = text.indexOf('"', opening + 1);
  while (at >= 0 && text[at + 1] === '"') at = text.indexOf('"', at + 2);
  return at;
}
