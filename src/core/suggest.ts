const MAX_WORD_LENGTH = 200;

/** Edit distance, with a swap of two neighbours counted as one edit. */
function distance(a: string, b: string): number {
  let older: number[] = [];
  let above = Array.from({ length: b.length + 1 }, (_, column) => column);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const swapped = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      row[j] = Math.min(
        (above[j] ?? Infinity) + 1,
        (row[j - 1] ?? Infinity) + 1,
        (above[j - 1] ?? Infinity) + (a[i - 1] === b[j - 1] ? 0 : 1),
        swapped ? (older[j - 2] ?? Infinity) + 1 : Infinity,
      );
    }
    [older, above] = [above, row];
  }
  return above[b.length] ?? Infinity;
}

/** The known word that `word` is most likely a slip for, if any is close. */
export function nearest(word: string, known: Iterable<string>): string | undefined {
  // A distance costs the square of the length, and nobody types a name this long.
  if (word.length > MAX_WORD_LENGTH) return undefined;
  let best: string | undefined;
  let limit = Math.min(3, Math.max(1, Math.floor(word.length / 3)));
  for (const candidate of known) {
    if (Math.abs(candidate.length - word.length) > limit) continue;
    const edits = distance(word.toLowerCase(), candidate.toLowerCase());
    if (edits <= limit) [best, limit] = [candidate, edits - 1];
  }
  return best;
}

/** The sentence to follow a complaint about an unknown word: the nearest choice, else all of them. */
export function suggest(word: string, known: Iterable<string>): string {
  const choices = [...known];
  const match = nearest(word, choices);
  if (match !== undefined) return `Did you mean "${match}"?`;
  if (choices.length === 0) return "There are none to choose from.";
  return `Choose from: ${choices.slice(0, 30).join(", ")}${choices.length > 30 ? ", …" : "."}`;
}
