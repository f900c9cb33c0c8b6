import { type ChildProcess, execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import pg from "pg";
import { vi } from "vitest";
import { freePorts } from "./loopback.js";

const DEBIAN = "/usr/lib/postgresql";
export const POSTGRES_PASSWORD = "dummy-Pa55/w@rd";

const programs = [
  ...(existsSync(DEBIAN) ? readdirSync(DEBIAN).map((version) => join(DEBIAN, version, "bin")) : []).reverse(),
  ...(process.env.PATH ?? "").split(delimiter),
].find((dir) => existsSync(join(dir, "initdb")));

/** For `describe.skipIf`. In CI nothing is skipped, and `startPostgres` throws. */
export const lacksPostgres = !programs && !process.env.CI;

/** Runs statements on a connection of their own. */
export async function sql(url: string, text: string, values?: unknown[]) {
  const client = new pg.Client({ connectionString: url, connectionTimeoutMillis: 20_000 });
  client.on("error", () => {});
  await client.connect();
  return (await client.query(text, values).finally(() => client.end())).rows;
}

/** A database as plain statements that `sql` can run. */
export function dump(url: string) {
  const flags = ["--inserts", "--no-owner", "--no-privileges", "--dbname", url];
  const text = execFileSync(join(programs ?? "", "pg_dump"), flags, { encoding: "utf8", maxBuffer: 1 << 26 });
  // These are commands for psql alone.
  return text.replace(/^\\(un)?restrict .*\n/gm, "");
}

/** PostgreSQL refuses to run as root. */
function serverUser() {
  const id = (flag: string) => Number(execFileSync("id", [flag, "nobody"], { encoding: "utf8" }));
  return process.getuid?.() === 0 ? { uid: id("-u"), gid: id("-g") } : undefined;
}

/** A throwaway server on loopback that asks for a password. */
export async function startPostgres() {
  if (!programs) throw new Error("PostgreSQL is not installed; scripts/install-test-programs.sh installs it");
  const user = serverUser();
  // Another user may be unable to enter ours.
  const dir = mkdtempSync(join(user ? "/tmp" : tmpdir(), "gatework-postgres-"));
  if (user) chownSync(dir, user.uid, user.gid);
  const [data, passwordFile] = [join(dir, "data"), join(dir, "password")];
  writeFileSync(passwordFile, POSTGRES_PASSWORD, { mode: 0o644 });
  const options = { ...user, cwd: dir, env: { HOME: dir, LC_ALL: "C" } };
  const flags = ["-D", data, "-U", "tester", "-A", "scram-sha-256", "--pwfile", passwordFile, "-E", "UTF8", "-N"];
  await promisify(execFile)(join(programs, "initdb"), flags, options);

  const [port] = (await freePorts(1)) as [number];
  const urlOf = (name: string) =>
    `postgres://tester:${encodeURIComponent(POSTGRES_PASSWORD)}@127.0.0.1:${port}/${name}`;
  let child: ChildProcess;
  let databases = 0;
  const start = async () => {
    // The machine does not crash, so what the server has written is safe without fsync.
    const settings = ["-h", "127.0.0.1", "-p", String(port), "-k", "", "-F", "-N", "200"];
    child = spawn(join(programs, "postgres"), ["-D", data, ...settings], { ...options, stdio: "ignore" });
    await vi.waitFor(() => sql(urlOf("postgres"), "SELECT 1"), { timeout: 120_000, interval: 100 });
  };
  /** As in a crash: nothing is finished or flushed, and the next start recovers from the log. */
  const kill = async () => {
    if (child.exitCode === null && child.signalCode === null)
      await Promise.all([once(child, "exit"), child.kill("SIGQUIT")]);
  };
  await start();
  return {
    port,
    /** The URL of a new, empty database. */
    async newDatabase(settings = "") {
      const name = `test_${++databases}`;
      await sql(urlOf("postgres"), `CREATE DATABASE ${name} ${settings}`);
      return urlOf(name);
    },
    kill,
    /** Also starts it after `kill`. */
    async restart() {
      await kill();
      await start();
    },
    async stop() {
      await kill();
      rmSync(dir, { recursive: true, force: true });
    },
  };
}

export type Postgres = Awaited<ReturnType<typeof startPostgres>>;
