// Real bash is the oracle. The scripts run in a temporary folder, where the only program that matters writes a log.
import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, readFileSync, symlinkSync } from "node:fs";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { tempDir } from "../../../test/support/files.js";
import { isKnown } from "./expand.js";
import { Rehearsal } from "./rehearsal.js";
import { harmOf } from "./rules.js";
import { Scope } from "./scope.js";

vi.mock("./rules.js", () => ({ harmOf: vi.fn(), deviceHarm: vi.fn() }));

const SCALE = Number(process.env.VITEST_FUZZ_FACTOR ?? 1);
const ENV = { HOME: "/nobody", v: "p q", e: "" };
const MARK = `#!/bin/sh\nline=$ID\nfor arg do line="$line\x01$arg"; done\nprintf '%s\\0' "$line" >> "$LOG"\n`;

/** For each script, the arguments of each run of `mark`. */
function inBash(scripts: readonly string[]) {
  const dir = tempDir({ "bin/mark": MARK, log: "", scripts: `${scripts.join("\0")}\0`, "work/.keep": "" });
  chmodSync(`${dir}/bin/mark`, 0o755);
  for (const name of ["bash", "cat", "env", "xargs"])
    symlinkSync(execFileSync("sh", ["-c", `command -v ${name}`], { encoding: "utf8" }).trim(), `${dir}/bin/${name}`);
  const each = 'export ID=0; while IFS= read -rd "" s; do (eval "$s"; wait) </dev/null; ID=$((ID+1)); done <../scripts';
  const env = { ...ENV, PATH: `${dir}/bin`, LOG: `${dir}/log` };
  spawnSync("bash", ["--norc", "-fc", each], { cwd: `${dir}/work`, env, stdio: "ignore", timeout: 50_000 * SCALE });
  const runs = scripts.map((): string[][] => []);
  for (const line of readFileSync(`${dir}/log`, "utf8").split("\0").slice(0, -1)) {
    const [id, ...args] = line.split("\x01");
    runs[Number(id)]?.push(args);
  }
  return runs;
}

/** The same as the guard foresees it. `undefined` stands for a call of which a part is unknown. */
function foreseen(script: string) {
  const world = { workspaces: ["/w"] as const, home: ENV.HOME, tempFolders: [], env: ENV, realPath: () => undefined };
  vi.mocked(harmOf).mockClear();
  new Rehearsal(world).source(script, new Scope(world, script), "");
  return vi.mocked(harmOf).mock.calls.flatMap(([program, args]) => {
    if (!isKnown(program)) return [undefined];
    return program === "mark" ? [args.every(isKnown) ? args : undefined] : [];
  });
}

function missed(scripts: readonly string[], { isExact }: { isExact: boolean }) {
  const runs = inBash(scripts);
  expect(runs.filter(({ length }) => length > 0).length).toBeGreaterThan(scripts.length / 5);
  const faults = scripts.flatMap((script, at) => {
    try {
      const seen = foreseen(script);
      const isSeen = (args: string[]) =>
        seen.some((each) => !isExact || !each || JSON.stringify(each) === JSON.stringify(args));
      return runs[at]?.every(isSeen) ? [] : { script, ran: runs[at], seen };
    } catch (error) {
      return runs[at]?.length === 0 || (!isExact && error instanceof SyntaxError)
        ? []
        : { script, error: String(error) };
    }
  });
  return faults.sort((a, b) => a.script.length - b.script.length);
}

const quote = (text: string) => `'${text.replaceAll("'", "'\\''")}'`;
const PIECES =
  String.raw`a é . , = '' "" 'b␣c' "$v" $v $e $u \␣ \' \" \\ "\a" $'\x41\t' $'\'' $"d" ~/ {x,y} {,z} '{i,j}' \{ #{v}
  #{u:-m␣n} "#{u:-m␣n}" #{v:+k} #{e-k} "#{u:-'k'}" #{u:-"m␣n"} $(echo␣r␣s) "$(echo␣'r␣')" $(printf␣%s␣t) "$@" $* "$1" a#`
    .split(/\s+/)
    .map((piece) => piece.replaceAll("␣", " ").replace("#{", "${"));
