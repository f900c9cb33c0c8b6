import { basename } from "node:path";
import { GateworkError } from "../../core/errors.js";
import { headline } from "../../core/text.js";
import { bounded, DOWNLOADED, type Expander, fieldsOf, isKnown, textOf, UNKNOWN } from "./expand.js";
import { parseScript } from "./parse.js";
import type { Surroundings } from "./paths.js";
import { type Call, launchesOf, outputOf } from "./programs.js";
import { deviceHarm, harmOf } from "./rules.js";
import type { Scope } from "./scope.js";
import { type Command, type Pipeline, plainText, type Script, type Word } from "./syntax.js";

const MAX_STEPS = 50_000;
const ASSIGNMENT = /^([A-Za-z_]\w*)(\+?)=/;
const DECLARATION = /^(export|local|declare|readonly|typeset)$/;

/** Ends a rehearsal. Its message is for the model. */
export class Refusal extends GateworkError {
  constructor(what: string, harm: string) {
    const shown = headline(what, 200).replaceAll(UNKNOWN, "…").replaceAll(DOWNLOADED, "…");
    super("DESTRUCTIVE_COMMAND", `Refused, and nothing was run: ${shown} would ${harm}`);
  }
}

/** How a command is reached. */
interface Step {
  readonly scope: Scope;
  readonly input: string;
  readonly ending: Pipeline["ending"];
}

/** Goes through a script as a shell would, taking every branch and running nothing. Each method returns the output. */
export class Rehearsal {
  private readonly world: Surroundings;
  /** The text behind each `<(…)`, by the name that it is given. */
  private readonly pipes = new Map<string, string>();
  private readonly activeFunctions = new Set<string>();
  private steps = 0;

  constructor(world: Surroundings) {
    this.world = world;
  }

  /** Throws a `Refusal` at the first destructive command, and another error when it cannot tell. */
  source(text: string, scope: Scope, input: string): string {
    if (text.includes(DOWNLOADED))
      throw new Refusal("this", "run a download unseen. Save it to a file, read it, and then run the file.");
    return this.script(parseScript(text), scope, input);
  }

  private script(script: Script, scope: Scope, input: string): string {
    const outputs = script.map(({ commands, ending }) => {
      const isApart = commands.length > 1 || ending === "&";
      return commands.reduce(
        (piped, command) =>
          bounded(this.command(command, { scope: isApart ? scope.fork() : scope, input: piped, ending })),
        input,
      );
    });
    return bounded(outputs.join(""));
  }

  private command(command: Command, step: Step): string {
    if (++this.steps > MAX_STEPS) throw new RangeError(`it comes to over ${MAX_STEPS} commands`);
    const { scope } = step;
    const shell = this.expander(step);
    const input = this.redirectedInput(command, step);
    switch (command.kind) {
      case "simple":
        return this.simple(command.words, { ...step, input });
      case "subshell":
        return this.script(command.body, scope.fork(), input);
      case "block":
        for (const word of command.words) textOf(word, shell);
        return this.script(command.body, scope, input);
      case "for": {
        const values = command.words.flatMap((word) => fieldsOf(word, shell));
        const outputs = (values.length > 0 ? values : [UNKNOWN]).map((value) => {
          // The body usually picks among the matches, so a loop over a glob is not taken for all of them.
          scope.variables.set(command.name, value.replace(/[*?]+/g, value.startsWith("/") ? UNKNOWN : `_${UNKNOWN}`));
          return this.script(command.body, scope, input);
        });
        return outputs.join("");
      }
      case "function":
        if (forksItself(command.name, command.body, false))
          throw new Refusal(`the function ${command.name}`, "start copies of itself without end. Use a bounded loop.");
        scope.functions.set(command.name, command.body);
        // It may be called in a way that is not followed here.
        this.callFunction(command.name, [UNKNOWN], Object.assign(scope.fork(), { folders: [UNKNOWN] }), UNKNOWN);
        return "";
    }
  }

  private expander({ scope, input }: Step): Expander {
    return {
      args: scope.args,
      variable: (name) => scope.variable(name),
      substitute: ({ form, script }): string => {
        const output = this.script(script, scope.fork(), input);
        if (form === "$") return output.replace(/(?<!\n)\n+$/, "");
        const name = `/dev/fd/${this.pipes.size + 63}`;
        this.pipes.set(name, output);
        return name;
      },
    };
  }

