import type { Part, Word } from "./syntax.js";

const MAX_FIELDS = 10_000;

const isBare = (part: Part | undefined): part is Extract<Part, { kind: "text" }> =>
  part?.kind === "text" && !part.isQuoted;

/** The words that `a{b,c}` stands for. As in bash, this comes before every other expansion. */
export function withBraces(word: Word): Word[] {
  if (!word.some((part) => isBare(part) && part.text.includes("{"))) return [word];
  const pending = [word.flatMap(splitAtMarks)];
  const words: Word[] = [];
  for (let next = pending.pop(); next; next = pending.pop()) {
    if (words.length + pending.length >= MAX_FIELDS) throw new RangeError(`a word becomes over ${MAX_FIELDS} others`);
    const parts = next;
    const marks = firstGroup(parts);
    const [open = 0, close = 0] = [marks[0], marks.at(-1)];
    if (marks.length === 0) words.push(joined(parts));
    for (let at = marks.length - 1; at > 0; at--) {
      const choice = parts.slice((marks[at - 1] ?? 0) + 1, marks[at]);
      pending.push([...parts.slice(0, open), ...choice, ...parts.slice(close + 1)]);
    }
  }
  return words;
}

function splitAtMarks(part: Part): Part[] {
  return isBare(part) ? (part.text.match(/[{,}]|[^{,}]+/g) ?? []).map((text) => ({ ...part, text })) : [part];
}

/** The places of the braces and commas of the group that opens first. Braces without a comma are only text. */
function firstGroup(parts: Word): number[] {
  const open: number[][] = [];
  let first: number[] = [];
  for (const [at, part] of parts.entries()) {
    const mark = isBare(part) ? part.text : "";
    if (mark === "{") open.push([at]);
    else if (mark === ",") open.at(-1)?.push(at);
    else if (mark === "}") {
      const group = open.pop() ?? [];
      if (group.length > 1 && (group[0] ?? 0) < (first[0] ?? at)) first = [...group, at];
    }
  }
  return first;
}

/** `$dir{a,b}` names the variables `dira` and `dirb`, which are most likely not set. */
function joined(parts: Word): Word {
  const word: Part[] = [];
  for (const part of parts) {
    const last = word.at(-1);
    if (isBare(part) && isBare(last)) word.splice(-1, 1, { ...last, text: last.text + part.text });
    else if (isBare(part) && last?.kind === "variable" && last.isOpenEnded) {
      const text = part.text.replace(/^\w+/, "");
      word.splice(-1, 1, { ...last, name: last.name + part.text.slice(0, part.text.length - text.length) });
      if (text) word.push({ ...part, text });
    } else word.push(part);
  }
  return word;
}
