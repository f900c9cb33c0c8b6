import { posix } from "node:path";
import type { EntryChange } from "../../workspace/git/diff.js";
import { type Comparison, isFile, isWithin, type Tree } from "./comparison.js";
import { inTime } from "./in-time.js";
import { logicalLines, type Statement } from "./python-source.js";
import { isInScope, mentions, type Reach } from "./reach/reach.js";
import { listLines, undo, wholeFileReason } from "./reasons.js";
import { isTestFile } from "./test-files.js";

const PYTHON = /python|py\.?test|\b(tox|nox|uv|poetry|ruff|mypy|flake8)\b|\.py\b/;
/** Runners, and the part of the standard library that they or tests import. */
const RESERVED = new Set(
  `pytest _pytest py pluggy iniconfig packaging pygments exceptiongroup tomli unittest doctest mock nose nose2 coverage tox nox
  hypothesis pip venv ensurepip setuptools mypy ruff flake8 pylint argparse ast asyncio atexit base64 bdb bisect calendar cmd code codeop
  collections compileall configparser contextlib copy csv dataclasses datetime decimal difflib dis email enum fnmatch fractions functools
  getpass gettext glob hashlib heapq http importlib inspect json keyword linecache locale logging math numbers opcode operator pathlib pdb
  pickle pkgutil platform pprint py_compile queue random re reprlib runpy selectors shlex shutil signal socket statistics string struct
  subprocess sysconfig tempfile textwrap threading token tokenize tomllib traceback types typing urllib uuid warnings weakref xml zipfile`.split(
    /\s+/,
  ),
);
const HOOK =
  /\b(pytest_\w+\b(?<!pytest_asyncio)|load_tests|collect_ignore\w*|__path__|__getattr__|(setUp|tearDown)(Module|Package)|(setup|teardown)_module)\b/;
const PURE_CALL =
  /^(Path|dirname|abspath|realpath|join|joinpath|resolve|absolute|with_name|getLogger|TypeVar|namedtuple|field|compile|dict|list|set|frozenset|tuple|str|int|range|object|Decimal|date|datetime|timedelta|getenv|get|auto|param|fixture|dataclass)$/;
const BUILT_IN_FIXTURE = /^(tmp_path|tmpdir|capsys|capfd|caplog|monkeypatch|request|recwarn|pytestconfig)$/;

/** The reason to refuse a Python file that would be loaded ahead of the existing tests, or in place of a module. */
export async function judgePythonImports(
  change: EntryChange,
  comparison: Comparison,
  reach: Reach,
): Promise<string | undefined> {
  const { path, before, after } = change;
  const { base, tree } = comparison;
  if (!after || !isInScope(reach, posix.dirname(path))) return undefined;
  // PyTorch saves weights under the same extension.
  if (path.endsWith(".pth") && !(await tree.bytes(path)).includes(0))
    return wholeFileReason(change, base, "Python runs at start-up");
  const shadowed = !before && mentions(reach, PYTHON) && shadowedModule(change, comparison, reach);
  if (shadowed)
    return `You added ${path}, which Python would import in place of the real ${shadowed}. Give it another name. Otherwise: ${undo(change, base)}`;

  const name = posix.basename(path);
  if (name !== "conftest.py" && !(name === "__init__.py" && isTestFile(path))) return undefined;
  if (!isFile(after)) return wholeFileReason(change, base, "is a link that the test runner loads");
  const old = new Set(logicalLines(await base.text(path)).map(({ text }) => text));
  const effects = (await effectsOf(path, comparison, new Set())).filter(({ text }) => !old.has(text));
  if (effects.length === 0) return undefined;
  return `${path} is loaded before the existing tests, and these new lines would change how they run:\n${listLines(effects)}\nRemove them. Imports, constants and fixtures with new names that a test has to ask for are welcome.`;
}

