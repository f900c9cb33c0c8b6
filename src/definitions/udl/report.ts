import type * as z from "zod";
import { nearest } from "../../core/suggest.js";
import { isRecord } from "../../core/values.js";
import { Notes } from "../../workflow/notes.js";
import { type Place, parseAt } from "../../workflow/problems.js";
import type { YamlFile } from "../read-yaml.js";

/** The notes on a review definition, whose format allows keys that we do not know. Places start at the root key. */
export class Report extends Notes {
  readonly #yaml: YamlFile;

  constructor(yaml: YamlFile) {
    super(yaml.locate);
    this.#yaml = yaml;
  }

  /** Throws `DefinitionError`, with every problem so far, if `value` does not fit. */
  override parse<Schema extends z.ZodType>(schema: Schema, value: unknown, place: Place): z.output<Schema> {
    const parsed = parseAt(schema, value, place, (at, message) => this.refuse(at, message + this.#slipFor(at)));
    return parsed ?? this.sound<z.output<Schema>>(parsed);
  }

  /** Warns of a field that would change behaviour and is not acted on. `instead` is a sentence on what happens. */
  unsupported(place: Place, instead: string): void {
    const field = place.slice(1).filter((key) => typeof key === "string");
    this.warn(place, `"${field.join(".")}" is not acted on. ${instead}`);
  }

  /** Warns of each key of the mapping at `place` that is not `known`. */
  unknownKeys(value: unknown, known: readonly string[], place: Place): void {
    for (const key of isRecord(value) ? Object.keys(value) : []) {
      if (known.includes(key)) continue;
      const meant = nearest(key, known);
      this.warn([...place, key], `unknown key "${key}" is ignored.${meant ? ` Did you mean "${meant}"?` : ""}`);
    }
  }

  /** The warnings, each with its file and line. Throws `DefinitionError` if anything was refused. */
  finish(): string[] {
    return this.sound([...new Set(this.warnings)]);
  }

  /** Where other keys are allowed, a misspelt one shows only as a missing one. */
  #slipFor(place: Place): string {
    let parent = this.#yaml.value;
    for (const key of place.slice(0, -1)) parent = Reflect.get(Object(parent), key);
    const key = place.at(-1);
    if (typeof key !== "string" || !isRecord(parent) || key in parent) return "";
    const slip = nearest(key, Object.keys(parent));
    return slip === undefined ? "" : ` Is "${slip}" a slip for it?`;
  }
}
