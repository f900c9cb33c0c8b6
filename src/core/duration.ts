const UNIT_MS: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** The longest delay that a timer can hold; a longer one would fire at once. */
export const MAX_TIMER_MS = 2 ** 31 - 1;

/** As far back from 1970 as a `Date` reaches. */
const MAX_AGE_MS = 8.64e15;

/** Reads `500ms`, `45m` or `1h30m`. A bare number has no unit and is not guessed at. */
export function parseAge(text: string): number | undefined {
  if (!/^(\d+(\.\d+)?(ms|s|m|h|d) ?)+$/.test(text)) return undefined;
  let totalMs = 0;
  for (const [, amount, unit = ""] of text.matchAll(/([\d.]+)([a-z]+)/g))
    totalMs += Number(amount) * (UNIT_MS[unit] ?? 0);
  return totalMs > 0 && totalMs <= MAX_AGE_MS ? Math.ceil(totalMs) : undefined;
}

/** As `parseAge`, for what a timer must hold. */
export function parseDuration(text: string): number | undefined {
  const ms = parseAge(text);
  return ms !== undefined && ms <= MAX_TIMER_MS ? ms : undefined;
}

export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)}ms`;
  if (ms < 59_950) return `${Number((ms / 1000).toFixed(1))}s`;
  const seconds = Math.round(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  if (minutes < 60) return `${minutes}m${seconds % 60 ? `${seconds % 60}s` : ""}`;
  return `${Math.floor(minutes / 60)}h${minutes % 60 ? `${minutes % 60}m` : ""}`;
}
