import fc from "fast-check";
import { expect, test } from "vitest";
import { runs } from "../../test/support/damage.js";
import { custom } from "../../test/support/tools.js";
import { serverPrefix, toolName } from "../tools/mcp/names.js";
import { modeAllows, PERMISSION_MODES } from "./permissions.js";
import { isWithin } from "./settings-trust.js";
import { covers, isChosen } from "./toolbox/tool-choice.js";

test("a mode is within another exactly when it allows no tool that the other denies", () => {
  const flags = ["write", "shell", "network", "externalState", "destructive", "approvalRequired"];
  const tools = Array.from({ length: 2 << flags.length }, (_, bits) => ({
    ...custom("T", () => ""),
    safety: Object.fromEntries(flags.map((flag, at) => [flag, Boolean(bits & (2 << at))])),
    isReadOnly: () => Boolean(bits & 1),
  }));
  for (const mode of PERMISSION_MODES)
    for (const outer of PERMISSION_MODES) {
      const addsNothing = tools.every((tool) => !modeAllows(mode, tool) || modeAllows(outer, tool));
      expect(isWithin(mode, outer), `${mode} in ${outer}`).toBe(addsNothing);
    }
});

const name = fc.string({
  unit: fc.constantFrom("a", "b", "_", "__", "-", "*", " ", "é", "mcp", "x".repeat(30)),
  minLength: 1,
  maxLength: 4,
});

test("an entry covers its own server's tools or its one tool, whatever they are called, and a denial wins", () => {
  fc.assert(
    fc.property(name, name, name, name, (server, tool, otherServer, otherTool) => {
      const own = toolName(server, tool);
      for (const entry of [serverPrefix(server), `${serverPrefix(server)}__*`]) {
        expect(covers(entry, own)).toBe(true);
        expect(covers(entry, toolName(otherServer, otherTool))).toBe(server === otherServer);
        expect(isChosen({ allowedTools: [own], disallowedTools: [entry] })(own)).toBe(false);
      }
      expect(covers(own, toolName(server, otherTool))).toBe(tool === otherTool);
      expect(covers(own, toolName(server, `${tool}__${otherTool}`))).toBe(false);
    }),
    runs(1000),
  );
});
