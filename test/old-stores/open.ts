import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { git, writeFiles } from "../support/files.js";
import { MEND } from "../support/red-repo.js";
import { scripted } from "../support/scripted.js";
import { lookInside } from "./look-inside.js";
import { HOME, PROJECT, PUBLIC_KEY, preloading, product, ROOT } from "./place.js";
import { fixtures, type Kind, readAll, type StoreRecord } from "./record.js";
import { deliver, WEBHOOK } from "./webhook.js";

/** Reads all of an unpacked store. A later version may say more of a thing, but nothing less or else. */
export async function expectAsRecorded(kind: Kind, record: StoreRecord, url?: string) {
  const [calls, commands] = [record.library.map(({ call }) => call), record.cli.map(({ args }) => args)];
  const read = await readAll(product({ GATEWORK_DATABASE_URL: url }), calls, commands);
  for (const [at, each] of record.library.entries()) expect(read.library[at], each.call.join(" ")).toMatchObject(each);
  for (const [at, each] of record.cli.entries()) expect(read.cli[at], each.args.join(" ")).toMatchObject(each);

  const { inventory, tables, emptyTables } = await lookInside(url);
  expect(inventory).toEqual(record.inventory);
  expect(tables).toEqual(expect.arrayContaining(record.tables));
  const held = fixtures(kind).flatMap((fixture) => fixture.record.tables);
  expect(
    [...tables, ...emptyTables].filter((table) => !held.includes(table)),
    "Tables that no fixture holds",
  ).toEqual([]);
}

const clockSetTo = (time: string) =>
  preloading(`const Real = Date, shift = Real.parse("${time}") - Real.now();
    globalThis.Date = class extends Real {
      constructor(...given) { super(...(given.length > 0 ? given : [Real.now() + shift])); }
      static now() { return Real.now() + shift; }
    };`);

/** Takes up all that was left unfinished in an unpacked store. */
export async function expectToGoOn({ ids, writtenAt }: StoreRecord, url?: string) {
  const model = await scripted(({ messages }) => {
    const said = JSON.stringify(messages);
    return said.includes("why the sum is wrong") && !said.includes('"Edit"') ? MEND : "Done.";
  });
  const env = { ...model.env, ...WEBHOOK, GATEWORK_HOME: HOME, GATEWORK_DATABASE_URL: url };
  const gatework = product(env);
  const { cli, library } = gatework;
  const historyOf = (words: string) =>
    JSON.stringify(model.requests.map(({ messages }) => messages).find((all) => JSON.stringify(all).includes(words)));

  const [proof, replay, session, job] = await library(
    ["verifyProof", { proof: ids.passed, key: PUBLIC_KEY }],
    ["replayWorkflow", { recording: join(ROOT, "passed.replay.json"), sandbox: false }],
    ["run", { prompt: "Which day was it?", options: { resume: ids.session } }],
    ["resumeAgentJob", ids.queuedJob],
  );
  expect(proof).toMatchObject({ verified: true, status: "passed", errors: [] });
  expect(replay).toMatchObject({ status: "matched" });
  expect(session).toMatchObject({ status: "completed", session_id: ids.session });
  expect(historyOf("Which day was it?")).toMatch(/Plan the release.*TodoWrite.*Friday, 金曜日 🎉/);
  expect(job).toMatchObject({ status: "completed", output: "Done." });

  // An approval runs out within weeks, so this one is given on the day that it was asked for.
  const approved = await product({ ...env, ...clockSetTo(writtenAt) }).cli("approve", `${ids.waiting}`);
  expect(approved).toMatchObject({ status: "passed", proof_status: "passed" });
  expect(approved.steps.at(-1).text.trim(), "the bytes of the step that is kept as a blob").toBe("18000");

  const revived = await cli("resume", `${ids.killed}`);
  expect(revived).toMatchObject({ status: "passed", changes: [{ path: "half.txt" }] });
  expect(historyOf("until you are killed")).toContain("tool_result");
  expect(readFileSync(join(ROOT, "tally"), "utf8"), "each piece of work, once").toBe("before\nwork\nafter\n");

  const mended = await cli("resume", `${ids.failed}`, "--from", "work");
  expect(mended, mended.errors.join()).toMatchObject({ status: "passed", proof_status: "passed" });
  expect(git(PROJECT, "show", `${mended.branch}:add.js`)).toContain("a + b");

  writeFiles(ROOT, { "tickets/ADD-1.md": "---\nstate: Done\n---\n# The sum is wrong\n" });
  expect(readdirSync(join(ROOT, "workspaces"))).toContain("ADD-1");
  await cli("dispatch", "--once", "--no-sandbox");
  expect(readdirSync(join(ROOT, "workspaces")), "a closed ticket's claim is given up").not.toContain("ADD-1");

  expect(await deliver(gatework)).toEqual({ status: "duplicate", run_id: ids.delivered });
}
