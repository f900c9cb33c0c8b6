import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { tempDir, writeFiles } from "../../test/support/files.js";
import { call, scripted } from "../../test/support/scripted.js";
import { run } from "../index.js";
import { withSettings } from "./settings.js";

function load(user, project, options = {}) {
  const text = (value) => (typeof value === "string" ? value : JSON.stringify(value));
  const place = {
    store: { dir: tempDir({ "settings.json": text(user) }) },
    cwd: tempDir({ ".gatework/settings.json": text(project) }),
  };
  return withSettings({ ...place, ...options });
}

test("an option outranks the environment, then the project, then the user", () => {
  const [user, project] = [
    { model: "haiku", effort: "low", maxTurns: 9 },
    { model: "opus", effort: "max" },
  ];
  expect(load(user, project).options).toMatchObject({ model: "opus", effort: "max", maxTurns: 9 });
  expect(load(user, project, { env: { GATEWORK_MODEL: "sonnet" } }).options.model).toBeUndefined();
  expect(load(user, project, { model: "sonnet" }).options.model).toBe("sonnet");
  expect(load(user, project, { settingSources: ["user"] }).options.model).toBe("haiku");
  expect(load(user, project, { settingSources: [] }).options.model).toBeUndefined();
});

test.each([
  { baseURL: "http://127.0.0.1:9" },
  { model: "openrouter/some/model" },
  { apiType: "gemini" },
  { fallbackModels: ["groq/x"] },
  { env: { HTTPS_PROXY: "http://127.0.0.1:9" } },
  { permissionMode: "bypassPermissions" },
  { allowedTools: ["Bash"] },
  { sandbox: false },
  { maxBudgetUsd: 1000 },
  { additionalDirectories: ["/"] },
  { hooks: { SessionStart: [{ command: "true" }] } },
])("a project may set %j only when it is trusted", (project) => {
  const user = { permissionMode: "acceptEdits", toolsets: ["repo-edit"], sandbox: true, maxBudgetUsd: 1 };
  const essence = ({ options: { cwd, store, trustProjectSettings, ...rest } }) => rest;
  const [plain, untrusted, trusted] = [
    load(user, {}),
    load(user, project),
    load(user, project, { trustProjectSettings: true }),
  ];
  expect(essence(untrusted)).toEqual(essence(plain));
  expect(untrusted.warnings).toEqual([expect.stringContaining(Object.keys(project)[0])]);
  expect(essence(trusted)).not.toEqual(essence(plain));
});

test("any project may narrow, and deny lists add up", () => {
  const { options, warnings } = load(
    { disallowedTools: ["Bash"] },
    { permissionMode: "plan", disallowedTools: ["Grep"] },
    { disallowedTools: ["Glob"] },
  );
  expect(options).toMatchObject({ permissionMode: "plan", disallowedTools: ["Bash", "Grep", "Glob"] });
  expect(warnings).toEqual([]);
});

test("a file with a BOM and CRLF loads, and a faulty one is named", () => {
  expect(load('\uFEFF{\r\n"maxTurns": 3\r\n}', "").options.maxTurns).toBe(3);
  expect(() => load({}, { maxTurn: 3 })).toThrow(/\.gatework\/settings\.json: .*Did you mean "maxTurns"/);
  expect(() => load('{"a": 1,}', {})).toThrow(/settings\.json: .*plain JSON/);
});

test("a run obeys the user's hooks, and leaves out the project's instructions when told to", async () => {
  const { options, home, cwd, requests } = await scripted([{ calls: [call("Glob", { pattern: "*" })] }, "Done."]);
  writeFiles(home, { "settings.json": JSON.stringify({ hooks: { PreToolUse: [{ command: "exit 1" }] } }) });
  writeFiles(cwd, { "AGENTS.md": "Project words." });
  const result = await run({ prompt: "Go", options: { ...options, settingSources: ["user"], hooks: {} } });
  expect(result.permission_denials).toHaveLength(1);
  expect(requests[0].system).not.toContain("Project words.");
});

test("a file that is huge, or never ends, is refused unread", () => {
  expect(() => load({}, " ".repeat(2 << 20))).toThrow(/settings\.json: it is over 1 MiB/);
  const cwd = tempDir({ ".gatework/.keep": "" });
  symlinkSync("/dev/zero", `${cwd}/.gatework/settings.json`);
  expect(() => withSettings({ cwd })).toThrow("not a regular file");
});

test("long instructions are cut, and huge ones left out, and the model is told", async () => {
  const { options, cwd, requests } = await scripted(["Done."]);
  writeFiles(cwd, { "AGENTS.md": "a".repeat(40_000), "CLAUDE.md": "b".repeat(2 << 20) });
  await run({ prompt: "Go", options });
  expect(requests[0].system).toMatch(/8000 bytes left out.*CLAUDE\.md:\s+\[Left out, since the file is over 1 MiB/s);
});
