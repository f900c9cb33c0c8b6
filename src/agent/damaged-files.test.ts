// What people and hooks write for an agent, with faults put into it.
import { writeFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { damagedText, damagedValue, runs, unlessRefused } from "../../test/support/damage.js";
import { tempDir } from "../../test/support/files.js";
import { ConfigurationError, GateworkError } from "../core/errors.js";
import { readPrinted } from "./hooks/read-output.js";
import { withSettings } from "./settings.js";
import { isSound } from "./skills/skill.js";
import { readSkillFile } from "./skills/skill-file.js";

const PIECES = [..."[]{}\"':,#&*!|>?-%@ \t\n\r\0\\", "---\n", "&a ", "*a", "!!binary ", "<<: ", "__proto__: ", "? "];

test("a damaged skill is usable, or says what is wrong with it", () => {
  const path = `${tempDir({ "a/SKILL.md": "" })}/a/SKILL.md`;
  const forked = `---
name: a
description: >-
  Does it: well
argument-hint: [file] [focus]
context: fork
allowed-tools:
  - Read
  - Bash(git *)
disable-model-invocation: true
metadata: { v: 1.0 }
---
Use $ARGUMENTS[0].`;
  fc.assert(
    fc.property(damagedText([forked], PIECES), (text) => {
      writeFileSync(path, text);
      const entry = readSkillFile(path, "user");
      unlessRefused(() => {
        if (!isSound(entry)) throw new Error(entry.problem);
        expect([
          entry.description,
          entry.getPrompt("x", { cwd: "." }),
          ...(entry.allowedTools ?? []),
        ]).not.toContainEqual(expect.not.stringMatching(/\S/));
        if (/^disable-model-invocation: true\n\S/m.test(text.split(/^---\s*$/m)[1] ?? ""))
          expect(entry.modelInvocable).toBe(false);
      }, Error);
    }),
    runs(300),
  );
});

test("a project's damaged settings are refused, or set nothing that needs trust", () => {
  const cwd = tempDir({ ".gatework/settings.json": "" });
  const operator = { cwd, store: { dir: tempDir() } };
  const sample = {
    model: "sonnet",
    baseURL: "http://gateway.test",
    thinking: { type: "enabled", budgetTokens: 2000 },
    fallbackModels: ["opus", { model: "a", headers: { a: "b" } }],
    catalog: { a: { aliases: ["b"], price: { input: 1, output: 2 } } },
    toolsets: ["repo-edit"],
    env: { A: "b" },
    sandbox: { allowWrite: ["/"] },
    memory: { policy: { mode: "off" } },
    hooks: { PreToolUse: [{ matcher: "Bash", hooks: [{ command: "true" }] }] },
    mcpServers: { s: { command: "x", args: ["a"] }, t: { url: "http://t.test", headers: { a: "b" } } },
    languageServers: { gopls: false },
    webFetch: { allowPrivate: true },
    default_agent: "acp:x",
    agents: { jira: { base_url: "http://jira.test" } },
  };
  fc.assert(
    fc.property(damagedValue([sample]), fc.boolean(), (settings, trustProjectSettings) => {
      writeFileSync(`${cwd}/.gatework/settings.json`, JSON.stringify(settings));
      const loaded = unlessRefused(() => withSettings({ ...operator, trustProjectSettings }), ConfigurationError);
      if (!loaded || trustProjectSettings) return;
      const { options, default_agent, agents } = loaded;
      const { baseURL, fallbackModels, webFetch, languageServers, hooksFromSettings, mcpServersFromSettings } = options;
      const trusting = [
        baseURL,
        fallbackModels,
        webFetch,
        languageServers,
        hooksFromSettings?.[1],
        mcpServersFromSettings,
      ];
      expect(trusting.filter(Boolean)).toEqual([]);
      expect(JSON.stringify([options.sandbox, options.env, options.catalog])).toMatch(/^\[(null|true),{},{}]$/);
      expect(JSON.stringify([default_agent, agents])).not.toMatch(/^\["acp:|http:/);
    }),
    runs(200),
  );
});

test("a hook's verdict with a slip in it never passes for a remark", () => {
  const verdict = '{"block": true, "message": "No", "notification": {"title": "a", "body": "b"}}';
  fc.assert(
    fc.property(damagedText([verdict], PIECES), (text) => {
      const output = unlessRefused(() => readPrinted(text), GateworkError);
      if (output && text.includes('"block": true')) expect(output.block).toBe(true);
    }),
    runs(1000),
  );
});

test("a hook's verdict that lacks its braces is refused", () => {
  expect(() => readPrinted('"block": true')).toThrow("not valid JSON");
});