  private redirectedInput({ redirects }: Command, step: Step): string {
    let { input } = step;
    for (const { operator, target } of redirects) {
      const text = textOf(target, this.expander(step));
      if (operator.startsWith("<<")) input = text;
      else if (operator === "<") input = this.read(text, input);
      const harm = operator.includes(">") && deviceHarm([text], { cwd: step.scope.folders[0], world: this.world });
      if (harm) throw new Refusal(`\`${operator} ${text}\``, harm);
    }
    return input;
  }

  private read(path: string, input: string): string {
    return /^(-|\/dev\/stdin|\/dev\/fd\/0)$/.test(path) ? input : (this.pipes.get(path) ?? UNKNOWN);
  }

  private simple(words: readonly Word[], step: Step): string {
    const shell = this.expander(step);
    const isDeclaration = DECLARATION.test(plainText(words[0]) ?? "");
    const argv: string[] = [];
    const assigned = new Map<string, string>();
    for (const word of words) {
      const [first, ...rest] = word;
      const text = first?.kind === "text" && !first.isQuoted && (isDeclaration || argv.length === 0) ? first.text : "";
      const [prefix, name, append] = ASSIGNMENT.exec(text) ?? [];
      if (prefix && name) {
        const value = textOf([{ kind: "text", text: text.slice(prefix.length), isQuoted: false }, ...rest], shell);
        assigned.set(name, (append ? (shell.variable(name) ?? "") : "") + value);
      } else argv.push(...fieldsOf(word, shell));
    }
    const isLasting = isDeclaration || argv.length === 0 || assigned.size === 0;
    const scope = isLasting ? step.scope : step.scope.fork();
    for (const [name, value] of assigned) scope.variables.set(name, value);
    return isDeclaration ? "" : this.run(argv, { ...step, scope });
  }

  private run([path, ...args]: readonly string[], step: Step): string {
    if (path === undefined) return "";
    const { scope, input } = step;
    if (path.startsWith(DOWNLOADED)) return this.source(path, scope, input);
    if (scope.functions.has(path) && !this.activeFunctions.has(path))
      return this.callFunction(path, args, scope, input);
    // The usual macOS file system ignores case.
    const program = basename(path).toLowerCase();
    if (scope.follow(program, args, step.ending === ";")) return "";
    if (program === "trap") return this.source(args.find((arg) => arg !== "--") ?? "", scope.fork(), input);
    if (program === "eval" || program === "source" || path === ".") {
      const text = program === "eval" ? args.join(" ") : this.read(args[0] ?? "", input);
      scope.hasSourced ||= !isKnown(text);
      return this.source(text, scope, input);
    }

    for (const cwd of scope.folders) {
      const harm = harmOf(program, args, { cwd, world: this.world });
      const when = cwd === scope.folders[0] ? "" : 'if the cd before it failed (join them with "&&"), ';
      if (harm) throw new Refusal(`${when}\`${[program, ...args].join(" ")}\``, harm);
    }
    const read = (file: string): string => this.read(file, input);
    const call: Call = { program, args, input, read, cwd: scope.folders[0], world: this.world };
    const outputs = launchesOf(call).map((launch) => {
      if ("script" in launch)
        return this.source(launch.script, Object.assign(scope.fork(), { args: launch.args }), input);
      const inner = program === "command" || program === "builtin" ? scope : scope.fork();
      if (launch.folder !== undefined) inner.changeFolder(launch.folder, false);
      return this.run(launch.argv, { ...step, scope: inner });
    });
    return outputs.length > 0 ? outputs.join("") : outputOf(call);
  }

  private callFunction(name: string, args: readonly string[], scope: Scope, input: string): string {
    if (this.activeFunctions.has(name)) return UNKNOWN;
    const outer = scope.args;
    this.activeFunctions.add(name);
    scope.args = args;
    const output = this.script(scope.functions.get(name) ?? [], scope, input);
    scope.args = outer;
    this.activeFunctions.delete(name);
    return output;
  }
}

/** Whether a function starts itself in another process. With arguments it is ordinary recursion, which can end. */
function forksItself(name: string, script: Script, isApart: boolean): boolean {
  return script.some(({ commands, ending }) => {
    const forks = isApart || commands.length > 1 || ending === "&";
    return commands.some((command) =>
      command.kind === "simple"
        ? forks && command.words.length === 1 && plainText(command.words[0]) === name
        : forksItself(name, command.body, forks),
    );
  });
}
