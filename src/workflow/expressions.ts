import type { Environment as Cel } from "@marcbachmann/cel-js";
import { suggest } from "../core/suggest.js";
import { celEnvironment, explained, type Program, programOf, respell, toCel } from "./cel.js";
import type { InputType } from "./inputs.js";
import { STRING_LITERAL } from "./template.js";

const STEP_FIELDS = ["status", "text", "data", "error"];
const RUN_FIELDS = ["id", "round", "index", "feedback", "message", "branch", "checks", "answer"];

/** What an expression can name. Each function is called only for the names that it uses. */
export interface Scope {
  readonly inputs: (name: string) => unknown;
  readonly steps?: (id: string) => unknown;
  readonly run?: (field: string) => unknown;
  readonly env?: (name: string) => unknown;
  readonly item?: unknown;
}

type Root = Exclude<keyof Scope, "item">;

export interface Reference {
  readonly root: Root;
  readonly name: string;
}

export interface Compiled {
  readonly references: readonly Reference[];
  /** The CEL type, or `dyn` if it is not known before the run. */
  readonly type: string;
  readonly usesItem: boolean;
  readonly program: Program;
}

const CEL_TYPES: Record<InputType, string> = {
  string: "string",
  boolean: "bool",
  integer: "int",
  number: "dyn",
  array: "list",
  object: "map",
};

const REFERENCE = new RegExp(
  String.raw`${STRING_LITERAL}|(?<![\w.])(?<root>inputs|steps|run|env)\b` +
    String.raw`(?:(?<dot>\.\??)(?<dotted>[\w-]+)|\[\s*["'](?<quoted>[\w-]+)["']\s*\])?(?=\.(?<field>\w+)|)`,
  "gs",
);

/** The CEL expressions of one workflow. Every method throws an `Error` that is worded for the workflow's author. */
export class Expressions {
  private readonly known: Readonly<Record<Root, ReadonlySet<string> | undefined>>;
  private readonly typed: Cel;
  private readonly untyped: Cel;
  private readonly cache = new Map<string, Compiled>();

  constructor(inputs: Readonly<Record<string, { readonly type: InputType }>>, stepIds: readonly string[]) {
    this.known = {
      inputs: new Set(Object.keys(inputs)),
      steps: new Set(stepIds),
      run: new Set(RUN_FIELDS),
      env: undefined,
    };
    const schema = Object.fromEntries(
      Object.entries(inputs).map(([name, { type }]) => [respell(name), CEL_TYPES[type]]),
    );
    this.typed = stepEnvironment().registerVariable("inputs", { schema });
    this.untyped = stepEnvironment().registerVariable("inputs", "map");
  }

  compile(source: string): Compiled {
    let compiled = this.cache.get(source);
    if (!compiled) {
      compiled = explained(source, () => {
        const { text, references } = this.resolveNames(source);
        const { error, type = "dyn" } = this.typed.check(text);
        if (error) throw error;
        return { references, type, usesItem: namesItem(source), program: programOf(this.untyped, text) };
      });
      this.cache.set(source, compiled);
    }
    return compiled;
  }

  evaluate(source: string, scope: Scope): unknown {
    const { program, references, usesItem } = this.compile(source);
    return explained(source, () => {
      const context: Record<Root, Map<string, unknown>> = {
        inputs: new Map(),
        steps: new Map(),
        run: new Map(),
        env: new Map(),
      };
      for (const { root, name } of references) {
        const lookUp = scope[root];
        if (!lookUp) throw new Error("this setting is fixed when the run starts, so it can only use inputs");
        const value = lookUp(name);
        if (value !== undefined) context[root].set(respell(name), toCel(value));
      }
      if (usesItem && scope.item === undefined) throw new Error("there is no item here");
      return program(usesItem ? { ...context, item: toCel(scope.item) } : context);
    });
  }

  private resolveNames(source: string): { text: string; references: Reference[] } {
    const references: Reference[] = [];
    const text = source.replace(REFERENCE, (match: string, ...rest: unknown[]): string => {
      const groups = rest.at(-1) as { root?: Root; dot?: string; dotted?: string; quoted?: string; field?: string };
      const { root, dot = ".", field } = groups;
      if (!root) return match;
      const written = groups.dotted ?? groups.quoted;
      if (!written) throw new Error(`"${root}" must be followed by a name, as in ${root}.name`);
      const name = this.longestKnown(root, written);
      if (root === "steps" && name === written && field && !STEP_FIELDS.includes(field)) {
        throw new Error(`a step has no "${field}". ${suggest(field, STEP_FIELDS)}`);
      }
      references.push({ root, name });
      return `${root}${dot}${respell(name)}${written.slice(name.length)}`;
    });
    return { text, references };
  }

  /** `inputs.retries-1` is a subtraction, unless an input has that whole name. */
  private longestKnown(root: Root, written: string): string {
    const known = this.known[root];
    if (!known || known.has(written)) return written;
    const minuend = written.replace(/-\d+$/, "");
    if (root !== "steps" && known.has(minuend)) return minuend;
    throw new Error(`there is no ${root}.${written}. ${suggest(written, known)}`);
  }
}

/** Inside the brackets of `list.map(item, item.name)` the name is the expression's own. */
function namesItem(source: string): boolean {
  const tokens = /\.(?:map|filter|all|exists|exists_one)\(\s*item\s*,|[()]|(?<![\w.])item\b/g;
  let depthInside = 0;
  for (const [token] of source.replace(REFERENCE, "_").matchAll(tokens)) {
    if (token === "item" && depthInside === 0) return true;
    if (token.startsWith(".") || (token === "(" && depthInside > 0)) depthInside++;
    if (token === ")" && depthInside > 0) depthInside--;
  }
  return false;
}

function stepEnvironment(): Cel {
  const cel = celEnvironment().registerVariable("item", "dyn");
  for (const root of ["steps", "run", "env"]) cel.registerVariable(root, "map");
  return cel;
}
