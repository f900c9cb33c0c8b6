/** `build@2~3` as "build, round 2, attempt 3". */
export const stepName = (path: string): string =>
  path
    .replace(/@(\d+)/g, ", round $1")
    .replace(/~(\d+)/g, ", attempt $1")
    .replaceAll("+recheck", ", recheck")
    .replaceAll(":open", "")
    .replaceAll("/", " › ");
