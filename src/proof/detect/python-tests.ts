import { posix } from "node:path";
import { shellQuote } from "../../workspace/command.js";
import { type Project, quotePath } from "./project.js";

export interface PythonTests {
  readonly usesPytest: boolean;
  /** Each is the arguments of one `python` command. */
  readonly runs: readonly string[];
}

const TEST_FILE = /(^|\/)(test_[^/]*|[^/]*_test|tests?)\.py$/;
const COLLECTED_BY_PYTEST = /(^|\/)(test_[^/]*|[^/]*_test)\.py$/;
const NOT_OURS =
  /(^|\/)(\.[^/]+|venv|node_modules|site-packages|vendor|third_party|fixtures|testdata|examples?|docs?)\//;
const PYTEST_STYLE = /^((async )?def test|(import|from) pytest\b|class Test\w*(\((object)?\))?:)/m;
const CONFIGURATIONS = ["pyproject.toml", "setup.cfg", "tox.ini"];

/** Otherwise one file that cannot be imported keeps every other test out of the baseline. */
const PYTEST = "-m pytest --continue-on-collection-errors";

/** Past this many files the style is not worth reading for, as pytest runs both kinds. */
const MAX_FILES_READ = 200;

/** Without a manifest, only tests in the usual places make a project a Python project. */
export async function findPythonTests(
  project: Project,
  clues: { hasManifest: boolean; requiresPytest: boolean },
): Promise<PythonTests> {
  const ours = project.paths.filter((path) => path.endsWith(".py") && !NOT_OURS.test(path));
  const files = ours.filter((path) => TEST_FILE.test(path));
  const isPython = clues.hasManifest || files.some((path) => /^(tests?\/|[^/]*$)/.test(path));
  if (await configuresPytest(project)) return { usesPytest: true, runs: [PYTEST] };
  // With nothing to run, unittest passes before Python 3.12.
  if (!isPython || files.length === 0) return { usesPytest: false, runs: [] };

  const hasConftest = ours.some((path) => posix.basename(path) === "conftest.py");
  if (clues.requiresPytest || hasConftest) return pytest(files);
  if (project.has("manage.py")) return { usesPytest: false, runs: ["manage.py test -v 2"] };
  if (files.length > MAX_FILES_READ) return pytest(files);
  const suites: string[] = [];
  for (const file of files) {
    const text = await project.text(file);
    if (PYTEST_STYLE.test(text)) return pytest(files);
    if (/\bunittest\b|^\s+(async )?def test/m.test(text)) suites.push(file);
  }
  return { usesPytest: false, runs: unittestRuns(project, suites) };
}

async function configuresPytest(project: Project): Promise<boolean> {
  const texts = await Promise.all(CONFIGURATIONS.map((name) => project.text(name)));
  return project.has("pytest.ini") || texts.some((text) => /^\[(tool[.:])?pytest[\].]/m.test(text));
}

function pytest(files: readonly string[]): PythonTests {
  const named = files.some((file) => COLLECTED_BY_PYTEST.test(file)) ? [] : files.map(quotePath);
  return { usesPytest: true, runs: [[PYTEST, ...named].join(" ")] };
}

/** Discovery enters only packages, so each folder without `__init__.py` needs a run that starts there. */
function unittestRuns(project: Project, files: readonly string[]): string[] {
  const roots = files.map((file) => {
    let start = posix.dirname(file);
    let top = start;
    while (top !== "." && project.has(`${top}/__init__.py`)) [start, top] = [top, posix.dirname(top)];
    return { start, top, pattern: posix.basename(file).startsWith("test") ? undefined : "*_test.py" };
  });
  const runs = roots.map(({ start, top, pattern }) => {
    const startsAtTop = roots.some((other) => other.start === top && other.pattern === pattern);
    const where = startsAtTop ? `-s ${quotePath(top)}` : `-s ${quotePath(start)} -t ${quotePath(top)}`;
    return `-m unittest discover -v ${where}${pattern ? ` -p ${shellQuote(pattern)}` : ""}`;
  });
  return [...new Set(runs)];
}
