// `npm run fixture`: writes this version's stores to test/fixtures/stores. See docs/compatibility.md.
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, type TestContext, test } from "vitest";
import { VERSION } from "../../src/core/package.js";
import { startScriptedModel } from "../../src/testing/index.js";
import { git } from "../support/files.js";
import { services } from "../support/fleet.js";
import { gitHost } from "../support/git-host.js";
import { projectRoot } from "../support/needs.js";
import { dump } from "../support/postgres.js";
import * as fill from "./fill.js";
import { lookInside } from "./look-inside.js";
import {
  HOME,
  holdRoot,
  PROJECT,
  PUBLIC_KEY,
  pack,
  preloading,
  product,
  ROOT,
  until,
  type Variables,
} from "./place.js";
import { modelOfWriter, writeProject } from "./project.js";
import { FIXTURES, type Kind, missingFrom, readAll, type StoreRecord } from "./record.js";
import { WEBHOOK } from "./webhook.js";

const folder = join(FIXTURES, VERSION);
const up = services();

/** Leases and approvals record the names of the host and the user. */
const ANONYMOUS = `import os from "node:os"; import { syncBuiltinESMExports } from "node:module";
  const user = { ...os.userInfo(), username: "ci" };
  Object.assign(os, { hostname: () => "fixture", userInfo: () => user });
  syncBuiltinESMExports();`;

/** Runs record where a bundled workflow came from. As after an upgrade, that place is gone when they are opened. */
function install() {
  const dir = join(ROOT, "install");
  for (const name of ["dist", "builtin", "package.json"])
    cpSync(join(projectRoot, name), join(dir, name), { recursive: true });
  symlinkSync(join(projectRoot, "node_modules"), join(dir, "node_modules"));
  return dir;
}

async function use(context: TestContext, store: Variables) {
  writeProject();
  let onStall = () => {};
  const stalled = new Promise<void>((resolve) => (onStall = resolve));
  const model = await startScriptedModel(modelOfWriter(onStall));
  onTestFinished(() => model.close());
  const dir = install();
  const using = (more: Variables = {}) =>
    product({ ...model.env, ...WEBHOOK, ...store, ...preloading(ANONYMOUS), ...more }, dir);
  const gatework = using();

  const host = await gitHost(context, "github", PROJECT);
  await fill.writeTicket(using(host.env));
  git(PROJECT, "remote", "remove", "origin");
  git(ROOT, "init", "-q", "--bare", "--template=", "remote");
  const cluster = { GATEWORK_TEMPORAL_ADDRESS: up.temporal.address, GATEWORK_GIT_REMOTE: join(ROOT, "remote") };
  return {
    // A server would take up the killed run, so it comes first.
    ...(await fill.writeTriggers(gatework)),
    ...(await fill.writeKilledRun(gatework, stalled)),
    ...(await fill.writeClusterRun(using(cluster))),
    ...(await fill.writeSessions(gatework)),
    ...(await fill.writeReviews(gatework)),
    ...(await fill.writeRuns(gatework)),
  };
}

/** Keeps what a user would have, less the secrets and what can be made again. */
function tidy() {
  renameSync(join(HOME, "signing-key.pub.pem"), PUBLIC_KEY);
  for (const name of ["home/signing-key.pem", "home/server-token", "home/workers", "install", "remote"])
    rmSync(join(ROOT, name), { recursive: true });
}

function expectNothingPrivate(...texts: string[]) {
  const files = readdirSync(ROOT, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const contents = files.map(({ parentPath, name }) => [name, readFileSync(join(parentPath, name), "latin1")]);
  const words = [projectRoot, `${process.env.TEST_REAL_HOME}/`, process.execPath, `@${hostname()}`, "PRIVATE KEY"];
  const leaks = [...contents, ...texts.entries()].flatMap(([name, text]) =>
    words.filter((word) => text?.includes(word)).map((word) => `${name} has ${word}`),
  );
  expect(leaks).toEqual([]);
}

/** Leaves out what is made up at each reading: the next tick, and the wording of a log's line and of a death. */
function withoutTheFleeting(this: Record<string, unknown>, key: string, value: unknown) {
  const isWording = (key === "title" && "at" in this) || (key === "errors" && this.died);
  return key === "next_at" || isWording ? undefined : value;
}

test.for<Kind>(["embedded", "postgres"])("writes the %s store", async (kind, context) => {
  if (existsSync(join(folder, `${kind}.json`)))
    throw new Error(`${VERSION} has its store. Raise the version, or if it is not released delete ${folder}.`);
  await holdRoot();
  const url = kind === "postgres" ? await up.postgres.newDatabase() : undefined;
  const ids = await use(context, { GATEWORK_DATABASE_URL: url });

  // To another host, the killed run is alive until its lease runs out.
  const reader = product({ GATEWORK_DATABASE_URL: url });
  await until(async () => expect(await reader.cli("show", ids.killed)).toMatchObject({ died: true }));
  tidy();
  const { tables, inventory } = await lookInside(url);
  const idsOf = (wanted: string) =>
    inventory.journals.filter((each) => each.kind === wanted && each.namespace === "default").map(({ id }) => id);
  const sessions = (await reader.library(["listSessions"]))[0].map(({ id }: { id: string }) => id);
  const { calls, commands } = fill.questions(ids, idsOf("run"), sessions);
  const record: StoreRecord = {
    writtenAt: new Date().toISOString(),
    ids,
    tables,
    inventory,
    ...(await readAll(reader, calls, commands)),
  };
  expect(missingFrom([record]), "Use the product in fill.ts so that it writes these").toEqual([]);

  const sql = url && dump(url);
  expectNothingPrivate(JSON.stringify(record), sql ?? "");
  mkdirSync(folder, { recursive: true });
  pack(join(folder, `${kind}.tar.gz`), readdirSync(ROOT).sort());
  writeFileSync(join(folder, `${kind}.json`), `${JSON.stringify(record, withoutTheFleeting, 1)}\n`);
  if (sql) writeFileSync(join(folder, "postgres.sql"), sql);
});
