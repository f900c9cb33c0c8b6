import { writeFileSync } from "node:fs";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { tabTo } from "../support/browser.js";
import { dashboard, workflowFiles } from "../support/dashboard.js";
import { writeFiles } from "../support/files.js";
import { readJson } from "../support/red-repo.js";
import { call } from "../support/scripted.js";
import { TOKEN } from "../support/server.js";

const PROJECT = workflowFiles({
  quick: { steps: [{ id: "say", run: "echo said-it" }] },
  release: { steps: [{ id: "sign-off", approval: { message: "Release it?" } }] },
  nested: {
    steps: [
      { id: "inner", uses: "quick" },
      { id: "each", for_each: "${{ [1, 2] }}", run: "true" },
    ],
  },
  held: {
    steps: [
      { id: "first", run: "until [ -e go-1 ]; do sleep 0.1; done; echo first-output" },
      { id: "second", needs: ["first"], run: "until [ -e go-2 ]; do sleep 0.1; done; echo second-output" },
    ],
  },
  typed: {
    inputs: {
      who: { required: true },
      times: { type: "integer", default: 2 },
      loud: { type: "boolean", default: true },
      tags: { type: "array" },
    },
    steps: [{ id: "say", run: "true" }],
    outputs: { given: "${{ [inputs.who, inputs.times, inputs.loud, inputs.tags] }}" },
  },
});

const statusIs = (page: Page, status: string) => page.locator(".run-status", { hasText: status }).waitFor();
const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();

test("a run is found and approved by keyboard alone, and another is rejected with a comment", async (context) => {
  const { page, run, mishaps } = await dashboard(context, PROJECT);
  await run("release");
  await page.getByRole("cell", { name: "Waiting" }).waitFor();
  await page.keyboard.press("j");
  await page.keyboard.press("Enter");
  await page.getByRole("button", { name: "Approve" }).waitFor();
  await tabTo(page, "Comment");
  await page.keyboard.type("got the nod");
  await tabTo(page, "Approve");
  expect(await page.evaluate("getComputedStyle(document.activeElement).outlineStyle")).toBe("solid");
  await page.keyboard.press("Enter");
  await statusIs(page, "Passed");
  await page.keyboard.press("]");
  await page.getByText("approved by dashboard").waitFor();
  await page.getByText("got the nod").first().waitFor();

  await page.goto(`/runs/${await run("release")}/proof`);
  await page.getByLabel("Comment").fill("Not on a Friday");
  await press(page, "Reject");
  await statusIs(page, "Failed");
  await page.getByText("sign-off: rejected by dashboard: Not on a Friday").waitFor();
  expect(mishaps).toEqual([]);
});

test("a run is followed live, cancelled and resumed", async (context) => {
  const { page, start, cwd, mishaps } = await dashboard(context, PROJECT);
  const node = (text: RegExp) => page.locator(".node", { hasText: text }).waitFor();
  await page.goto(`/runs/${await start("held")}`);
  await node(/^first.*Running/);
  await node(/^second.*Pending/);
  writeFiles(cwd, { "go-1": "" });
  await node(/^first.*Passed/);
  await node(/^second.*Running/);

  await press(page, "Cancel");
  await press(page, "Cancel the run");
  await statusIs(page, "Cancelled");
  await page.getByRole("link", { name: "Transcript" }).click();
  await press(page, "Resume");
  await press(page, "Resume the run");
  await statusIs(page, "Running");
  writeFiles(cwd, { "go-2": "" });
  await page.getByText("run passed").waitFor();
  expect(await page.locator("pre", { hasText: "-output" }).allInnerTexts()).toEqual(["first-output", "second-output"]);
  expect(mishaps).toEqual([]);
});

test("a step inside a sub-workflow leads to its output, and a proof that was edited does not verify", async (context) => {
  const { page, run, json, mishaps } = await dashboard(context, PROJECT);
  const id = await run("nested");
  await page.goto(`/runs/${id}`);
  await page.locator(".node", { hasText: /^each.*2\/2/ }).waitFor();
  await page.getByText("Inside inner").click();
  await page.locator(".node", { hasText: /^say/ }).click();
  await page.getByText("said-it", { exact: true }).waitFor();

  const { proof } = await json(`/api/runs/${id}`);
  const envelope = readJson(proof);
  const payload = btoa(atob(envelope.payload).replaceAll("needs_review", "passed"));
  writeFileSync(proof, JSON.stringify({ ...envelope, payload }));
  await page.getByRole("link", { name: "Proof" }).click();
  await page.getByText("Not verified").waitFor();
  await page.getByText("What it claims").waitFor();
  expect(mishaps).toEqual([]);
});

test("a schedule that an agent made is deleted only once that is confirmed", async (context) => {
  const made = call("CronCreate", { cron: "0 3 29 2 *", prompt: "Tidy up" });
  const { page, cli, json, mishaps } = await dashboard(context, {}, [{ calls: [made] }, "Done."]);
  await cli("-p", "Schedule it", "--toolset", "automation");
  await page.keyboard.type("gh");
  await press(page, "Delete");
  await page.keyboard.press("Escape");
  await page.getByRole("dialog").waitFor({ state: "detached" });
  expect(await page.evaluate("document.activeElement.innerText")).toBe("Delete");
  expect(await json("/api/schedules")).toHaveLength(1);
  await press(page, "Delete");
  await press(page, "Delete the schedule");
  await page.getByText("No schedules").waitFor();
  expect(mishaps).toEqual([]);
});

