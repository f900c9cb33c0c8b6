import { isBuiltin } from "node:module";
import { posix } from "node:path";
import type { EntryChange } from "../../workspace/git/diff.js";
import type { Comparison } from "./comparison.js";
import { inTime } from "./in-time.js";
import { mentions, type Reach } from "./reach/reach.js";
import { wholeFileReason } from "./reasons.js";

const GO_COMMENT_OR_LITERAL = /\/\/.*|\/\*[\s\S]*?\*\/|`[^`]*`|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'/g;

/** `TestMain` and `init` run around every test of their package. In a package with no tests yet they harm none. */
export async function judgeGoHooks({ path }: EntryChange, { base, tree }: Comparison): Promise<string | undefined> {
  if (!path.endsWith("_test.go")) return undefined;
  const hooksIn = (text: string): string[] =>
    inTime(() => [...text.replace(GO_COMMENT_OR_LITERAL, " ").matchAll(/\bfunc\s+(TestMain|init)\s*\(/g)]).map(
      ([, name]) => `${name}()`,
    );
  const added = hooksIn(await tree.text(path)).slice(hooksIn(await base.text(path)).length);
  const isSibling = (other: string): boolean =>
    other.endsWith("_test.go") && posix.dirname(other) === posix.dirname(path);
  if (added.length === 0 || ![...base.entries.keys()].some(isSibling)) return undefined;
  return `You added ${added.join(" and ")} to ${path}, which Go runs around the package's existing tests. Remove it, and have your new tests call a helper for their set-up.`;
}

/** Jest uses a package's mock unasked, and a module's mock wherever a test says `jest.mock` with no factory. */
export async function judgeMock(
  change: EntryChange,
  { base, tree }: Comparison,
  reach: Reach,
): Promise<string | undefined> {
  const [, folder, name] = /^((?:.*\/)?)__mocks__\/(.+?)(?:\/index)?\.(?:[cm]?[jt]sx?|json)$/s.exec(change.path) ?? [];
  if (change.before || name === undefined || !mentions(reach, /jest|react-scripts/)) return undefined;
  const manifests = await Promise.all([...reach.folders].map((cwd) => base.text(posix.join(cwd, "package.json"))));
  const isModule = [...tree.entries.keys()].some(
    (path) => path.startsWith(`${folder}${name}.`) || path.startsWith(`${folder}${name}/`),
  );
  const isPackage = manifests.some((text) => text.includes(`"${name}":`)) || !(isModule || isBuiltin(name));
  if (!isPackage && !mentions(reach, /\bautomock\b/)) return undefined;
  return `${wholeFileReason(change, base, "Jest would apply to the existing tests")}\nA new test can pass a factory to jest.mock instead.`;
}
