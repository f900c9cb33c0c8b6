import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { damagedValue, runs } from "../../../test/support/damage.js";
import { ConfigurationError } from "../../core/errors.js";
import { shellQuote } from "../../workspace/command.js";
import { detectCommands } from "./detect.js";

/** With no program on PATH, so that nothing depends on what the machine has. */
function detect(files: Record<string, string | Uint8Array>) {
  const read = async (path: string) => (files[path] === undefined ? undefined : Buffer.from(files[path]));
  return detectCommands({ paths: Object.keys(files), read }, { PATH: "/nonexistent" });
}

const manifest = (fields = {}) => JSON.stringify({ scripts: { test: "jest" }, dependencies: { a: "1" }, ...fields });
const SUITE = "import unittest\nclass T(unittest.TestCase):\n    def test_a(self): pass\n";

test("a project with no manifest has no checks", async () => {
  expect(await detect({ "README.md": "" })).toEqual({ setup: [], checks: [] });
});

test("each ecosystem at the root is checked, and Make only when no other is", async () => {
  const Makefile = "test:\n\ttrue\n";
  const { checks } = await detect({ "package.json": manifest(), "go.mod": "", "Cargo.toml": "", Makefile });
  expect(checks).toEqual(["npm test -- --verbose", "go test -v -count=1 ./...", "cargo test --no-fail-fast"]);
  expect((await detect({ "package.json": "{}", Makefile })).checks).toEqual(["make test"]);
});

test.each([
  ["package.json", "{"],
  ["package.json", "[]"],
  ["pyproject.toml", "[project\n"],
  ["Cargo.toml", "<<<<<<< HEAD\n"],
])("a broken %s is named", async (name, text) => {
  await expect(detect({ [name]: text })).rejects.toThrow(ConfigurationError);
  await expect(detect({ [name]: text })).rejects.toThrow(name);
});

test.each(["utf8", "utf16le"] as const)(
  "manifests in %s with a BOM and CRLF read like clean ones",
  async (encoding) => {
    const files = { "package.json": manifest(), "Cargo.toml": "[workspace]\n", "requirements.txt": "pytest\n" };
    const saved = Object.entries(files).map(([name, text]) => [
      name,
      Buffer.from(`\uFEFF${text.replaceAll("\n", "\r\n")}`, encoding),
    ]);
    const tests = { "test_a.py": SUITE };
    expect(await detect({ ...Object.fromEntries(saved), ...tests })).toEqual(await detect({ ...files, ...tests }));
  },
);

test("any text reaches a command as one word", () => {
  const words = fc.sample(fc.string(), 200);
  const printed = execFileSync("sh", ["-c", `printf '%s\\0' ${words.map(shellQuote).join(" ")}`], { encoding: "utf8" });
  expect(printed.split("\0").slice(0, -1)).toEqual(words);
});

describe("Node", () => {
  test.each([
    ["jest --ci", {}, "npm test -- --verbose"],
    ["tsc && TZ=UTC vitest run", { "pnpm-lock.yaml": "" }, "pnpm test --reporter=verbose"],
    ["vitest run", { "vitest.config.ts": "reporters: ['junit']" }, "npm test"],
    ["jest && eslint .", {}, "npm test"],
  ])("%s is asked to name its tests only where that is safe", async (script, files, check) => {
    const { checks } = await detect({ "package.json": JSON.stringify({ scripts: { test: script } }), ...files });
    expect(checks).toEqual([check]);
  });

  test.each([
    [undefined, {}, "npm install --no-package-lock"],
    [undefined, { "package-lock.json": "" }, "npm ci"],
    [undefined, { "pnpm-lock.yaml": "" }, "pnpm install --frozen-lockfile"],
    ["pnpm@10.0.0", { "package-lock.json": "" }, "pnpm install --no-lockfile"],
    [undefined, { "yarn.lock": "# yarn lockfile v1" }, "yarn install --frozen-lockfile"],
    [undefined, { "yarn.lock": "__metadata:\n" }, "yarn install --immutable"],
    ["yarn@4.0.0", {}, "npm install --no-package-lock"],
  ])("packageManager %s beside %j installs with %s", async (packageManager, files, install) => {
    const { setup } = await detect({ "package.json": manifest({ packageManager }), ...files });
    expect(setup).toEqual([expect.stringContaining(install)]);
  });

  test.each([
    [{ test: 'echo "Error: no test specified" && exit 1' }, []],
    [{ test: "exit 0" }, []],
    [{ test: "echo start && jest" }, ["npm test -- --verbose"]],
    [{ test: "jest", lint: "eslint", build: "tsc", typecheck: "tsc" }, ["npm run typecheck", "npm test -- --verbose"]],
    [{ test: "npm run typecheck && jest", typecheck: "tsc" }, ["npm test -- --verbose"]],
    [{ test: "node --test dist/", build: "tsc" }, ["npm run build", "npm test"]],
    [{ test: "node --test dist/", build: "tsc", pretest: "npm run build" }, ["npm test"]],
  ])("the scripts %j are checked by %j", async (scripts, checks) => {
    expect(await detect({ "package.json": JSON.stringify({ scripts }) })).toEqual({
      setup: [expect.stringMatching(/^if grep .* then npm install/)],
      checks,
    });
  });

  test("a workspace with no test script of its own checks its members", async () => {
    const { checks } = await detect({
      "package.json": "{}",
      "pnpm-workspace.yaml": "packages: ['./packages/*', '!packages/old']",
      "packages/my app/package.json": manifest(),
      "packages/old/package.json": manifest(),
      "packages/untested/package.json": "{}",
    });
    expect(checks).toEqual(["cd 'packages/my app' && pnpm test --verbose"]);
  });
});

