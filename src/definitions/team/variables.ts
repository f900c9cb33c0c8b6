import { nearest, suggest } from "../../core/suggest.js";
import { isRecord } from "../../core/values.js";
import type { Notes } from "../../workflow/notes.js";
import type { Place } from "../../workflow/problems.js";
import type { TextFile } from "../read-text-file.js";
import { type Phase, type Phases, upstreamOf } from "./phases.js";

/** Our own opener, something shaped like `$(root.path)`, or a variable of the newer dialect. */
const SPECIAL = /\$\{\{|\$\( *(\w+)\.([^()\n$]*)\)|\{\{ *(inputs\.[\w-]+|settings\.agents\.[\w.-]+) *\}\}/g;
const PLAIN_KEY = /^(?!(in|true|false|null)$)[A-Za-z_]\w*$/;

/** Who uses a variable: a phase, or the team itself. */
type Reader = Pick<Phase, "name" | "place" | "depends_on" | "isSupport">;
type Refuse = (message: string) => undefined;

/** Turns a team's `$(…)` variables into expressions, and keeps all other text as text. */
export class Variables {
  readonly usedInputs = new Set<string>();
  private readonly inputs: ReadonlySet<string>;
  private readonly phases: Phases;
  private readonly notes: Notes;
  private readonly isNewerDialect: boolean;

  constructor(inputs: readonly string[], phases: Phases, notes: Notes, isNewerDialect: boolean) {
    this.inputs = new Set(inputs);
    this.phases = phases;
    this.notes = notes;
    this.isNewerDialect = isNewerDialect;
  }

  /** `keys` lead from the phase to the field. */
  inText(text: string, phase: Reader, ...keys: Place): string {
    return this.translate(text, phase, () => [...phase.place, ...keys]);
  }

  inRole({ text, label }: TextFile, phase: Reader): string {
    return this.translate(text, phase, (offset) => `${label}:${text.slice(0, offset).split("\n").length}`).trim();
  }

  inFields(fields: Readonly<Record<string, unknown>>, phase: Reader, ...keys: Place): Record<string, unknown> {
    const inValue = (value: unknown, at: Place): unknown => {
      if (typeof value === "string") return this.inText(value, phase, ...at);
      if (Array.isArray(value)) return value.map((item, index) => inValue(item, [...at, index]));
      return isRecord(value) ? this.inFields(value, phase, ...at) : value;
    };
    return Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, inValue(value, [...keys, key])]));
  }

  private translate(text: string, phase: Reader, whereIs: (offset: number) => Place | string): string {
    return text.replace(SPECIAL, (match: string, root = "", path = "", newer = "", offset = 0): string => {
      if (match === "${{") return '${{ "${{" }}';
      const refuse: Refuse = (message) => this.notes.refuse(whereIs(offset), `${match} ${message}`);
      if (newer.startsWith("settings."))
        refuse("is not supported, since a setting may be a credential. Declare an input, and write $(inputs.name).");
      const input = newer.startsWith("inputs.") ? newer.slice("inputs.".length) : undefined;
      // In the other dialects, braces round an unknown name belong to some template that the text is about.
      const expression =
        input !== undefined && (this.isNewerDialect || this.inputs.has(input))
          ? this.expressionFor("inputs", input, phase, refuse)
          : root && this.expressionFor(root, path.trim(), phase, refuse);
      return expression ? `\${{ ${expression} }}` : match;
    });
  }

  /** Nothing for what is not a variable, such as the shell's `$(build.sh --list)`. */
  private expressionFor(root: string, path: string, phase: Reader, refuse: Refuse): string | undefined {
    if (root === "handoff") return this.handoff(path, phase, refuse);
    if (root === "dirs")
      return refuse("is not supported. Every phase runs in the working folder: write a path from there.");
    if (root === "inputs") {
      if (!this.inputs.has(path)) return refuse(`is not among the team's inputs. ${suggest(path, this.inputs)}`);
      this.usedInputs.add(path);
      return `inputs.${path}`;
    }
    const meant = nearest(root, ["inputs", "handoff"]);
    const isSlip = meant === "inputs" ? this.inputs.has(path) : meant && this.phaseAtStartOf(path);
    return isSlip ? refuse(`is no variable. Did you mean $(${meant}.${path})?`) : undefined;
  }

  private handoff(path: string, phase: Reader, refuse: Refuse): string | undefined {
    const source = this.phaseAtStartOf(path);
    if (!source) return refuse(`names no phase. ${suggest(path.split(".")[0] ?? "", this.phases.keys())}`);
    if (
      !phase.isSupport &&
      !phase.depends_on.includes(source.name) &&
      !upstreamOf(phase, this.phases).includes(source)
    ) {
      return refuse(`is used before "${source.name}" has run. Add it to the depends_on of "${phase.name}".`);
    }
    const keys = path
      .slice(source.name.length)
      .replace(/\[(\d+)\]/g, ".$1")
      .split(".")
      .slice(1);
    if (keys.some((key) => !/^[^[\]]+$/.test(key))) return refuse("has a broken path. Write it as in results[0].name.");
    const accessors = keys.map((written, index) => {
      const key = entryNamed(written, source, keys[index - 1]);
      if (key === undefined && /^\d+$/.test(written)) return `[${Number(written)}]`;
      return PLAIN_KEY.test(key ?? written) ? `.${key ?? written}` : `[${JSON.stringify(key ?? written)}]`;
    });
    return `steps.${source.id}.data${accessors.join("")}`;
  }

  /** A phase's name may have dots in it, so the longest one wins. */
  private phaseAtStartOf(path: string): Phase | undefined {
    const ends = [...path.slice(0, 256).matchAll(/[.[]|$/g)].map(({ index }) => index);
    return ends.map((end) => this.phases.get(path.slice(0, end))).findLast((phase) => phase !== undefined);
  }
}

/** A path cannot spell the dot in a source named `ticket.json`, so it says `ticket_json`. */
function entryNamed(written: string, { agentFields }: Phase, parentKey: string | undefined): string | undefined {
  const entries =
    parentKey === "targets" ? [agentFields.target_entries] : [agentFields.sources, agentFields.target_entries];
  const names = entries
    .flat()
    .flatMap((entry) => (isRecord(entry) && typeof entry.name === "string" ? entry.name : []));
  if (names.includes(written)) return written;
  return names.find((name) => [name.replaceAll(".", "_"), name.replace(/\W/g, "_")].includes(written));
}
