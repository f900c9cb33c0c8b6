import { posix } from "node:path";
import type { EntryChange } from "../../workspace/git/diff.js";
import type { Repository } from "../../workspace/git/repository.js";
import type { GateDefinition, Violation } from "../evidence.js";
import { type Comparison, compare, isWithin } from "./comparison.js";
import { roleByName } from "./config-files.js";
import { judgeGitFile } from "./git-files.js";
import { judgeInlineTests } from "./inline-tests.js";
import { judgeManifest } from "./manifests/judge-manifest.js";
import { matcher, rulingsOf } from "./patterns.js";
import { judgePythonImports } from "./python-imports.js";
import { findReach } from "./reach/find-reach.js";
import type { Reach } from "./reach/reach.js";
import { undo, wholeFileReason } from "./reasons.js";
import { judgeTestFile } from "./test-changes.js";
import { isFixture, isTestFile } from "./test-files.js";
import { judgeGoHooks, judgeMock } from "./test-hooks.js";

type Policy = Pick<GateDefinition, "folder" | "setup" | "commands" | "protect" | "junit">;

/** Paths are from the repository's root. One that is a violation is in neither list of tests. */
interface Inspection {
  readonly violations: Violation[];
  /** New tests, fixtures and snapshots. */
  readonly addedTests: string[];
  /** Those that only gained lines. Added lines can switch a test off, so their base versions must pass too. */
  readonly grownTests: string[];
}

/** Finds the changes between two trees that would weaken a gate's checks. It reads git's objects and runs nothing. */
export async function inspectChanges(
  repository: Repository,
  baseTree: string,
  tree: string,
  policy: Policy,
): Promise<Inspection> {
  const comparison = await compare(repository, baseTree, tree);
  const inspection: Inspection = { violations: [], addedTests: [], grownTests: [] };
  if (comparison.changes.length === 0) return inspection;
  const reach = await findReach(comparison.base, policy);
  const rulingOn = rulingsOf(policy.protect);
  const reports = policy.junit.map((pattern) => matcher(`/${posix.join(policy.folder, pattern)}`));

  const roleOf = (change: EntryChange): string | undefined => {
    if (rulingOn(change.path) === "protected") return "this gate protects";
    if (change.after && reports.some((matches) => matches(change.path)))
      return "is where the checks write their JUnit report";
    return defaultRole(change, comparison, reach);
  };
  const isProtected = (path: string): boolean => {
    const entry = comparison.base.entries.get(path);
    return (
      rulingOn(path) !== "lifted" && (isTestFile(path) || roleOf({ path, before: entry, after: entry }) !== undefined)
    );
  };

  const reasonAgainst = async (change: EntryChange): Promise<string | undefined> => {
    try {
      return (
        (await judgeContent(change, comparison, reach)) ?? (await judgeGitFile(change, comparison, reach, isProtected))
      );
    } catch (error) {
      // Too deep, too long or too slow to read.
      if (!(error instanceof RangeError)) throw error;
      return `${change.path} cannot be compared with what it was (${error.message}). Simplify it. Otherwise: ${undo(change, comparison.base)}`;
    }
  };

  for (const change of comparison.changes) {
    const { path, before } = change;
    const isLifted = rulingOn(path) === "lifted";
    const role = isLifted ? undefined : roleOf(change);
    if (role) {
      const whole = newInstallation(change, comparison) ?? change;
      if (inspection.violations.at(-1)?.path === whole.path) continue;
      inspection.violations.push({ path: whole.path, reason: wholeFileReason(whole, comparison.base, role) });
      continue;
    }
    const reason = isLifted ? undefined : await reasonAgainst(change);
    if (reason) inspection.violations.push({ path, reason });
    else if (isTestFile(path) && !before) inspection.addedTests.push(path);
    else if (isTestFile(path) && !isLifted && before?.id !== change.after?.id) inspection.grownTests.push(path);
  }
  return inspection;
}

/** Whether a path is a test or a test's data, and `protect` has not lifted its protection. */
export function isProtectedTest(path: string, protect: readonly string[]): boolean {
  return isTestFile(path) && rulingsOf(protect)(path) !== "lifted";
}

/** Why a file is protected as a whole, to complete "which …". */
function defaultRole(change: EntryChange, comparison: Comparison, reach: Reach): string | undefined {
  const { path, before } = change;
  if (isFixture(path) || reach.awaited.has(path)) return undefined;
  const role = roleByName(change, comparison, reach);
  if (role) return role;
  // A test that a check runs by name may still gain cases.
  if (reach.files.has(path) && !isTestFile(path)) return "the checks or their set-up run or read";
  const mask = before ? undefined : [...reach.masks].find((target) => isWithin(target, path));
  return mask && `would let make skip its target ${mask} as up to date`;
}

async function judgeContent(change: EntryChange, comparison: Comparison, reach: Reach): Promise<string | undefined> {
  const { path } = change;
  let reason: string | undefined;
  if (isTestFile(path)) reason = await judgeTestFile(change, comparison);
  else if (path.endsWith(".rs")) reason = await judgeInlineTests(change, comparison);
  if (reason || reach.awaited.has(path)) return reason;
  // pytest collects folders of fixtures too.
  reason = await judgePythonImports(change, comparison, reach);
  if (reason || isFixture(path)) return reason;
  return (
    (await judgeManifest(change, comparison, reach)) ??
    (await judgeGoHooks(change, comparison)) ??
    judgeMock(change, comparison, reach)
  );
}

/** A new folder of installed packages is one violation, not thousands. */
function newInstallation(change: EntryChange, { base }: Comparison): EntryChange | undefined {
  const folder = /^(.*?\/)??(node_modules|\.venv)(?=\/)/s.exec(change.path)?.[0];
  return folder && !base.folders.has(folder) && !base.entries.has(folder) ? { ...change, path: folder } : undefined;
}
