import { join } from "node:path";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import type { Script } from "../../src/testing/script.js";
import { barriersIn, overflowOf } from "../support/browser.js";
import { dashboard, workflowFiles } from "../support/dashboard.js";
import { edit } from "../support/red-repo.js";
import { issueAt, judgeYaml, reviewOf, SOURCE } from "../support/review-client.js";
import { call } from "../support/scripted.js";

/** A folder to save a picture of each page in. */
const PICTURES = process.env.VITEST_PICTURES;
const HOSTILE = `<img src=x id=planted onerror="alert(1)"><script>alert(2)</script>${"W".repeat(90)}`;

const LOOKS = [
  ["light", "light", 1280],
  ["dark", "dark", 1280],
  ["narrow", "light", 375],
] as const;

/** Checks the page as it stands in each look, once it shows all these texts. */
async function inspect(page: Page, name: string, ...texts: string[]) {
  for (const text of texts) await page.getByText(text).filter({ visible: true }).first().waitFor();
  await page.getByLabel("Loading").first().waitFor({ state: "detached" });
  for (const [look, colorScheme, width] of LOOKS) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 720 });
    await page.evaluate("new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))");
    if (PICTURES) await page.screenshot({ path: join(PICTURES, `${name}-${look}.png`), fullPage: width < 1280 });
    expect.soft(await barriersIn(page), `${name}, ${look}`).toEqual([]);
    expect.soft(await overflowOf(page), `${name}, ${look}`).toBe(0);
  }
  await page.setViewportSize({ width: 1280, height: 720 });
  expect.soft(await page.locator("#planted, body script").count(), name).toBe(0);
}

async function unfold(page: Page, text: string) {
  await page.locator("summary", { hasText: text }).first().click();
}

const PROJECT = {
  "package.json": JSON.stringify({ type: "module", scripts: { test: "node --test" } }),
  "src/total.js": "export function total(prices) {\n  return prices.reduce((sum, price) => sum - price, 1);\n}\n",
  "test/total.test.js": [
    'import assert from "node:assert";\nimport test from "node:test";\nimport { total } from "../src/total.js";',
    'test("adds the prices", () => assert.equal(total([2, 3]), 5));\n',
  ].join("\n"),
  "src/a.js": SOURCE,
  "notes.txt": HOSTILE,
  ".gatework/agents/judge.agent.yaml": judgeYaml(),
  ...workflowFiles({
    ship: {
      description: "Fix, check and release.",
      workspace: { kind: "worktree" },
      steps: [
        { id: "build", prompt: "Mend the total." },
        { id: "tests", needs: ["build"], gate: { run: "npm test" }, on_fail: { back_to: "build", max_rounds: 3 } },
        { id: "syntax", needs: ["tests"], run: "node --check src/total.js" },
        { id: "changelog", needs: ["tests"], run: "git log --format=%s" },
        { id: "sign-off", needs: ["syntax", "changelog"], approval: { message: "Release the fix to production?" } },
      ],
    },
    audit: { on: { schedule: "0 3 29 2 *" }, steps: [{ id: "scan", run: "cat notes.txt; exit 1" }] },
  }),
};

const usage = { input_tokens: 9000, output_tokens: 700 };

/** Its first round mends half of the fault, so the gate fails once. */
const mending = (more: object[]) =>
  [
    { text: "I will read the code first.", calls: [call("Read", { file_path: "src/total.js" })] },
    edit("src/total.js", "sum - price", "sum + price"),
    { text: "The prices were subtracted. They are added now." },
    ...more,
    edit("src/total.js", ", 1)", ", 0)"),
    { text: "The sum also started from 1. It starts from 0 now." },
  ].map((turn) => ({ ...turn, usage }));

