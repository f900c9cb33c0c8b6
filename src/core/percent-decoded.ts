/** With its escapes undone. In text that has a percent sign which starts no escape, each was meant as itself. */
export function percentDecoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
