import { posix } from "node:path";
import { isRecord, parseJson } from "../../../core/values.js";
import { MAKEFILES } from "../../detect/make.js";
import { isWithin, type Tree } from "../comparison.js";
import { inTime } from "../in-time.js";
import { matcher } from "../patterns.js";
import { isFixture } from "../test-files.js";
import { includesOf, viewMakefile } from "./makefile.js";
import type { Walk } from "./reach.js";
import { isJudge } from "./script-roles.js";
import { simpleCommands } from "./shell-words.js";

interface Place {
  readonly cwd: string;
  /** The folder of the script that holds the command, if one does. */
  readonly home?: string;
  readonly isExamined?: boolean;
}

const PREFIX =
  /^(\w+=.*|-.*|\d+[smh]?|[!{]|if|then|elif|else|do|while|until|exec|env|time|timeout|nice|command|npx|bunx|cross-env|xvfb-run|c8|nyc|uvx?|poetry|pipenv|pdm|coverage|run|corepack)$/s;
const INTERPRETER = /^((ba|z|da)?sh|node|tsx|ts-node|bun|deno|zx|python[\d.]*|ruby|perl|php|\$.*)$/;
const LOADS =
  /^(--(import|require|(experimental-)?loader|config(-file|File)?|rcfile|env-file|test-reporter|test-global-setup|setupFiles\w*|ignore-path|settings)|-r)$/;
const TAKES_FOLDER = /^(--prefix|-C|--dir(ectory)?|--cwd)$/;
const TAKES_MEMBER = /^(--workspace|--filter|-w|-F|workspace)$/;
const ALL_MEMBERS = /^(--workspaces|-ws|-r|--recursive|workspaces|--filter=.*|--workspace=.*)$/;
export const INSTALL_SCRIPTS = [
  "preinstall",
  "install",
  "postinstall",
  "prepublish",
  "preprepare",
  "prepare",
  "postprepare",
  "dependencies",
  "pnpm:devPreinstall",
];

export async function followCommands(walk: Walk, script: string, start: Place): Promise<void> {
  walk.reach.texts.push(script);
  const cwds = [start.cwd];
  for (const { words, isExamined, depth } of simpleCommands(script)) {
    cwds.length = Math.min(cwds.length, depth + 1);
    const place = { ...start, cwd: cwds.at(-1) ?? start.cwd, isExamined };
    if (words[0] !== "cd") await followCommand(walk, words, place);
    else {
      const folder = candidates(words.at(-1) ?? "", place).find((path) => walk.base.folders.has(path));
      cwds[depth] = folder ?? place.cwd;
      if (folder) walk.reach.folders.add(folder);
    }
  }
}

async function followCommand(walk: Walk, words: readonly string[], place: Place): Promise<void> {
  const at = words.findIndex((word, index) => !PREFIX.test(word) && words[index - 1] !== "--with");
  const [program = "", ...args] = at < 0 ? [] : words.slice(at);
  const name = posix.basename(program);
  await followOptions(walk, words, place, name);
  if (/^(npm|pnpm|yarn|bun)$/.test(name)) await followManager(walk, args, place);
  if (/^(run-[sp]|npm-run-all2?|turbo|lerna|nx|concurrently)$/.test(name)) {
    for (const arg of args.filter((word) => !word.startsWith("-"))) {
      if (arg.includes(" ")) await followCommands(walk, arg, place);
      else
        await followManager(
          walk,
          [...(/^(turbo|lerna|nx)$/.test(name) ? ["-r"] : []), "run", arg.replace(/^npm:/, "")],
          place,
        );
    }
  } else if (/^g?make$/.test(name)) await followMake(walk, args, place);
  else if (program === "." || program === "source") await followNamed(walk, args[0] ?? "", place, true);
  else if (name === "node" && args[0] === "--run") await followManager(walk, ["run", ...args.slice(1)], place);
  else if (name.endsWith("sh") && /^-\w*c$/.test(args[0] ?? "")) await followCommands(walk, args[1] ?? "", place);
  else if (INTERPRETER.test(name)) {
    // These take code, or files that are only parsed or are found as tests.
    const isInert = (word: string): boolean =>
      /^(-[cp]|--(eval|check|print|test))$/.test(word) || word === (name.endsWith("sh") ? "-n" : "-e");
    const index = args.findIndex(
      (word, i) => isInert(word) || !(word.startsWith("-") || word === "run" || LOADS.test(args[i - 1] ?? "")),
    );
    const file = args[index] ?? "";
    // A program in a variable may as well be a compiler.
    if (name.startsWith("$") && !/\.([cm]?[jt]s|py|sh)$/.test(file)) return;
    if (args[index - 1] === "-m") await followNamed(walk, `${file.replaceAll(".", "/")}.py`, place, false, false);
    else if (!isInert(file)) await followNamed(walk, file, place, false);
  } else if (program.includes("/")) await followNamed(walk, program, place, false);
}

async function followOptions(walk: Walk, words: readonly string[], place: Place, program: string): Promise<void> {
  const parts = words.flatMap((word) =>
    /^(-|NODE_OPTIONS=)/.test(word) ? word.split(word.startsWith("-") ? /=(.*)/s : /[= ]/).filter(Boolean) : [word],
  );
  for (const [at, part] of parts.entries()) {
    const flag = parts[at - 1] ?? "";
    const isLoaded =
      flag === "-r"
        ? /^(node|tsx|mocha|ts-node|tape)$/.test(program)
        : LOADS.test(flag) ||
          (flag === "-c" && /\.(ini|toml|cfg|ya?ml|json|[cm]?[jt]s)$/.test(part) && !/^(node|grep|wc)$/.test(program));
    // Shared manifests are compared key by key.
    if (isLoaded && !/(pyproject\.toml|setup\.cfg|package\.json)$/.test(part))
      await followNamed(walk, part, place, true);
    if (/^(diff|cmp)$/.test(program) && /expected|golden|baseline/i.test(part))
      await followNamed(walk, part, place, true);
    for (const entry of /^PYTHONPATH=(.*)/
      .exec(part)?.[1]
      ?.replace(/\$\{PYTHONPATH.*/, "")
      .split(":") ?? []) {
      for (const folder of candidates(entry, place)) walk.reach.importRoots.add(folder);
    }
  }
}

async function followNamed(
  walk: Walk,
  word: string,
  place: Place,
  isLoaded: boolean,
  mayBeAwaited = true,
): Promise<void> {
  const paths = candidates(word, place);
  const path = paths.flatMap((name) => [name, `${name}.js`]).find((name) => walk.base.entries.has(name));
  if (!path) {
    if (mayBeAwaited && /\.\w+$/.test(word)) for (const name of paths) walk.reach.awaited.add(name);
    return;
  }
  const call = { isExamined: place.isExamined ?? false, isFromScript: place.home !== undefined };
  if (path.endsWith("setup.py")) return;
  if (isLoaded || isJudge(path, await walk.base.text(path), call)) await walk.followFile(path, place.cwd);
}

/** A path that starts with a variable is tried from the places that such a variable usually holds. */
function candidates(word: string, { cwd, home = cwd }: Place): string[] {
  const rest = word.replace(/^\$(\w+|\{[^}]*\})/, ".");
  const folders = rest === word ? [cwd] : [home, cwd, "."];
  return word.startsWith("/") ? [] : folders.map((folder) => posix.join(folder, rest, "."));
}

async function followManager(walk: Walk, args: readonly string[], place: Place): Promise<void> {
  let { cwd } = place;
  let isRecursive = false;
  const words: string[] = [];
  const parts = args.flatMap((arg) => (/^--(prefix|dir|cwd)=/.test(arg) ? arg.split("=") : [arg]));
  for (let at = 0; at < parts.length && parts[at] !== "--"; at++) {
    const arg = parts[at] ?? "";
    if (TAKES_FOLDER.test(arg)) cwd = posix.join(cwd, parts[++at] ?? "", ".");
    else if (TAKES_MEMBER.test(arg) || ALL_MEMBERS.test(arg)) {
      isRecursive = true;
      if (TAKES_MEMBER.test(arg) && at + 2 < parts.length + words.length) at++;
    } else if (!arg.startsWith("-") && arg !== "foreach") words.push(arg);
  }
  walk.reach.folders.add(cwd);
  const [verb = "install", second = ""] = words;
  if (/^(exec|dlx|x)$/.test(verb)) return followCommand(walk, args.slice(args.indexOf(verb) + 1), place);
  const isInstall = /^(ci|i|install)$/.test(verb);
  const names = isInstall
    ? INSTALL_SCRIPTS
    : [/^run(-script)?$/.test(verb) ? second : verb.replace(/^(t|tst)$/, "test")];
  const members = [...walk.base.entries.keys()].filter(
    (path) =>
      path.endsWith("/package.json") && isWithin(cwd, path) && !isFixture(path) && !path.includes("node_modules/"),
  );
  for (const manifest of [nearestManifest(walk.base, cwd), ...(isRecursive || isInstall ? members : [])]) {
    for (const name of names) await followScript(walk, manifest, name);
  }
  // Yarn and pnpm run a package's program when no script has its name.
  if (!isInstall && !verb.startsWith("run") && INTERPRETER.test(verb))
    await followCommand(walk, args.slice(args.indexOf(verb)), place);
}

function nearestManifest(base: Tree, folder: string): string {
  const path = posix.join(folder, "package.json");
  return base.entries.has(path) || folder === "." || folder.startsWith("..")
    ? path
    : nearestManifest(base, posix.dirname(folder));
}

async function followScript(walk: Walk, path: string, pattern: string): Promise<void> {
  const manifest = parseJson(await walk.base.text(path));
  const scripts = isRecord(manifest) && isRecord(manifest.scripts) ? manifest.scripts : {};
  const followed = walk.reach.scripts.get(path) ?? new Set();
  walk.reach.scripts.set(path, followed);
  const cwd = posix.dirname(path);
  // A script that the base lacks is left to the agent, unless the manifest could not be read to tell.
  const known = manifest === undefined && walk.base.entries.has(path) ? [pattern] : Object.keys(scripts);
  for (const main of known.filter(pattern.includes("*") ? matcher(pattern) : (name) => name === pattern)) {
    for (const name of [`pre${main}`, main, `post${main}`].filter((script) => !followed.has(script))) {
      followed.add(name);
      const command = scripts[name];
      if (typeof command !== "string") continue;
      walk.reach.folders.add(cwd);
      await followCommands(walk, command, { cwd });
    }
  }
}

async function followMake(walk: Walk, args: readonly string[], place: Place): Promise<void> {
  const { base, reach, visited } = walk;
  const option = (flag: RegExp): string | undefined => args.find((_, at) => flag.test(args[at - 1] ?? ""));
  const cwd = posix.join(place.cwd, option(TAKES_FOLDER) ?? ".", ".");
  const named = option(/^(-f|--file)$/);
  const choices = (named ? [named] : MAKEFILES).map((name) => posix.join(cwd, name));
  const goals = args.filter(
    (arg, at) => !/^-|=|^\d+$/.test(arg) && !/^(-[Cf]|--file|--directory)$/.test(args[at - 1] ?? ""),
  );
  const makefile = choices.find((path) => base.entries.has(path));
  if (!makefile || visited.has(`${makefile} ${goals}`)) return;
  visited.add(`${makefile} ${goals}`);
  reach.folders.add(cwd);
  for (const path of choices.slice(0, choices.indexOf(makefile))) reach.files.add(path);

  const files = new Set([makefile]);
  const texts: string[] = [];
  for (const file of files) {
    const text = await base.text(file);
    texts.push(text);
    for (const name of includesOf(text)) {
      const path = posix.join(cwd, name.replace(/\$[({][^)}]*[)}]/g, "**"));
      files.add(path);
      if (path.includes("*"))
        for (const match of [...base.entries.keys()].filter(matcher(`/${path}`)))
          if (/\.mk$|makefile/i.test(match)) files.add(match);
    }
  }
  const { recipes, maskable } = inTime(() => viewMakefile(texts.join("\n"), goals), makefile);
  reach.makeCalls.push({ files: [...files], goals });
  for (const target of args.includes("-B") ? [] : maskable) {
    const path = posix.join(cwd, target);
    if (!base.entries.has(path) && !base.folders.has(path)) reach.masks.add(path);
  }
  for (const recipe of recipes) await followCommands(walk, recipe.replace(/\$\((\w+)\)/g, "$$$1"), { cwd });
}
