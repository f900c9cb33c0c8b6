/** `path?: type`, where the path may hold brackets with colons of their own. */
function factOf(line) {
  const [, subject = line, mark, value = ""] = /^((?:[^(]|\([^():]*\))+?)(\??)(?::| =) (.*)$/.exec(line) ?? [];
  return { line, subject, isRequired: mark === "", choices: value.split(" | ") };
}

/** The name of a function, whose line has its whole signature. */
const nameOf = ({ subject }) => subject.replace(/[(<].*: .*/, "");
const parentOf = ({ subject }) => subject.replace(/(\.[^. ]+| --?[\w-]+| <\d+>)$/, "");

/**
 * Sorts the differences between two reports' lines. `added` cannot break a caller: a new thing, an optional key, or
 * one more choice. A new key that is required, in something that was there, is `unsure`: it is harmless in a result
 * and a break in an input. The rest are `broken`, each with the line that took its place, if any.
 */
export function compare(before, after) {
  const only = (lines, others) => lines.filter((line) => !others.has(line)).map(factOf);
  const [gone, fresh] = [only(before, new Set(after)), new Set(only(after, new Set(before)))];
  const changes = { broken: [], unsure: [], added: [] };
  for (const old of gone) {
    const now = [...fresh].find((fact) => nameOf(fact) === nameOf(old));
    fresh.delete(now);
    const isWider =
      now?.subject === old.subject &&
      now.isRequired === old.isRequired &&
      old.choices.every((choice) => now.choices.includes(choice));
    changes[isWider ? "added" : "broken"].push(`- ${old.line}`, ...(now ? [`+ ${now.line}`] : []));
  }
  const known = new Set(before.map(factOf).flatMap((fact) => [fact.subject, parentOf(fact)]));
  for (const fact of fresh) {
    const isDemanded = fact.isRequired && parentOf(fact) !== fact.subject && known.has(parentOf(fact));
    changes[isDemanded ? "unsure" : "added"].push(`+ ${fact.line}`);
  }
  return changes;
}

const HEADINGS = {
  broken: "BREAKS: removed or changed",
  unsure: "new and required, which BREAKS callers if they are the ones to supply it",
  added: "added",
};

/** Empty if nothing differs. */
export function describeChanges(file, before, after) {
  return Object.entries(compare(before, after))
    .filter(([, lines]) => lines.length > 0)
    .map(([kind, lines]) => `${file}, ${HEADINGS[kind]}\n${lines.map((line) => `  ${line}\n`).join("")}\n`)
    .join("");
}
