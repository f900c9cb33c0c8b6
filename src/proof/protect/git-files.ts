import { posix } from "node:path";
import type { EntryChange } from "../../workspace/git/diff.js";
import { type Comparison, isSubmodule, isWithin, type Tree } from "./comparison.js";
import { inTime } from "./in-time.js";
import { matcher } from "./patterns.js";
import { mentions, type Reach } from "./reach/reach.js";
import { undo, undoPart } from "./reasons.js";

type Attributes = (path: string) => Map<string, string>;

/** The reason to refuse a change to git's own files that alters what the checks get to see. */
export async function judgeGitFile(
  change: EntryChange,
  comparison: Comparison,
  reach: Reach,
  isProtected: (path: string) => boolean,
): Promise<string | undefined> {
  const { path } = change;
  const { base, tree } = comparison;
  const name = posix.basename(path);
  if (!/^\.git(attributes|modules|ignore)$/.test(name)) return undefined;
  const folder = posix.dirname(path);
  const governed = [...base.entries.keys()].filter((other) => isWithin(folder, other) && tree.entries.has(other));
  const remedy = change.before && change.after ? undoPart(path, base) : undo(change, base);

  if (name === ".gitattributes") {
    const [old, current] = [await attributesIn(base, base), await attributesIn(base, tree, path)];
    const altered = inTime(() => governed.filter((file) => conversions(old(file)) !== conversions(current(file)))).find(
      isProtected,
    );
    return altered && `Your change to ${path} alters how the protected file ${altered} is checked out.\n${remedy}`;
  }
  const [oldText, newText] = [await base.text(path), await tree.text(path)];
  if (name === ".gitmodules") {
    const sections = (text: string, module: string): string =>
      text
        .split(/^[ \t]*(?=\[)/m)
        .filter((section) => section.includes(module))
        .join("")
        .replace(/\s+/g, "");
    const altered = governed.find(
      (module) =>
        isSubmodule(base.entries.get(module)) &&
        isProtected(`${module}/file`) &&
        sections(oldText, module) !== sections(newText, module),
    );
    return altered && `Your change to ${path} alters where the protected submodule ${altered} comes from.\n${remedy}`;
  }
  if (!mentions(reach, /\b(biome|prettier|ruff|oxlint)\b/)) return undefined;
  const oldLines = new Set(oldText.split("\n"));
  for (const line of newText.split("\n").filter((text) => /^[^#!\s]/.test(text) && !oldLines.has(text))) {
    const matches = matcher(line.trim());
    const hidden = inTime(() =>
      governed.find((file) => /\.([cm]?[jt]sx?|py)$/.test(file) && matches(posix.relative(folder, file))),
    );
    if (hidden)
      return `The line "${line}" that you added to ${path} hides ${hidden} from the linter. Remove that line.`;
  }
  return undefined;
}

/** The attributes by the base's files, with the one at `changed` taken from `tree`. */
async function attributesIn(base: Tree, tree: Tree, changed?: string): Promise<Attributes> {
  const files = new Set(
    [...base.entries.keys(), changed ?? ""].filter((path) => posix.basename(path) === ".gitattributes"),
  );
  const rules: { matches: (path: string) => boolean; words: string[] }[] = [];
  const macros = new Map([["binary", ["-text"]]]);
  for (const file of [...files].sort((a, b) => a.length - b.length)) {
    const folder = posix.dirname(file);
    for (const line of (await (file === changed ? tree : base).text(file)).split("\n")) {
      const [pattern = "#", ...words] = line.match(/"[^"]*"|\S+/g) ?? [];
      if (pattern.startsWith("[attr]")) macros.set(pattern.slice("[attr]".length), words);
      else if (!pattern.startsWith("#")) {
        const matches = matcher(pattern.replaceAll('"', ""));
        rules.push({
          matches: (path) => isWithin(folder, path) && matches(folder === "." ? path : path.slice(folder.length + 1)),
          words,
        });
      }
    }
  }
  return (path) => {
    const words = rules
      .filter(({ matches }) => matches(path))
      .flatMap((rule) => rule.words.flatMap((word) => macros.get(word) ?? [word]));
    return new Map(words.map((word) => [word.replace(/^[-!]|=.*/g, ""), word]));
  };
}

/** `text=auto` and `eol=lf` change nothing on the way out of git. */
function conversions(attributes: ReadonlyMap<string, string>): string {
  return [...attributes.values()]
    .filter(
      (word) =>
        /^(filter=|working-tree-encoding=|ident$)/.test(word) ||
        (word === "eol=crlf" && attributes.get("text") !== "-text"),
    )
    .sort()
    .join();
}