test("the form for a workflow sends each input as its type, and keeps what was typed after a mistake", async (context) => {
  const { page, json, mishaps } = await dashboard(context, PROJECT);
  await page.keyboard.press("n");
  await page.getByLabel("Workflow").selectOption("typed");
  await page.getByLabel("who").fill("007");
  await page.getByText("More options").click();
  await page.getByLabel("Title").fill("Greet the spy");
  await page.getByLabel("loud").selectOption("No");
  await page.getByLabel("tags").fill("a, b");
  await press(page, "Start");
  await page.getByText("tags must be a JSON array").waitFor();
  await page.getByLabel("tags").fill('["a", "b"]');
  await press(page, "Start");
  await statusIs(page, "Passed");
  await page.getByRole("heading", { name: "Greet the spy" }).waitFor();
  const { outputs } = await json(`/api${new URL(page.url()).pathname}`);
  expect(outputs.given).toEqual(["007", 2, false, ["a", "b"]]);
  expect(mishaps).toEqual([]);
});

test("runs are filtered and paged, and Back undoes each", async (context) => {
  const { page, run, start, mishaps } = await dashboard(context, PROJECT);
  await run("release", { title: "The oldest" });
  for (let count = 1; count <= 25; count++) await start("quick", { title: `Number ${count}` });
  const rows = page.locator(".row-link");
  await page.getByText("Number 25").waitFor();
  expect(await rows.count()).toBe(25);
  for (const name of ["Older", "Waiting"]) {
    await page.getByRole("link", { name, exact: true }).click();
    await page.getByText("The oldest").waitFor();
    expect(await rows.count()).toBe(1);
    await page.goBack();
    await page.getByText("Number 25").waitFor();
  }
  expect(mishaps).toEqual([]);
});

test("a shared link has no token, and leads to its page after signing in", async (context) => {
  const { url, page, visitor, run, mishaps } = await dashboard(context, PROJECT);
  expect(page.url()).toBe(`${url}/`);
  const path = `/runs/${await run("quick")}/transcript?step=say`;
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.goto(`${path}#token=${TOKEN}`);
  await press(page, "Copy link");
  await page.getByText("Copied").waitFor();
  const link = await page.evaluate<string>("navigator.clipboard.readText()");
  expect([link, page.url()]).toEqual([url + path, url + path]);
  expect(mishaps).toEqual([]);

  const colleague = await visitor();
  await colleague.goto(`${link}#token=an-old-one`);
  await colleague.getByText("did not accept the token").waitFor();
  await colleague.getByLabel("Token").fill("wrong");
  await press(colleague, "Sign in");
  await colleague.getByText("That is not the server's token.").waitFor();
  await colleague.getByLabel("Token").fill(` ${TOKEN} `);
  await press(colleague, "Sign in");
  await colleague.getByText("said-it").waitFor();
  await press(colleague, "Sign out");
  await colleague.reload();
  await colleague.getByLabel("Token").waitFor();
  expect(new Set(mishaps)).toEqual(new Set([expect.stringContaining("401")]));
});

test("a chat shows tool calls before its answer ends, can be stopped, and outlasts a reload", async (context) => {
  const { page, requests, mishaps } = await dashboard(context, { "a.txt": "in-the-file" }, [
    { text: "Let me look.", calls: [call("Read", { file_path: "a.txt" })] },
    { text: "Never sent.", delayMs: 500_000 },
    "Still here.",
  ]);
  await page.keyboard.type("gc");
  const say = async (text: string) => {
    await page.getByLabel("Message").fill(text);
    await page.keyboard.press("Enter");
  };
  await say("Read a.txt");
  await page.locator("summary", { hasText: "a.txt" }).click();
  await page.getByText("in-the-file").waitFor();
  await expect.poll(() => requests.length, { timeout: 120_000 }).toBe(2);
  await press(page, "Stop");
  await page.getByText("You stopped the answer.").waitFor();

  await page.reload();
  await page.getByText("Let me look.").waitFor();
  await page.locator("[role=log][aria-busy=false]").waitFor();
  await say("Are you there?");
  await page.getByText("Still here.").waitFor();
  expect(requests.at(-1)?.toolResults[0]?.content).toContain("in-the-file");
  expect(mishaps).toEqual([]);
});

test("the theme follows the system until one is chosen, and the choice is kept", async (context) => {
  const { page } = await dashboard(context, {});
  const background = () => page.evaluate("getComputedStyle(document.body).backgroundColor");
  const light = await background();
  await page.emulateMedia({ colorScheme: "dark" });
  expect(await background()).not.toBe(light);
  await press(page, "Theme: system");
  await page.reload();
  await page.getByLabel("Theme: light").waitFor();
  expect(await background()).toBe(light);
});

test("a run that does not exist and a server that is gone are told of, and nothing typed is lost", async (context) => {
  const { page, server, run } = await dashboard(context, PROJECT);
  await page.goto("/runs/nothing");
  await page.getByRole("heading", { name: "There is no such run" }).waitFor();
  await page.goto(`/runs/${await run("quick")}`);
  await statusIs(page, "Passed");
  server.child.kill("SIGKILL");
  await page.getByText("The server did not answer.").first().waitFor();
  await statusIs(page, "Passed");
  await page.keyboard.type("gc");
  await page.getByLabel("Message").fill("A long question");
  await press(page, "Send");
  await page.getByText("The server did not answer.").waitFor();
  expect(await page.getByLabel("Message").inputValue()).toBe("A long question");
});

test("the browser refuses to read a string as HTML, even for the page's own code", async (context) => {
  const { page } = await dashboard(context, {});
  await expect(page.evaluate('document.body.innerHTML = "<b>bold</b>"')).rejects.toThrow("TrustedHTML");
});
