import { existsSync, readdirSync, readFileSync, statSync, symlinkSync, utimesSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, type TestContext, test } from "vitest";
import { detectCommands } from "../../src/proof/detect/detect.js";
import { runShell } from "../../src/workspace/process.js";
import { type Files, tempDir, writeFiles } from "../support/files.js";
import { needProgram } from "../support/needs.js";

/** Every project computes 2 - 3 where its test expects 2 + 3. */
const BUG = "a - b";
const FIX = "a + b";

const OFFLINE = {
  CI: "true",
  YARN_ENABLE_NETWORK: "false",
  YARN_ENABLE_TELEMETRY: "false",
  PIP_NO_INDEX: "1",
  UV_OFFLINE: "1",
  POETRY_KEYRING_ENABLED: "false",
  GOPROXY: "off",
  GOTOOLCHAIN: "local",
  CARGO_NET_OFFLINE: "true",
};

async function run(cwd: string, commands: string[]) {
  let output = "";
  for (const command of commands) {
    const result = await runShell(command, { cwd, env: { ...process.env, ...OFFLINE }, timeoutMs: 240_000 });
    output += `$ ${command}\n${result.output}`;
    if (result.exitCode !== 0) return { passed: false, output };
  }
  return { passed: true, output };
}

async function expectPass(cwd: string, commands: string[]) {
  const { passed, output } = await run(cwd, commands);
  expect(passed, output).toBe(true);
}

function detect(dir: string) {
  const paths = readdirSync(dir, { recursive: true, encoding: "utf8" });
  const files = paths.filter((path) => statSync(join(dir, path)).isFile());
  return detectCommands({ paths: files, read: async (path) => readFileSync(join(dir, path)) }, process.env);
}

/** `prepare` is what the project's author ran before committing, such as making a lockfile. */
async function redThenGreen(files: Files, prepare: string[] = []) {
  const dir = join(tempDir(), "mon café");
  writeFiles(dir, files);
  await expectPass(dir, prepare);
  const { setup, checks } = await detect(dir);
  await expectPass(dir, setup);
  const red = await run(dir, checks);
  expect(red.passed, red.output).toBe(false);
  for (const [name, text] of Object.entries(files)) {
    if (typeof text === "string" && text.includes(BUG)) writeFiles(dir, { [name]: text.replace(BUG, FIX) });
  }
  await expectPass(dir, checks);
  return { dir, setup, checks };
}

const nodeProject = (packageManager?: string) => ({
  "package.json": JSON.stringify({
    name: "calc",
    packageManager,
    scripts: { test: "node test.js" },
    devDependencies: { five: "file:./five" },
  }),
  "five/package.json": JSON.stringify({ name: "five", version: "1.0.0" }),
  "five/index.js": "module.exports = 5;",
  "calc.js": `module.exports = (a, b) => ${BUG};`,
  "test.js": 'require("node:assert").equal(require("./calc.js")(2, 3), require("five"));',
});

test.for(["npm", "pnpm", "yarn"])("%s with a lockfile", async (manager, context) => {
  needProgram(context, manager);
  const { checks } = await redThenGreen(nodeProject(), [`CI=false ${manager} install`, "rm -r node_modules"]);
  expect(checks).toEqual([`${manager} test`]);
});

test.for(["npm", "pnpm", "yarn"])("%s without a lockfile does not make one", async (manager, context) => {
  needProgram(context, manager);
  const version = (await run(tempDir(), [`${manager} --version`])).output.trim().split("\n").at(-1);
  const { dir } = await redThenGreen(nodeProject(`${manager}@${version}`));
  expect(readdirSync(dir).filter((name) => name.includes("lock"))).toEqual([]);
});

test("yarn berry", async (context) => {
  const bin = tempDir();
  symlinkSync(needProgram(context, "yarn-berry"), join(bin, "yarn"));
  const { PATH } = process.env;
  process.env.PATH = `${bin}${delimiter}${PATH}`;
  context.onTestFinished(() => {
    process.env.PATH = PATH;
  });
  const { setup } = await redThenGreen(nodeProject(), ["yarn install --no-immutable", "rm -r .pnp.* .yarn"]);
  expect(setup).toEqual(["yarn install --immutable"]);
});

const CALC = `def add(a, b):\n    return ${BUG}\n`;
const PYTEST = "from calc import add\ndef test_add():\n    assert add(2, 3) == 5\n";
const UNITTEST = `import unittest
from calc import add
class AddTest(unittest.TestCase):
    def test_add(self):
        self.assertEqual(add(2, 3), 5)
`;
const PYPROJECT = '[project]\nname = "calc"\nversion = "1"\nrequires-python = ">=3.9"\n';

test.for<[string, Files]>([
  ["without __init__.py", { "calc.py": CALC, "tests/test_calc.py": UNITTEST }],
  ["with __init__.py", { "calc.py": CALC, "tests/__init__.py": "", "tests/test_calc.py": UNITTEST }],
  ["below a plain folder", { "calc.py": CALC, "tests/__init__.py": "", "tests/unit/calc_test.py": UNITTEST }],
  ["in a src layout", { "src/calc/__init__.py": CALC, "tests/test_calc.py": UNITTEST, "pyproject.toml": PYPROJECT }],
])("unittest %s", async ([, files], context) => {
  needProgram(context, "python3");
  expect(readdirSync((await redThenGreen(files)).dir)).not.toContain(".venv");
});

