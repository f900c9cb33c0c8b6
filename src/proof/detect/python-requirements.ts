import { posix } from "node:path";
import { shellQuote } from "../../workspace/command.js";
import { type Project, quotePath } from "./project.js";
import type { TomlStrings } from "./toml.js";

export interface Requirements {
  /** What the code and its tests need. An entry that is no plain requirement, such as a URL, is never satisfied. */
  readonly needed: readonly string[];
  /** The arguments of `pip install` that bring them. */
  readonly pipArguments: readonly string[];
  readonly extras: readonly string[];
  readonly groups: readonly string[];
}

const TEST_SETS = ["test", "tests", "testing", "dev"];
const REQUIREMENTS_FILE =
  /^(requirements([-_.](dev|tests?))?|(dev|tests?)[-_]requirements|requirements\/(base|dev|tests?)|tests?\/requirements)\.txt$/;

/** Listed for developers but of no use to a test run, so their absence is no reason to need a network. */
const TOOLING =
  /^(black|build|flake8|ipython|isort|mkdocs|mypy|nox|pre.commit|pylint|pyright|ruff|sphinx|tox|twine|types|wheel)\b/i;

/** Stands for requirements that only the project's build can work out. */
const COMPUTED = ".";

export function isPythonManifest(path: string): boolean {
  return ["pyproject.toml", "setup.py", "setup.cfg", "manage.py"].includes(path) || REQUIREMENTS_FILE.test(path);
}

export async function readRequirements(project: Project, pyproject: TomlStrings): Promise<Requirements> {
  const listed = (key: string): readonly string[] => pyproject.get(key) ?? [];
  const extras = TEST_SETS.filter((name) => pyproject.has(`project.optional-dependencies.${name}`));
  const groups = TEST_SETS.filter((name) => pyproject.has(`dependency-groups.${name}`));
  const files = project.paths.filter((path) => REQUIREMENTS_FILE.test(path));
  const fromFiles = (await Promise.all(files.map((file) => readRequirementsFile(project, file, new Set())))).flat();
  const runtime = [...listed("project.dependencies"), ...(await legacyRequirements(project, pyproject))];
  const optional = extras.flatMap((name) => listed(`project.optional-dependencies.${name}`));
  const grouped = groups.flatMap((name) => listed(`dependency-groups.${name}`));

  const isPackage = pyproject.has("build-system") || project.has("setup.py");
  const own = isPackage
    ? ["-e", shellQuote(extras.length > 0 ? `.[${extras.join(",")}]` : ".")]
    : [...runtime, ...optional].map(shellQuote);
  return {
    needed: [...runtime, ...[...optional, ...grouped, ...fromFiles].filter((entry) => !TOOLING.test(entry))],
    pipArguments: [...files.map((file) => `-r ${quotePath(file)}`), ...own, ...grouped.map(shellQuote)],
    extras,
    groups,
  };
}

async function readRequirementsFile(project: Project, path: string, seen: Set<string>): Promise<string[]> {
  if (seen.has(path)) return [];
  seen.add(path);
  const entries: string[] = [];
  for (const raw of (await project.text(path)).replaceAll("\\\n", " ").split("\n")) {
    const line = raw.replace(/(^|\s)(#|--hash\b).*/, "").trim();
    const included = /^(?:-r|--requirement)[ =]*(.+)/.exec(line)?.[1];
    const isProjectItself = /^(-e\s*)?\.\/?(\[.*\])?$/.test(line);
    const isOption = /^-(?!e|-editable)/.test(line);
    if (included) entries.push(...(await readRequirementsFile(project, posix.join(path, "..", included), seen)));
    else if (line && !isProjectItself && !isOption) entries.push(line);
  }
  return entries;
}

/** From setup.py, setup.cfg and Poetry's own tables. */
async function legacyRequirements(project: Project, pyproject: TomlStrings): Promise<string[]> {
  const setupPy = await project.text("setup.py");
  const literal = /install_requires\s*=\s*\[((?:\s|,|#.*\n|"[^"\n]*"|'[^'\n]*')*)\]\s*[,)]/.exec(setupPy)?.[1];
  const strings = [...(literal ?? "").matchAll(/#.*|(["'])(.*?)\1/g)].map(([, , text = ""]) => text);
  const block = /^install_requires[ \t]*=(.*(?:\n[ \t].*)*)/m.exec(await project.text("setup.cfg"))?.[1] ?? "";
  const lines = block.split("\n").map((line) => line.replace(/(^|\s)#.*/, "").trim());
  const isComputed =
    (literal === undefined && setupPy.includes("install_requires")) ||
    [...pyproject.keys()].some((key) => /^tool\.poetry\.dependencies\.(?!python$)/.test(key));
  return [...strings, ...lines, ...(isComputed ? [COMPUTED] : [])].filter(Boolean);
}
