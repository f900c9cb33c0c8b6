import type { PlaceOptions } from "../../agent/options.js";
import type { ReviewResult } from "../../review/result.js";
import { foldReview } from "./launch-review.js";
import type { Sequel } from "./request.js";
import { foldLoneAgent } from "./start-agent.js";
import { foldFlow } from "./start-flow.js";

/** The result of a review's run, from the journal. */
export function readReview(idPrefix: string, place: PlaceOptions = {}): Promise<ReviewResult> {
  return foldReview<ReviewResult>(idPrefix, place, (id, state, read) =>
    ("flow" in state.charter.inputs ? foldFlow : foldLoneAgent)(id, state, read),
  );
}

export function readSequel(idPrefix: string): Promise<Partial<Sequel>> {
  return foldReview(idPrefix, {}, async (_, { charter }) => charter.inputs.sequel ?? {});
}