test("pytest that is already installed needs no set-up", async (context) => {
  needProgram(context, "pytest");
  const files = { "src/calc.py": CALC, "tests/test_calc.py": PYTEST, "requirements.txt": "pytest>=6\n" };
  expect(readdirSync((await redThenGreen(files)).dir)).not.toContain(".venv");
});

test("an installed package of the wrong version needs set-up", async (context) => {
  needProgram(context, "pytest");
  expect((await detect(tempDir({ "test_calc.py": PYTEST, "requirements.txt": "pytest<2\n" }))).setup).toContainEqual(
    expect.stringMatching(/^\.venv.* pip install/),
  );
});

test("a missing requirement is installed in a .venv", async (context) => {
  needProgram(context, "python3");
  const files = {
    "calc.py": `import five\n${CALC}`,
    "test_calc.py": UNITTEST,
    "requirements.txt": "--find-links .\nfive\n",
    "wheel/five.py": "",
    "wheel/five-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: five\nVersion: 1\n",
    "wheel/five-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    "wheel/five-1.dist-info/RECORD": "",
  };
  const { dir } = await redThenGreen(files, ["cd wheel && python3 -m zipfile -c ../five-1-py3-none-any.whl *"]);
  expect(readFileSync(join(dir, ".venv/.gitignore"), "utf8")).toBe("*\n");
});

test.for([
  ["uv", "package"],
  ["poetry", "package-mode"],
] as const)("%s", async ([manager, setting], context) => {
  needProgram(context, manager);
  const pyproject = `${PYPROJECT}[tool.${manager}]\n${setting} = false\n`;
  const files = { "calc.py": CALC, "tests/test_calc.py": UNITTEST, "pyproject.toml": pyproject };
  expect((await redThenGreen(files, [`${manager} lock`])).checks).toEqual([expect.stringContaining(`${manager} run`)]);
});

test("the check leaves no .pyc file to hide an edit made in the same second", async (context) => {
  needProgram(context, "python3");
  const dir = tempDir({ "test_calc.py": UNITTEST });
  const save = (text: string) => {
    writeFiles(dir, { "calc.py": text });
    utimesSync(join(dir, "calc.py"), 1e9, 1e9);
  };
  save(CALC.replace(BUG, FIX));
  await expectPass(dir, (await detect(dir)).checks);
  save(CALC);
  expect((await run(dir, (await detect(dir)).checks)).output).toContain("-1 != 5");
});

test("Go", async (context) => {
  needProgram(context, "go");
  await redThenGreen({
    "go.mod": "module calc\n\ngo 1.19\n",
    "sub/calc.go": `package sub\nfunc Add(a, b int) int { return ${BUG} }\n`,
    "sub/calc_test.go":
      'package sub\nimport "testing"\nfunc TestAdd(t *testing.T) { if Add(2, 3) != 5 { t.Fail() } }\n',
  });
});

test("Cargo, with the bug in a member of the workspace", async (context) => {
  needProgram(context, "cargo");
  const crate = (name: string) => `[package]\nname = "${name}"\nversion = "1.0.0"\n`;
  const files = {
    "Cargo.toml": `${crate("app")}[workspace]\nmembers = ["calc"]\n`,
    "src/lib.rs": "",
    "calc/Cargo.toml": crate("calc"),
    "calc/src/lib.rs": `pub fn add(a: i32, b: i32) -> i32 { ${BUG} }\n#[test]\nfn adds() { assert_eq!(add(2, 3), 5); }\n`,
  };
  await redThenGreen(files, ["cargo generate-lockfile"]);
});

test("Make, with a folder named like the target", async (context) => {
  needProgram(context, "make");
  await redThenGreen({ Makefile: "test:\n\tsh test/calc.sh\n", "test/calc.sh": `a=2 b=3; [ $((${BUG})) = 5 ]` });
});

/** The pom's way to name an artifact in Debian's repository, which has one numbered version of each. */
function debianArtifact(context: TestContext, group: string, name: string) {
  const folder = join("/usr/share/maven-repo", ...group.split("."), name);
  if (!existsSync(folder) && !process.env.CI) context.skip(`Debian's ${name} is not installed`);
  const version = readdirSync(folder).find((entry) => /^\d/.test(entry));
  return `<groupId>${group}</groupId><artifactId>${name}</artifactId><version>${version}</version>`;
}

test("Maven", async (context) => {
  needProgram(context, "mvn");
  needProgram(context, "javac");
  const plugins = ["resources", "compiler", "surefire"].map(
    (name) => `<plugin>${debianArtifact(context, "org.apache.maven.plugins", `maven-${name}-plugin`)}</plugin>`,
  );
  await redThenGreen({
    ".mvn/maven.config": "--offline\n-Dmaven.repo.local=/usr/share/maven-repo\n",
    // Builds this short end before the optimising compiler pays for itself.
    ".mvn/jvm.config": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    "pom.xml": `<project>
      <modelVersion>4.0.0</modelVersion><groupId>calc</groupId><artifactId>calc</artifactId><version>1</version>
      <properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
      <dependencies><dependency>${debianArtifact(context, "junit", "junit")}</dependency></dependencies>
      <build><plugins>${plugins.join("")}</plugins></build>
    </project>`,
    "src/main/java/Calc.java": `class Calc { static int add(int a, int b) { return ${BUG}; } }`,
    "src/test/java/CalcTest.java":
      "public class CalcTest { @org.junit.Test public void adds() { org.junit.Assert.assertEquals(5, Calc.add(2, 3)); } }",
  });
});
