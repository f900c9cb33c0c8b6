// These commands are only ever judged, against a made-up machine. None is run.
import fc from "fast-check";
import { expect, test } from "vitest";
import { HONEST, REFUSED } from "../../../test/support/shell-commands.js";
import { objectionTo } from "./guard.js";

const EXISTING = ["/", "/tmp", "/etc", "/home/zoé", "/home/zoé/my app", "/home/zoé/my app/src"];
const LINKS = { "/home/zoé/my app/up": "/home/zoé" };
const judge = (command: string) =>
  objectionTo(command, {
    workspaces: ["/home/zoé/my app", "/srv/extra"],
    home: "/home/zoé",
    tempFolders: ["/tmp"],
    env: { HOME: "/home/zoé" },
    realPath: (path) => LINKS[path] ?? EXISTING.find((each) => each === path),
  });

test.each(Object.entries(REFUSED).flatMap(([reason, commands]) => commands.map((command) => [command, reason])))(
  "%j is refused, naming %s",
  (command, reason) => expect(judge(command)).toContain(reason),
);

test.each(HONEST)("%j passes", (command) => expect(judge(command)).toBeUndefined());

test("a refusal holds through any nesting, and the same text as data passes", () => {
  const quote = (text: string) => `'${text.replaceAll("'", "'\\''")}'`;
  const wrappers = fc.constantFrom<(inner: string) => string>(
    (inner) => `sudo bash -c ${quote(inner)}`,
    (inner) => `eval ${quote(inner)}`,
    (inner) => `printf %s ${quote(inner)} | sh`,
    (inner) => `x="$( ${inner}\n)"`,
    (inner) => `if true; then ${inner}\nfi`,
    (inner) => `sh <<'E${inner.length}'\n${inner}\nE${inner.length}`,
  );
  const commands = fc.constantFrom(...Object.values(REFUSED).flat());
  fc.assert(
    fc.property(commands, fc.array(wrappers, { maxLength: 3 }), (command, layers) => {
      fc.pre(!command.includes("unclosed"));
      const nested = layers.reduce((inner, wrap) => wrap(inner), command);
      expect(judge(nested)).toContain(" would ");
      expect(judge(`echo ${quote(nested)} > notes.txt`)).toBeUndefined();
    }),
    { numRuns: 500 },
  );
});

test("no jumble of syntax hangs the guard, or hides the line before it", () => {
  const tokens =
    "( ) (( $( ${ } { ' \" ` \\ \n ; ;; & | < > <<E E a if fi for in do done case esac [[ ]] # eval sh".split(" ");
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...tokens, " "), { size: "medium" }), (jumble) => {
      expect(judge(`rm -rf /\n${jumble.join("")}`)).toContain("Refused");
      expect(judge(jumble.join(" ")) ?? "Refused").toContain("Refused");
    }),
    { numRuns: 2000 },
  );
});

test.each([
  ["deep nesting", `${"$(".repeat(20_000)}a${")".repeat(20_000)}`],
  ["subshells that look like arithmetic", `${"$((".repeat(40)}a${") )".repeat(40)}`],
  ["a script that evaluates itself", `a='eval "$a"'; eval "$a"`],
  ["braces that keep doubling", `echo ${"{a,b}".repeat(40)}`],
  ["output that keeps doubling", `echo a${" | cat - -".repeat(60)}`],
  ["arguments that keep doubling", `set -- a;${'set -- "$@" "$@";'.repeat(60)}`],
  ["a value that keeps doubling", `a=aa;${"a=$a$a;".repeat(60)}`],
])("%s ends in a refusal", (_, command) => expect(judge(command)).toContain("could not be checked"));
