const LOCALE = "en-US";
const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;

/** A price that is not known is never shown as free, and neither is a small one. */
export function dollars(usd: number | null): string {
  if (usd === null) return "unknown";
  if (usd > 0 && usd < 0.0001) return "<$0.0001";
  const maximumFractionDigits = usd < 0.01 ? 4 : 2;
  return usd.toLocaleString(LOCALE, { style: "currency", currency: "USD", maximumFractionDigits });
}

export const compact = (count: number): string =>
  count.toLocaleString(LOCALE, { notation: "compact", maximumFractionDigits: 1 });

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

export function duration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes} min ${seconds % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export function relative(at: number, now: number): string {
  const found = UNITS.find(([, ms]) => Math.abs(at - now) >= ms);
  if (!found) return at > now + 5000 ? "in under a minute" : "just now";
  return new Intl.RelativeTimeFormat(LOCALE).format(Math.round((at - now) / found[1]), found[0]);
}

export const moment = (iso: string): string =>
  new Date(iso).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });

/** A date with no time is read as midnight in UTC, and must stay the same day in every zone. */
export const dayName = (iso: string): string =>
  new Date(iso).toLocaleDateString(undefined, {
    month: "short",
    day: "numeric",
    timeZone: iso.includes("T") ? undefined : "UTC",
  });

export const clock = (iso: string): string => new Date(iso).toLocaleTimeString(undefined, { hourCycle: "h23" });

/** `needs_review` as "Needs review". */
export const label = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1).replaceAll("_", " ");

/** For a command that will be pasted into a shell. */
export const shellWord = (text: string): string =>
  /^[\w./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are a terminal's colour and cursor codes.
export const withoutAnsi = (text: string): string => text.replace(/\x1b\[[\d;?]*[A-Za-z]/g, "");
