import { celEnvironment, explained, programOf, toCel } from "./cel.js";

/** What a webhook's expressions can name. */
export interface Delivered {
  readonly event: string;
  readonly payload: unknown;
}

/** Returns the expression's CEL type and what evaluates it. Both throw an `Error` that is worded for its author. */
export function compileOverPayload(source: string): { type: string; evaluate(delivered: Delivered): unknown } {
  return explained(source, () => {
    const cel = celEnvironment().registerVariable("event", "string").registerVariable("payload", "dyn");
    const { error, type = "dyn" } = cel.check(source);
    if (error) throw error;
    const program = programOf(cel, source);
    return {
      type,
      evaluate: ({ event, payload }) => explained(source, () => program({ event, payload: toCel(payload) })),
    };
  });
}
