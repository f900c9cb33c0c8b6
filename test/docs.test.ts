import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { LANGUAGES, PAGES, type Page, pageOf, snippetsIn, snippetsOf, spansIn } from "./support/manual.js";
import { projectRoot } from "./support/needs.js";

function uncheckedFences(page: Page): string[] {
  const known = Object.values(LANGUAGES).flat();
  return snippetsIn(page)
    .filter(({ language }) => !known.includes(language))
    .map(({ place }) => `${place}: mark the fence as one of ${known.join(", ")}`);
}

test("every fence is of a kind that is checked, or is marked as output", () => {
  expect(PAGES.flatMap(uncheckedFences)).toEqual([]);
  for (const languages of Object.values(LANGUAGES)) expect(snippetsOf(languages)).not.toEqual([]);
});

test.each(["```\nls\n```", "```python\npass\n```", "- Item\n\n  ~~~bash\n  ls\n  ~~~", "Text\n\n    indented"])(
  "the block %j is not passed over",
  (text) => expect(uncheckedFences(pageOf("a.md", text))).toHaveLength(1),
);

/** As GitHub makes them. */
function anchorsOf({ tokens }: Page): string[] {
  const slugs = tokens
    .filter((token) => token.type === "heading")
    .map(({ text }) =>
      text
        .toLowerCase()
        .replace(/[^\p{L}\p{N} _-]/gu, "")
        .replaceAll(" ", "-"),
    );
  return slugs.map((slug, at) => {
    const earlier = slugs.slice(0, at).filter((other) => other === slug).length;
    return earlier === 0 ? slug : `${slug}-${earlier}`;
  });
}

function linksOf(page: Page): { path: string; anchor: string | undefined }[] {
  return page.tokens
    .filter((token) => token.type === "link" || token.type === "image")
    .filter(({ href }) => !/^(https?|mailto):/.test(href))
    .map(({ href }) => href.split("#"))
    .map(([file, anchor]) => ({ path: file ? join(dirname(page.path), file) : page.path, anchor }));
}

function brokenLinks(page: Page): string[] {
  return linksOf(page).flatMap(({ path, anchor }) => {
    if (!existsSync(join(projectRoot, path))) return `${page.path}: there is no ${path}`;
    const target = PAGES.find((each) => each.path === path);
    const isFound = anchor === undefined || (target && anchorsOf(target).includes(anchor));
    return isFound ? [] : `${page.path}: ${path} has no heading #${anchor}`;
  });
}

test("every link leads to a file, and to a heading in it", () => {
  expect(PAGES.flatMap(brokenLinks)).toEqual([]);
});

test.each(["[a](nowhere.md)", "![a](images/none.png)", "[a](cli.md#nowhere)", "| A |\n|---|\n| [a](#nowhere) |"])(
  "the link in %j is broken",
  (text) => expect(brokenLinks(pageOf("docs/agents.md", text))).toHaveLength(1),
);

test("every page can be reached from the README", () => {
  const reached = new Set(["README.md"]);
  for (const from of reached) {
    for (const { path } of PAGES.filter((page) => page.path === from).flatMap(linksOf)) reached.add(path);
  }
  expect(PAGES.map(({ path }) => path).filter((path) => path.startsWith("docs/") && !reached.has(path))).toEqual([]);
});

/** What one part of Gatework tells another. No user sets or reads them. */
const INTERNAL_VARIABLES = ["GIT_PASSWORD", "GIT_USER", "MADE_TOKEN", "VALUES", "VISIT"].map(
  (name) => `GATEWORK_${name}`,
);
const TEMPORAL = "GATEWORK_TEMPORAL_";

/** A webhook's secret takes any suffix. */
const variablesIn = (text: string): string[] =>
  (text.match(/\bGATEWORK_[A-Z\d_]*[A-Z\d]\b(?!\|)/g) ?? []).map((name) => name.replace(/(WEBHOOK_SECRET)_.*/, "$1"));

function variablesOfSource(): Set<string> {
  const read = (path: string): string => readFileSync(join(projectRoot, path), "utf8");
  const code = readdirSync(join(projectRoot, "src"), { recursive: true, encoding: "utf8" })
    .filter((path) => /(?<!\.test)\.ts$/.test(path))
    .map((path) => read(join("src", path)).replace(/^\s*(\/\/|\/?\*).*/gm, ""));
  const ofCluster = [...read("src/cluster/settings.ts").matchAll(/\b(?:read|pem)\("(\w+)"/g)];
  return new Set([...code.flatMap(variablesIn), ...ofCluster.map(([, name]) => TEMPORAL + name)]);
}

/** A table whose first heading is the cluster's prefix lists the rest of each name. */
function variablesOfPage(page: Page): string[] {
  const suffixes = page.tokens
    .filter((token) => token.type === "table" && token.header[0].text === `\`${TEMPORAL}\``)
    .flatMap((table) => table.rows.flatMap(([{ tokens }]) => spansIn({ ...page, tokens })));
  return [...variablesIn(page.text), ...suffixes.map((name) => TEMPORAL + name)];
}

test("the manual names the variables that the source does, and no others", () => {
  const documented = new Set([...PAGES.flatMap(variablesOfPage), ...INTERNAL_VARIABLES]);
  expect([...documented].sort()).toEqual([...variablesOfSource()].sort());
  expect(documented).toContain("GATEWORK_HOME");
});
