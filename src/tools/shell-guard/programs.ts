import { basename, dirname } from "node:path";
import { readArguments } from "./arguments.js";
import { DOWNLOADED, isKnown, UNKNOWN } from "./expand.js";
import { readSearch } from "./find.js";
import { absolute, type Place } from "./paths.js";
import { decodeEscapes } from "./word-reader.js";

/** What a program goes on to run. */
export type Launch =
  | { readonly argv: readonly string[]; readonly folder?: string | undefined }
  | { readonly script: string; readonly args: readonly string[] };

export interface Call extends Place {
  readonly program: string;
  readonly args: readonly string[];
  readonly input: string;
  /** What is known of a file's text. */
  read(path: string): string;
}

/** Programs that run their arguments: the options that take a value, and the operands before the command. */
const WRAPPERS = new Map<string, readonly [valued: string, skipped?: number]>([
  ["sudo", ["-u -g -h -p -C -D -R -T -U -r -t --user --group --host --prompt --chdir"]],
  ["doas", ["-u -C"]],
  ["env", ["-u -C -S --unset --chdir --split-string"]],
  ["timeout", ["-k -s --kill-after --signal", 1]],
  ["nice", ["-n --adjustment"]],
  ["ionice", ["-c -n --class --classdata"]],
  ["stdbuf", ["-i -o -e"]],
  ["time", ["-f -o --format --output"]],
  ["exec", ["-a"]],
  ["flock", ["-w -E --timeout", 1]],
  ["taskset", ["", 1]],
  ...["command", "builtin", "nohup", "setsid", "busybox", "caffeinate"].map((name) => [name, [""]] as const),
]);
const SHELL = /^(ba|da|z|k|mk|a|fi)?sh$/;
const INTERPRETER = /^(python[\d.]*|node|perl|ruby|php)$/;

export function launchesOf(call: Call): Launch[] {
  const { program, args, input } = call;
  if (SHELL.test(program)) return [shellLaunch(call)];
  if (program === "xargs") return xargsLaunches(call);
  if (program === "watch") return [{ script: readArguments(args, "-n --interval", true).operands.join(" "), args: [] }];
  if (program === "su")
    return [{ script: readArguments(args, "-c --command").value("-c", "--command") ?? input, args: [] }];
  if (INTERPRETER.test(program) && input.startsWith(DOWNLOADED) && (args[0] ?? "-") === "-")
    return [{ script: DOWNLOADED, args: [] }];
  if (program === "find") {
    const { found, commands } = readSearch(args);
    // Handed every name in a tree, even a plain rm empties it.
    const asRun = commands.map(([name = "", ...rest]) =>
      basename(name) === "rm" ? [name, "-r", ...rest] : [name, ...rest],
    );
    return asRun.flatMap((argv) => found.map((path) => ({ argv: filled(argv, "{}", path) })));
  }
  const [valued, skipped = 0] = WRAPPERS.get(program) ?? [];
  if (valued === undefined) return [];
  const { operands, has, value } = readArguments(args, valued, true);
  if (program === "command" && has("-v", "-V")) return [];
  const setting = program === "env" ? /=|^-$/ : /^(\w+=|-$)/;
  const start = operands.findIndex((word, index) => index >= skipped && !setting.test(word));
  const argv = start === -1 ? [] : operands.slice(start);
  const split = program === "env" ? value("-S", "--split-string") : undefined;
  if (split !== undefined) return [{ script: `${split} "$@"`, args: argv }];
  if (program === "flock" && argv[0] === "-c") return [{ script: argv[1] ?? "", args: [] }];
  if (program === "sudo" && argv.length === 0 && has("-s", "-i")) return [{ script: input, args: [] }];
  return [{ argv, folder: value(program === "env" ? "-C" : "-D", "--chdir") }];
}

function filled(argv: readonly string[], mark: string, item: string): string[] {
  return argv.map((arg) => arg.split(mark).join(item));
}

function shellLaunch({ args, input, read }: Call): Launch {
  const options = args.map((arg) => arg.replace(/^\+(?=\w+$)/, "-"));
  const { has, operands } = readArguments(options, "-o -O --rcfile --init-file", true);
  const [first, ...rest] = operands;
  if (has("-n")) return { script: "", args: [] };
  if (has("-c")) return { script: first ?? "", args: rest.slice(1) };
  return first === undefined || has("-s") ? { script: input, args: operands } : { script: read(first), args: rest };
}

function xargsLaunches({ args, input }: Call): Launch[] {
  const { operands, has, value } = readArguments(
    args,
    "-I -n -P -L -d -E -s -a --max-args --max-procs --delimiter",
    true,
  );
  const mark = value("-I", "--replace") ?? (has("-i", "--replace") ? "{}" : undefined);
  const items = input.split(mark || has("-0", "--null") ? /\n/ : /\s+/).filter(Boolean);
  return mark ? items.map((item) => ({ argv: filled(operands, mark, item) })) : [{ argv: [...operands, ...items] }];
}

/** What a program prints, as far as that can be told without running it. */
export function outputOf({ program, args, input, read, cwd, world }: Call): string {
  const operands = args.filter((arg) => !/^-./.test(arg));
  const [first = ""] = operands;
  switch (program) {
    case "curl":
    case "wget":
      return DOWNLOADED;
    case "echo": {
      const start = args.findIndex((arg) => !/^-[neE]+$/.test(arg));
      const text = `${start === -1 ? "" : args.slice(start).join(" ")}\n`;
      return /^-n?e/.test(args[0] ?? "") ? decodeEscapes(text) : text;
    }
    case "printf":
      return printed(args[0] === "--" ? args.slice(1) : args);
    case "cat":
      return operands.length === 0 ? input : operands.map(read).join("");
    case "tee":
      return input;
    case "pwd":
      return cwd;
    case "find":
      return readSearch(args).found.join("\n");
    case "dirname":
      return isKnown(first) ? dirname(first) : UNKNOWN;
    case "realpath":
      return absolute(first, cwd) ?? UNKNOWN;
    case "mktemp":
      return `${world.tempFolders[0]}/${UNKNOWN}`;
    case "git":
      return args.join(" ") === "rev-parse --show-toplevel" && cwd === world.workspaces[0] ? cwd : UNKNOWN;
    default:
      // A filter, such as gunzip or sed, passes a download on.
      return input.includes(DOWNLOADED) ? DOWNLOADED : UNKNOWN;
  }
}

function printed([format = "", ...values]: readonly string[]): string {
  let text = "";
  do
    text += decodeEscapes(format).replace(/%%|%[-\d.]*[a-z]/g, (mark) =>
      mark === "%%" ? "%" : (values.shift() ?? ""),
    );
  while (values.length > 0 && /%[-\d.]*[a-z]/.test(decodeEscapes(format).replaceAll("%%", "")));
  return text;
}
