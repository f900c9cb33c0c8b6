import fc from "fast-check";
import { expect, test } from "vitest";
import { git as run, tempRepo } from "../../../test/support/files.js";
import git from "./git.js";
import { throttle } from "./github.js";
import { marked, markerOf } from "./host.js";
import { ownRepo, threadAt } from "./locate.js";
import { siteOf } from "./settings.js";

const here = (settings = {}, cwd = ".") => ({ settings: { remote: "origin", ...settings }, cwd, env: process.env });

test.each([
  ["github", {}, "https://github.com", "https://api.github.com"],
  ["github", { github_url: "https://git.example" }, "https://git.example", "https://git.example/api/v3"],
  ["github", { github_api_url: "https://git.example/api/v3" }, "https://git.example", "https://git.example/api/v3"],
  ["github", { github_url: "https://t.ghe.com" }, "https://t.ghe.com", "https://api.t.ghe.com"],
  ["bitbucket", {}, "https://bitbucket.org", "https://api.bitbucket.org/2.0"],
] as const)("the addresses of %s with %j", (kind, settings, web, api) => {
  expect(siteOf(kind, here(settings).settings)).toMatchObject({ web: { origin: web }, api });
});

test.each([
  ["git@github.com:acme/app.js.git", "github"],
  ["ssh://git@ssh.github.com:443/acme/app.js", "github"],
  ["https://me:pw@bitbucket.org/acme/app.js.git/", "bitbucket"],
])("the remote %s is on %s", async (repository, kind) => {
  expect(await ownRepo(here({ repository }))).toMatchObject({ site: { kind }, owner: "acme", name: "app.js" });
});

test.each([
  "https://github.com.example/a/b/issues/1",
  "https://github.com@other.example/a/b/issues/1",
  "http://github.com/a/b/issues/1",
  "https://github.com/a/b",
  "soon",
])("%s is refused", async (ref) => {
  await expect(threadAt(ref, here())).rejects.toThrow(/is not asked|names no issue/);
});

test("what is missing is found before a run", async () => {
  const cwd = tempRepo({});
  const check = (action: string, settings = {}, known = {}) => git.preflight?.(action, known, here(settings, cwd));
  await expect(check("push")).rejects.toThrow('There is no git remote "origin"');
  run(cwd, "remote", "add", "origin", "https://me:secret@other.example/a/b");
  await check("push");
  await expect(check("create_pr")).rejects.toThrow('"origin" (other.example/a/b) is no repository on');
  await expect(check("create_pr", { github_url: "other.example" })).rejects.toThrow(/GITHUB_SERVER_URL.*must be a URL/);
  await expect(check("create_pr", { repository: "https://bitbucket.org/a/b" })).rejects.toThrow("BITBUCKET_API_TOKEN");
  await expect(check("add_comment", {}, { ref: "a/b#1" })).rejects.toThrow("GITHUB_TOKEN");
  await expect(check("add_comment")).rejects.toThrow("GITHUB_TOKEN");
});

test("GitHub's ways of throttling", () => {
  const of = (status: number, headers = {}, text = "") => throttle({ status, headers, text, json: undefined });
  expect(of(403, { "retry-after": "2" })).toBe(2000);
  expect(of(403, { "x-ratelimit-remaining": "0", "x-ratelimit-reset": "1" })).toBe(1000);
  expect([of(429), of(403, {}, "a secondary rate limit"), of(403), of(500)]).toEqual([60_000, 60_000, false, false]);
});

test("a body of any length fits, and keeps its marker", () => {
  const fits = (text: string) => {
    const body = marked(text, "key", 80);
    return body.length <= 80 && body.isWellFormed() && body.endsWith(`\n\n${markerOf("key")}`);
  };
  fc.assert(fc.property(fc.string({ unit: "grapheme", maxLength: 200, size: "max" }), fits), { seed: 1 });
});

test("a notification is a comment in which a run's output stays text", () => {
  const notice = { event: "on_fail", subject: "Failed", message: "``` @all" };
  expect(git.notify?.({ ref: 3 }, notice)).toEqual([
    { action: "add_comment", input: { ref: 3, body: "````\n``` @all\n````" } },
  ]);
  expect(() => git.notify?.({ channel: "x" }, notice)).toThrow('no field "channel"');
});
