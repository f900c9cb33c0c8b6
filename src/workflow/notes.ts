import type * as z from "zod";
import { DefinitionError } from "../core/errors.js";
import { type Place, parseAt } from "./problems.js";

const MAX_PROBLEMS = 20;

/** What a reader has to say about one definition, gathered so that its author hears it all at once. */
export class Notes {
  readonly warnings: string[] = [];
  private readonly problems = new Set<string>();
  private readonly locate: (place: Place) => string;

  constructor(locate: (place: Place) => string) {
    this.locate = locate;
  }

  warn(place: Place, message: string): void {
    this.warnings.push(`${this.locate(place)}: ${message}`);
  }

  /** A string is a `file:line` in another file. Throws `DefinitionError` once there are enough problems. */
  refuse(where: Place | string, message: string): undefined {
    this.problems.add(`${typeof where === "string" ? where : this.locate(where)}: ${message}`);
    if (this.problems.size >= MAX_PROBLEMS) throw this.error();
    return undefined;
  }

  /** Parses `value`, which stands at `place`, and refuses each fault in it. */
  parse<Schema extends z.ZodType>(schema: Schema, value: unknown, place: Place): z.output<Schema> | undefined {
    return parseAt(schema, value, place, (at, message) => this.refuse(at, message));
  }

  /** Ends a stage: throws if anything was refused, since the next stage needs this one to be sound. */
  sound<T>(value: T | undefined): T {
    if (value === undefined || this.problems.size > 0) throw this.error();
    return value;
  }

  private error(): DefinitionError {
    return new DefinitionError([...this.problems]);
  }
}
