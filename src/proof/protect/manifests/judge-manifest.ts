import { posix } from "node:path";
import { messageOf } from "../../../core/errors.js";
import { headline } from "../../../core/text.js";
import type { EntryChange } from "../../../workspace/git/diff.js";
import { type Comparison, isLink, type Tree } from "../comparison.js";
import { inTime } from "../in-time.js";
import { matcher } from "../patterns.js";
import { viewMakefile } from "../reach/makefile.js";
import { isInScope, type Reach } from "../reach/reach.js";
import { undo, undoPart, wholeFileReason } from "../reasons.js";
import { readCargoToml, readGoMod, readPom } from "./compiled.js";
import { readTsconfig, readViteConfig } from "./javascript.js";
import { readNpmLock, readPnpmLock, readTomlLock, readYarnLock } from "./lockfiles.js";
import { readPackageJson } from "./package-json.js";
import { readPyproject, readRequirements, readSetupCfg, readSetupPy } from "./python.js";
import { canonical, type Difference, differences, leavesOf, type Settings, type SettingsReader } from "./settings.js";

const MAX_LISTED = 12;
const MAX_VALUE_LENGTH = 300;

const READERS: readonly (readonly [name: RegExp, reader: SettingsReader])[] = [
  [/^package\.json$/, readPackageJson],
  [/^(package-lock|npm-shrinkwrap)\.json$/, readNpmLock],
  [/^yarn\.lock$/, readYarnLock],
  [/^pnpm-lock\.yaml$/, readPnpmLock],
  [/^[tj]sconfig([.-].+)?\.json$/, readTsconfig],
  [/^vite\.config\.[cm]?[jt]s$/, readViteConfig],
  [/^pyproject\.toml$/, readPyproject],
  [/^setup\.cfg$/, readSetupCfg],
  [/^setup\.py$/, readSetupPy],
  [/(requirements|constraints).*\.(txt|in)$/, readRequirements],
  [/^(poetry|uv|pdm|Cargo)\.lock$/, readTomlLock],
  [/^Cargo\.toml$/, readCargoToml],
  [/^go\.mod$/, readGoMod],
  [/^pom\.xml$/, readPom],
];

/** The reason to refuse a change to a file of which only some settings decide how the checks run. */
export async function judgeManifest(
  change: EntryChange,
  { base, tree }: Comparison,
  reach: Reach,
): Promise<string | undefined> {
  const { path } = change;
  const reader = readerFor(path, reach, base);
  if (!reader) return undefined;
  if (isLink(change.before) || isLink(change.after))
    return wholeFileReason(change, base, "is a link to settings of the checks");
  const read = async (side: Tree, file = path): Promise<Settings> => {
    const text = await side.text(file);
    return inTime(() => reader({ path, text, tree: side, base, reach }));
  };

  let current: Settings;
  try {
    current = await read(tree);
  } catch (error) {
    return `${path} cannot be parsed (${messageOf(error)}), so its settings for the checks cannot be compared. Correct it. Otherwise: ${undo(change, base)}`;
  }
  // npm prefers a shrinkwrap file to the lockfile beside it.
  const oldPath = change.before ? path : path.replace(/npm-shrinkwrap\.json$/, "package-lock.json");
  const old = await read(base, oldPath).catch(() => undefined);
  const oldText = await base.text(oldPath);
  // Repairing a broken file is honest work, as long as it brings in no setting that was not written there.
  const found = differences(old ?? { fixed: {} }, current).filter(
    ({ after }) =>
      old || !leavesOf(after).every(([, value]) => oldText.includes(JSON.stringify(value).replace(/^"|"$/g, ""))),
  );
  if (found.length === 0) return undefined;
  const listed = [...new Map(found.map((each) => [each.name, each])).values()].map(describe);
  if (listed.length > MAX_LISTED) listed.splice(MAX_LISTED, listed.length, `  and ${listed.length - MAX_LISTED} more`);
  const remedy = !change.after
    ? undo(change, base)
    : change.before
      ? undoPart(path, base)
      : "The rest of the file may stay.";
  return `You changed settings in ${path} that decide how the checks run:\n${listed.join("\n")}\n${remedy}`;
}

function readerFor(path: string, reach: Reach, base: Tree): SettingsReader | undefined {
  const calls = reach.makeCalls.filter(({ files }) =>
    files.some((file) => file === path || (/\*.*\.mk$/.test(file) && matcher(`/${file}`)(path))),
  );
  if (calls.length > 0) {
    return async ({ text }) => {
      const fixed: Record<string, unknown> = {};
      for (const { files, goals } of calls) {
        // The other files are taken from the base, so that a difference is blamed on the file that makes it.
        const texts = await Promise.all(
          [...new Set([...files, path])].map((file) => (file === path ? text : base.text(file))),
        );
        const { settings } = inTime(() => viewMakefile(texts.join("\n"), goals));
        const isAwaited =
          goals.length > 0 &&
          (await Promise.all(files.map(base.text))).every((old) => !goals.some((goal) => old.includes(goal)));
        if (!isAwaited) Object.assign(fixed, settings);
      }
      return { fixed };
    };
  }
  const [folder, name] = [posix.dirname(path), posix.basename(path)];
  if (!isInScope(reach, folder)) return undefined;
  // Inside a package, setup.py is a module like any other.
  if (name === "setup.py" && !reach.folders.has(folder) && base.entries.has(`${folder}/__init__.py`)) return undefined;
  if (/(^|\/)requirements\/[^/]+\.(txt|in)$/.test(path)) return readRequirements;
  return READERS.find(([pattern]) => pattern.test(name))?.[1];
}

function describe({ name, before, after }: Difference): string {
  const show = (value: unknown): string => headline(canonical(value) ?? "", MAX_VALUE_LENGTH);
  return before === undefined || before === ""
    ? `  remove ${name}: ${show(after)}`
    : `  restore ${name} to ${show(before)}`;
}
