/** Backticks that nothing in `code` can close. */
export function fenceFor(code: string, least: number = 3): string {
  return "`".repeat((code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));
}