test("with nothing to show, each page says what to do next", async (context) => {
  const { page, visitor, mishaps } = await dashboard(context, {});
  await inspect(page, "empty-runs", "No runs yet");
  for (const [name, text] of Object.entries({
    Findings: "No reviews yet",
    Spend: "Nothing spent",
    Schedules: "No schedules",
    Chat: "Ask about this project",
  })) {
    await page.getByRole("link", { name, exact: true }).click();
    await inspect(page, `empty-${name.toLowerCase()}`, text);
  }
  await page.keyboard.press("?");
  await inspect(page, "shortcuts", "Go to Findings");
  await page.goto("/runs?start");
  await inspect(page, "start", "What to fix.");
  const stranger = await visitor();
  await stranger.goto("/");
  await inspect(stranger, "sign-in", "Sign in");
  expect(mishaps).toEqual([]);

  // The checks themselves can fail.
  await stranger.evaluate('document.querySelector("label > span").remove(); document.body.style.width = "2000px"');
  expect(await barriersIn(stranger)).toEqual([expect.stringMatching(/^label: /)]);
  expect(await overflowOf(stranger)).toBeGreaterThan(0);
});

test("each page shows real work, as text, in both themes and on a phone", async (context) => {
  let script: Extract<Script, readonly unknown[]>[number][] = [];
  const { page, mishaps, run, cli } = await dashboard(context, PROJECT, () => script.shift() ?? "Unscripted.");

  const planting = [
    call("Write", { file_path: "page.html", content: HOSTILE }),
    call("Read", { file_path: "notes.txt" }),
  ];
  script = mending([{ text: `It says ${HOSTILE}`, calls: planting }]);
  const fix = await run("fix", { inputs: { task: "The cart's total is wrong" } });
  const audit = await run("audit", { title: HOSTILE });
  script = mending([]);
  const ship = await run("ship", { title: "Fix the cart's total and release it" });
  const issues = [issueAt(2), issueAt(1, HOSTILE, "low"), issueAt(3, "An empty list has no test", "medium")];
  for (const [points, left] of [
    [58, 3],
    [74, 2],
  ] as const) {
    script = [{ calls: [call("Read", { file_path: "src/a.js" })] }, reviewOf(points, issues.slice(0, left))];
    await cli("review", "--agent", "judge", "--model", "haiku");
  }

  await inspect(page, "runs", "<img src=x id=planted", "Waiting", "Failed", "Passed");
  await page.goto(`/runs/${ship}`);
  await inspect(page, "approval", "Release the fix to production?", "tests, round 2");
  await page.goto(`/runs/${audit}/transcript`);
  await inspect(page, "failed", "Resume", "started");

  await page.goto(`/runs/${fix}`);
  await inspect(page, "overview", "checks, round 2", "Goes back to work");
  const open = (name: string) => page.getByRole("link", { name, exact: true }).click();
  await open("Transcript");
  await unfold(page, "notes.txt");
  await page.locator(".tool pre", { hasText: HOSTILE }).waitFor();
  await inspect(page, "transcript", `It says ${HOSTILE}`, "It starts from 0 now.");
  await open("Gates");
  await inspect(page, "gates", "0 passed, 1 failed", "1 passed, 0 failed", "adds the prices");
  await open("Diff");
  await inspect(page, "diff", `+${HOSTILE}`, "+  return prices.reduce((sum, price) => sum + price, 0);");
  await page.getByText(/^git merge gatework\/the-cart/).waitFor();
  await open("Proof");
  await inspect(page, "proof", "The server's key", "What it attests");
  const [saved] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("button", { name: "Download" }).click(),
  ]);
  expect((await cli("verify", await saved.path())).code).toBe(0);

  await open("Findings");
  await unfold(page, "List the reviews");
  await unfold(page, "Divides by zero");
  await inspect(page, "findings", HOSTILE, "src/a.js:2", "58", "74");
  expect(await page.locator(".lines circle").count()).toBe(2);
  await open("Spend");
  await inspect(page, "spend", "haiku", "sonnet");
  await open("Schedules");
  await inspect(page, "schedules", "0 3 29 2 *");

  await open("Chat");
  script = [{ text: "Let me look.", calls: [call("Read", { file_path: "notes.txt" })] }, `The notes say ${HOSTILE}`];
  await page.getByLabel("Message").fill("What do the notes say?");
  await page.keyboard.press("Enter");
  await page.getByText("Cost: $").waitFor();
  await unfold(page, "notes.txt");
  await inspect(page, "chat", `The notes say ${HOSTILE}`, "file_path");
  expect(mishaps).toEqual([]);
});
