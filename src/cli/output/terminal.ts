import { stripVTControlCharacters } from "node:util";

const CODES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 } as const;

export type Colours = Readonly<Record<keyof typeof CODES, (text: string) => string>>;

/** Whether the cursor can be moved. */
export function isInteractive(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY === true && process.env.TERM !== "dumb";
}

/** Of stdout. A pipe has none, and gets whole lines. */
export function terminalWidth(): number | undefined {
  return process.stdout.columns || undefined;
}

/** For a review's table on stdout. */
export function tableLooks(): { color: boolean; width: number | undefined } {
  return { color: isInteractive(process.stdout) && !process.env.NO_COLOR, width: terminalWidth() };
}

export function paint(stream: NodeJS.WriteStream): Colours {
  const isColoured = isInteractive(stream) && !process.env.NO_COLOR;
  const entries = Object.entries(CODES).map(([name, code]) => [
    name,
    (text: string) => (isColoured ? `\x1b[${code}m${text}\x1b[0m` : text),
  ]);
  return Object.fromEntries(entries) as Colours;
}

/** Text from a model, a command or a file, with nothing in it that a terminal would act on. */
export function plain(text: string): string {
  return stripVTControlCharacters(text).replace(/(?![\n\t])[\p{Cc}\u202A-\u202E\u2066-\u2069]/gu, "");
}

export function printResult(lines: readonly string[]): void {
  process.stdout.write(`${lines.join("\n")}\n`);
}

export function printJson(value: unknown): void {
  printResult([JSON.stringify(value, null, 2)]);
}

export function printNote(text: string): void {
  process.stderr.write(`${plain(text)}\n`);
}

export function printWarnings(warnings: Iterable<string>): void {
  for (const warning of warnings) printNote(`Warning: ${warning}`);
}
