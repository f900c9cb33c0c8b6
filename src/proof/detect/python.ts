import type { Environment } from "../../core/environment.js";
import { shellQuote } from "../../workspace/command.js";
import type { Detected, Project } from "./project.js";
import { areInstalled, hasUv } from "./python-installed.js";
import { isPythonManifest, type Requirements, readRequirements } from "./python-requirements.js";
import { findPythonTests } from "./python-tests.js";
import { readToml } from "./toml.js";

interface Interpreter {
  readonly setup: string[];
  readonly python: string;
}

/** Python trusts a .pyc file whose source has the same size and the same time to the second, which hides a quick edit. */
const NO_BYTECODE = "PYTHONDONTWRITEBYTECODE=1";

/** Ahead of any installed copy of the project, such as an editable install of another checkout. */
const SRC_FIRST = 'PYTHONPATH="$PWD/src${PYTHONPATH:+:$PYTHONPATH}"';

const CREATE_VENV = "test -d .venv || { python3 -m venv --system-site-packages .venv && echo '*' > .venv/.gitignore; }";

const PIP_INSTALL = ".venv/bin/python -m pip install --disable-pip-version-check";

/** Prints nothing before Python 3.11. `-I` keeps the project's own modules from being imported. */
const PRINT_DEPENDENCIES = `python3 -Ic 'import tomllib; print(*tomllib.load(open("pyproject.toml", "rb"))["project"]["dependencies"], sep="\\n")' 2>/dev/null`;

export async function detectPython(project: Project, env: Environment): Promise<Detected | undefined> {
  const pyproject = await project.parse("pyproject.toml", readToml);
  const requirements = await readRequirements(project, pyproject);
  const requiresPytest = requirements.needed.some((entry) => /^pytest\b/i.test(entry));
  const hasManifest = project.paths.some(isPythonManifest);
  const tests = await findPythonTests(project, { hasManifest, requiresPytest });
  // A requirements.txt without tests mostly serves the docs or a script of another ecosystem's project.
  if (tests.runs.length === 0 && !pyproject.has("project") && !pyproject.has("tool.poetry")) return undefined;

  const { setup, python } = await interpreter(project, requirements, tests.usesPytest, env);
  const hasSrcLayout = project.paths.some((path) => /^src\/.*\.py$/.test(path));
  const variables = hasSrcLayout ? `${SRC_FIRST} ${NO_BYTECODE}` : NO_BYTECODE;
  return { setup, checks: tests.runs.map((run) => `${variables} ${python} ${run}`) };
}

async function interpreter(
  project: Project,
  requirements: Requirements,
  usesPytest: boolean,
  env: Environment,
): Promise<Interpreter> {
  const lacksPytest = async (lockfile: string): Promise<boolean> =>
    usesPytest && !/^name = "pytest"$/m.test(await project.text(lockfile));
  const extras = (flag: string): string => requirements.extras.map((name) => ` ${flag} ${name}`).join("");

  // A uv project is a standard one, so pip can stand in where uv is missing.
  if (project.has("uv.lock") && (await hasUv(env))) {
    const groups = requirements.groups.map((name) => ` --group ${name}`).join("");
    return {
      setup: [`uv sync --frozen${extras("--extra")}${groups}`],
      python: `uv run --frozen${(await lacksPytest("uv.lock")) ? " --with pytest" : ""} python`,
    };
  }
  if (project.has("poetry.lock")) {
    const pytest = (await lacksPytest("poetry.lock")) ? ["poetry run python -m pip install pytest"] : [];
    return { setup: [`poetry install --no-interaction${extras("--extras")}`, ...pytest], python: "poetry run python" };
  }
  const runner = usesPytest ? ["pytest"] : [];
  if (await areInstalled([...requirements.needed, ...runner], env)) {
    const setup = [await ifNewRequirements(project, requirements, runner)];
    return { setup, python: 'PATH="$PWD/.venv/bin:$PATH" python3' };
  }
  // Listing it again would break an install whose requirements are pinned by hash.
  const isListed = requirements.needed.some((entry) => /^pytest(?![\w-])/i.test(entry));
  const wanted = [...requirements.pipArguments, ...(isListed ? [] : runner)].join(" ");
  return {
    setup: [CREATE_VENV, `${PIP_INSTALL} ${wanted}`],
    python: ".venv/bin/python",
  };
}

/** Nothing has to be installed yet, but the work may add a requirement, and a gate's checkout must then install it. */
async function ifNewRequirements(project: Project, { needed }: Requirements, runner: string[]): Promise<string> {
  const lines = [...needed, ...(await project.text("requirements.txt")).split("\n")];
  const known = new Set(lines.flatMap((line) => /^[a-z\d][^\s#]*/i.exec(line) ?? []));
  const listed = `{ ${PRINT_DEPENDENCIES}; cat requirements.txt 2>/dev/null; } | grep -o '^[[:alnum:]][^[:space:]#]*'`;
  // Not a pipe: under pipefail, a file that is missing would decide the answer.
  const isNew = `grep -qvxF ${["", ...known].map((entry) => `-e ${shellQuote(entry)}`).join(" ")} <(${listed})`;
  const wanted = [`-r <(${PRINT_DEPENDENCIES})`, "$(test -f requirements.txt && echo -r requirements.txt)", ...runner];
  return `if ${isNew}; then ${CREATE_VENV} && ${PIP_INSTALL} ${wanted.join(" ")}; fi`;
}