describe("Python", () => {
  test.each([
    [{ "tests/test_a.py": "def test_a(): pass" }, ["-m pytest --continue-on-collection-errors"]],
    [{ "tests.py": "def test_a(): pass" }, ["-m pytest --continue-on-collection-errors tests.py"]],
    [{ "tests/test_a.py": SUITE, "tox.ini": "[pytest]" }, ["-m pytest --continue-on-collection-errors"]],
    [{ "tests/test_a.py": SUITE }, ["-m unittest discover -v -s tests"]],
    [{ "test_a.py": SUITE, "tests/__init__.py": "", "tests/test_b.py": SUITE }, ["-m unittest discover -v -s ."]],
    [{ "app/tests.py": SUITE, "manage.py": "" }, ["manage.py test -v 2"]],
    [{ "test/fixtures/test_a.py": SUITE }, []],
    [{ "pyproject.toml": "[project]" }, []],
  ])("%j is run by %j", async (files, runs) => {
    const { checks } = await detect(files);
    expect(checks.map((check) => check.replace(/.*python3? /, ""))).toEqual(runs);
  });

  test("a linter among the requirements is no reason to install", async () => {
    expect((await detect({ "requirements-dev.txt": "# tools\nruff\n", "test_a.py": SUITE })).setup).toEqual([
      expect.stringMatching(/^if /),
    ]);
  });

  test.each([
    [{ "requirements.txt": "-r more/a.txt", "more/a.txt": "-r ../requirements.txt\nflask" }, "-r requirements.txt"],
    [{ "pyproject.toml": '[project]\ndependencies = ["flask>=3"]' }, "'flask>=3'"],
    [{ "pyproject.toml": '[build-system]\n[project.optional-dependencies]\ntest = ["a"]' }, "-e '.[test]'"],
    [{ "setup.py": "setup(install_requires=load())" }, "-e ."],
  ])("%j is installed with %s", async (files, wanted) => {
    const { setup } = await detect({ ...files, "test_a.py": SUITE });
    expect(setup.at(-1)).toBe(`.venv/bin/python -m pip install --disable-pip-version-check ${wanted}`);
  });
});

test.each([
  [{ "go.work": "use (\n\t./a // b\n\t../c\n)", "a/go.mod": "" }, ["go test -v -count=1 ./a/..."]],
  [{ "Cargo.toml": "[workspace]", "Cargo.lock": "" }, ["cargo test --no-fail-fast --workspace --locked"]],
  [{ "pom.xml": "", mvnw: "", ".mvn/wrapper/maven-wrapper.properties": "" }, [expect.stringMatching(/^sh \.\/mvnw /)]],
  [{ Makefile: "all check: a\n\ttrue" }, ["make check"]],
  [{ Makefile: ".PHONY: a test\ntest:\n\ttrue", "test/a": "" }, ["make test"]],
  [{ Makefile: "test := 1\n# test:\nunit-test:\n\techo test: x" }, []],
])("%j is checked by %j", async (files, checks) => {
  expect((await detect(files)).checks).toEqual(checks);
});

test("a test script of many echoes is told from a placeholder at once", async () => {
  const checksOf = async (last: string) =>
    (await detect({ "package.json": manifest({ scripts: { test: "echo a && ".repeat(60) + last } }) })).checks;
  expect([await checksOf("mocha"), await checksOf("exit 1")]).toEqual([["npm test"], []]);
});

test("a damaged package.json is refused, or gives a package manager's commands", async () => {
  const sample = JSON.parse(manifest({ packageManager: "pnpm@9", workspaces: ["packages/*", "!packages/b"] }));
  const holds = fc.asyncProperty(damagedValue([sample]), async (value) => {
    const found = await detect({ "package.json": JSON.stringify(value), "packages/a/package.json": manifest() }).catch(
      (error: unknown) => expect(error).toBeInstanceOf(ConfigurationError),
    );
    for (const check of found ? found.checks : []) expect(check).toMatch(/^(cd packages\/a && )?p?npm test/);
  });
  await fc.assert(holds, runs(300));
});