const word = fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 3 }).map((pieces) => pieces.join(""));
const name = fc.constantFrom("mark", "m'ar'k", "\\mark", "ma\\\nrk", "$'m\\141rk'", "$e mark", "{mark,w}", "x=1 mark");
const runner = fc.constantFrom("", "", "env ", "command ", "! ", "time ", "2>&1 ");
const call = fc
  .tuple(runner, name, fc.array(word, { maxLength: 2 }))
  .map(([before, program, args]) => before + [program, ...args].join(" "));
const FRAMES: ((inner: string) => string)[] = [
  (inner) => `( ${inner}\n)`,
  (inner) => `{ ${inner}\n} | cat`,
  (inner) => `: "$(${inner}\n)"`,
  (inner) => `: \`${inner.replace(/[\\`]/g, "\\$&")}\``,
  (inner) => `: \${u:-$( ${inner}\n)}`,
  (inner) => `: $(( 1 $( ${inner}\n) ))`,
  (inner) => `cat <(${inner}\n)`,
  (inner) => `y=(1 $( ${inner}\n))`,
  (inner) => `[[ -n $( ${inner}\n) ]]`,
  (inner) => (inner.includes("'") ? inner : `: "\${u:-'$( ${inner}\n)'}"`),
  (inner) => `cat <<$E\nx\n$E\n${inner}`,
  (inner) => `if false; then :; else ${inner}\nfi`,
  (inner) => `case a in (b) ;; a|c) ${inner}\nesac`,
  (inner) => `for i in 1; do ${inner}\ndone`,
  (inner) => `true && # it's a note\n${inner}`,
  (inner) => `cat <<E${inner.length}\n' $( ${inner}\n)\nE${inner.length}`,
  (inner) => `cat <<-"E"\n\t$(\n\tE\n${inner}`,
  (inner) => `f${inner.length}() { ${inner}\n}; f${inner.length} 'g h' i`,
  (inner) => `eval ${quote(inner)}`,
  (inner) => `bash -fc ${quote(inner)} _ j`,
  (inner) => `bash -f <<< ${quote(inner)}`,
];
const script = fc
  .tuple(call, fc.array(fc.constantFrom(...FRAMES), { maxLength: 3 }))
  .map(([inner, frames]) => frames.reduce((text, frame) => frame(text), inner));

test("each program that bash runs is foreseen, with its arguments", () => {
  expect(missed(fc.sample(script, 200 * SCALE), { isExact: true })).toEqual([]);
});

test("a script with a slip in it hides no program that bash runs, unless it is found unreadable", () => {
  const slip = fc.constantFrom("", ..."'\"`\\\n #;(){}$|", "\\\n", "<<E\n");
  const slipped = fc
    .tuple(script, fc.nat(), slip, fc.nat(1))
    .map(([text, at, added, cut]) => text.slice(0, at % text.length) + added + text.slice((at % text.length) + cut));
  expect(missed(fc.sample(slipped, 200 * SCALE), { isExact: false })).toEqual([]);
});

test.each([
  `mark $e{x,y} "$@" ~$v $v'b'{x,y} {a,"b,c"}{,d} {e{f,g}}`,
  `mark \${u:-"m n"} "\${u:-'k'}" "$(echo 'r ')"`,
  `: "\${u:-'$(mark)'}"`,
  ': "$\\\n(mark)"',
  `: "\${u:\\\n-'$(mark)'}"`,
  `cat \${u:-<(mark)}`,
  "env a.b=1 mark",
  "!\\\n mark",
  "if false; then :; el\\\nse mark; fi",
  "cat <<$E\nx\n$\\\nE\nmark",
  "cat <<E\n$(m'ar\\\n'k)\nE",
  ": `m'ar\\\n'k`",
])("%j is foreseen exactly", (script) => expect(foreseen(script)).toEqual(inBash([script])[0]));
