import type { EntryChange } from "../../workspace/git/diff.js";
import type { Comparison } from "./comparison.js";
import { inTime } from "./in-time.js";
import { splitRustNames } from "./lines.js";
import { listLines, undoPart } from "./reasons.js";
import { type RustItem, rustItems } from "./rust-items.js";

interface Harm {
  readonly item: RustItem;
  readonly isAdded: boolean;
}

const ASSERTION = /^(debug_)?assert(_\w+)?$|^(panic|unreachable|matches|test)$/;
const OWN_PATH = /^(self|super|crate)::/;

/**
 * Tests inside a Rust source file cannot be run again in their base version, since the fix is in the same file. So each
 * must stay the same token for token, and nothing added beside it may change what its names mean.
 */
export async function judgeInlineTests(
  { path }: EntryChange,
  { base, tree, changes }: Comparison,
): Promise<string | undefined> {
  const oldText = await base.text(path);
  const old = inTime(() => rustItems(oldText));
  if (!old.some(holdsTests)) return undefined;
  const harmsBy = (text: string): Harm[] => inTime(() => harmsIn(old, rustItems(text)));
  let harms = harmsBy(await tree.text(path));
  // A source file may be renamed or split, as long as its tests go along.
  for (const other of changes) {
    if (harms.every(({ isAdded }) => isAdded)) break;
    if (other.path === path || !other.after || !other.path.endsWith(".rs")) continue;
    const there = harmsBy(await tree.text(other.path));
    if (there.some(({ isAdded }) => isAdded)) continue;
    harms = harms.filter(({ item, isAdded }) => isAdded || there.some((harm) => harm.item === item));
  }
  if (harms.length === 0) return undefined;
  const list = (isAdded: boolean): string =>
    listLines(
      harms
        .filter((harm) => harm.isAdded === isAdded)
        .map(({ item }) => ({ number: item.line, text: item.text.replace(/\s+/g, " ") })),
    );
  return [
    list(false) &&
      `You changed, added to or removed existing tests inside this file:\n${list(false)}\n${undoPart(path, base)} New cases go in new test functions.`,
    list(true) &&
      `You added items that switch off this file's existing tests or shadow a name that they use:\n${list(true)}\nRemove or rename them.`,
  ]
    .filter(Boolean)
    .join("\n");
}

function holdsTests(item: RustItem): boolean {
  return item.isTest || (item.kind === "mod" && item.isForTests) || item.children.some(holdsTests);
}

const tokensIn = (items: readonly RustItem[]): Set<string> => new Set(items.map(({ tokens }) => tokens));

function harmsIn(old: readonly RustItem[], current: readonly RustItem[]): Harm[] {
  const harms: Harm[] = [];
  const imports = new Set(current.flatMap(importsOf));
  const [oldTokens, newTokens] = [tokensIn(old), tokensIn(current)];
  for (const item of old) {
    if (item.children.some(holdsTests) || (item.kind === "mod" && item.isForTests)) {
      const twin = current.find(({ header }) => header === item.header);
      if (twin) harms.push(...harmsIn(item.children, twin.children));
      else harms.push({ item, isAdded: false });
    } else if (item.isForTests) {
      const isKept =
        item.kind === "use"
          ? importsOf(item).every((name) => imports.has(name) || isMoved(name, imports, current))
          : newTokens.has(item.tokens);
      if (!isKept) harms.push({ item, isAdded: false });
    }
  }
  const used = new Set(old.filter(holdsTests).flatMap(({ code }) => code.match(FREE_NAME) ?? []));
  const oldModules = new Set(old.flatMap(({ kind, header }) => (kind === "mod" ? header : [])));
  const oldImports = new Set(old.flatMap(importsOf));
  for (const item of current) {
    const isOld = oldTokens.has(item.tokens) || oldModules.has(item.header);
    if (!isOld && interferes(item, oldImports, used)) harms.push({ item, isAdded: true });
  }
  return harms;
}

/** A name that is looked up in the module: not a field, a method, the tail of a path or a new binding. */
const FREE_NAME = /(?<!\w|[^.]\.|::|\b(?:let|mut|fn) )[A-Za-z_]\w*/g;

function interferes(item: RustItem, oldImports: ReadonlySet<string>, used: ReadonlySet<string>): boolean {
  if (item.kind === "#!") return /\bcfg(_attr)?\b/.test(item.code) && !/\bdocsrs\b|\bno_std\b/.test(item.code);
  const imports = importsOf(item).filter((name) => !oldImports.has(name));
  const isForeign = (name: string): boolean => !/^(std|core|pretty_assertions)::[\w:]+$/.test(name);
  if (item.kind === "macro_rules") return ASSERTION.test(item.name) || (item.isForTests && used.has(item.name));
  if (imports.some((name) => isForeign(name) && ASSERTION.test(boundName(name)) && used.has(boundName(name))))
    return true;
  if (!item.isForTests) return false;
  if (item.kind === "!") return !item.isTest;
  // Naming what `use super::*` already brought in changes nothing, and neither does following an item that moved.
  const oldNames = new Set([...oldImports].map(boundName));
  const shadows = (name: string): boolean =>
    used.has(boundName(name)) &&
    isForeign(name) &&
    !/^super::\w+$/.test(name) &&
    !(oldNames.has(boundName(name)) && isPlainOwn(name));
  return item.kind === "use" ? imports.some(shadows) : item.kind !== "impl" && used.has(item.name);
}

/** An import may follow product code to another module, but not to one that is made among the tests. */
function isMoved(name: string, imports: ReadonlySet<string>, siblings: readonly RustItem[]): boolean {
  const isLocal = (path: string): boolean =>
    siblings.some((item) => item.kind === "mod" && path.includes(`::${item.name}::`));
  return (
    isPlainOwn(name) &&
    [...imports].some(
      (other) =>
        other === "super::*" ||
        (isPlainOwn(other) && !isLocal(other) && boundName(other) === boundName(name) && !other.endsWith("*")),
    )
  );
}

function isPlainOwn(name: string): boolean {
  return OWN_PATH.test(name) && !name.includes(" as ");
}

function importsOf({ kind, code }: RustItem): string[] {
  return kind === "use" ? splitRustNames(code.replace(/^[\s\S]*?\buse\b|;$/g, "").replace(/\s+/g, " ")) : [];
}

function boundName(path: string): string {
  return /[\w*]+$/.exec(path)?.[0] ?? "";
}