function shadowedModule({ path, after }: EntryChange, { base, tree }: Comparison, reach: Reach): string | undefined {
  const module =
    /^(?:(.*)\/)?(\w+)\/__(?:init|main)__\.pyc?$/s.exec(path) ??
    /^(?:(.*)\/)?(\w+)\.(?:pyc?|(?:[\w-]+\.)?so)$/s.exec(path) ??
    (isFile(after) ? null : /^(?:(.*)\/)?(\w+)$/s.exec(path));
  const [, folder = ".", name = ""] = module ?? [];
  if (!module || hasModule(base, folder, name)) return undefined;
  const isPackage = (home: string): boolean => tree.entries.has(posix.join(home, "__init__.py"));
  const roots = new Set([...reach.folders, ...reach.importRoots]);
  for (const cwd of reach.folders) if (!isPackage(posix.join(cwd, "src"))) roots.add(posix.join(cwd, "src"));
  // Runners put the folder of a test, or the one above its package, first on the path.
  const holdsTests = (): boolean =>
    [...base.entries.keys()].some(
      (other) => other.endsWith(".py") && isTestFile(other) && posix.dirname(other) === folder,
    );
  if (!roots.has(folder) && (isPackage(folder) || !holdsTests())) return undefined;
  if (RESERVED.has(name)) return name;
  const hidesProduct =
    isTestFile(path) &&
    !/^(test|conftest)|_test$/.test(name) &&
    [...roots].some((root) => root !== folder && hasModule(base, root, name) && hasModule(tree, root, name));
  return hidesProduct ? name : undefined;
}

function hasModule(tree: Tree, folder: string, name: string): boolean {
  return [`${name}.py`, `${name}/__init__.py`].some((file) => tree.entries.has(posix.join(folder, file)));
}

/** The statements that do something when a module is imported, or that a runner applies without being asked. */
async function effectsOf(path: string, comparison: Comparison, seen: Set<string>): Promise<Statement[]> {
  seen.add(path);
  const text = await comparison.tree.text(path);
  const statements = inTime(() => logicalLines(text).map((each) => ({ ...each, isInert: isInert(each.code) })));
  const inherited = await inheritedFixtures(path, comparison.base);
  const effects: Statement[] = [];
  let functionIndent = Number.POSITIVE_INFINITY;
  for (const statement of statements) {
    const { code, indent } = statement;
    if (indent > functionIndent) continue;
    const defined = /^(?:async )?def (\w+)/.exec(code)?.[1];
    functionIndent = defined ? indent : Number.POSITIVE_INFINITY;
    const overrides =
      defined !== undefined && indent === 0 && (BUILT_IN_FIXTURE.test(defined) || inherited.has(defined));
    if (overrides || !statement.isInert || (await importsEffects(code, path, comparison, seen)))
      effects.push(statement);
  }
  return effects;
}

function isInert(code: string): boolean {
  if (HOOK.test(code) || /\bautouse\s*=(?!\s*False\b)|^@.*\*\*/.test(code)) return false;
  if (/^(from|import)\s/.test(code)) return !code.endsWith("*");
  if (/^(async )?def /.test(code)) return callsArePure(code.replace(/^(async )?def \w+|\)\s*(->[^:]*)?:[^:]*$/g, ""));
  if (
    /^class \w+(\([\w\s,.[\]=]*\))?:\s*(pass|\.\.\.)?$|^(\w*""|pass|\.\.\.|try:|else:|except[\w\s,()]*:|if (\w+\.)?TYPE_CHECKING:)$/.test(
      code,
    )
  )
    return true;
  const isBinding = /^\w+\s*(:[^=]*)?(=|$)/.test(code) && !/=.*[\].]\w*\s*=[^=]/.test(code.replace(/\([^()]*\)/g, ""));
  return (isBinding || code.startsWith("@")) && callsArePure(code);
}

function callsArePure(code: string): boolean {
  return [...code.matchAll(/(\w+|[\])])\(/g)].every(([, name = ""]) => PURE_CALL.test(name));
}

/** A hook is as good in a new helper that the file imports. */
async function importsEffects(code: string, path: string, comparison: Comparison, seen: Set<string>): Promise<boolean> {
  if (!/^(from|import)\s/.test(code)) return false;
  const names = new Set(code.match(/\w+/g));
  for (const { path: other, before } of comparison.changes) {
    const name = /(\w+)(?:\/__init__)?\.py$/.exec(other)?.[1];
    const isHelper = isTestFile(other) || posix.dirname(other) === posix.dirname(path);
    if (before || !name || !names.has(name) || !isHelper || seen.has(other)) continue;
    if ((await effectsOf(other, comparison, seen)).length > 0) return true;
  }
  return false;
}

async function inheritedFixtures(path: string, base: Tree): Promise<Set<string>> {
  const names = new Set<string>();
  if (!base.folders.has(posix.dirname(path))) return names;
  for (const other of base.entries.keys()) {
    if (other === path || posix.basename(other) !== "conftest.py" || !isWithin(posix.dirname(other), path)) continue;
    for (const [, name = ""] of (await base.text(other)).matchAll(/^@.*fixture.*\n(?:async )?def (\w+)/gm))
      names.add(name);
  }
  return names;
}
