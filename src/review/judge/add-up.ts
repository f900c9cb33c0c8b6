import type { RubricCategory } from "../definition.js";
import { executionMarker } from "../markers.js";
import { keyOf } from "../reply/loose.js";
import type { ReportedCategory, ReviewOutput } from "../reply/read-output.js";
import type { DegradationMarker } from "../result.js";

export const MAX_SCORE = 100;

export interface CategoryScore {
  readonly category: RubricCategory;
  /** `null` when the reply gave only a total. */
  readonly score: number | null;
  /** By criterion id, for those that were reported. */
  readonly points: ReadonlyMap<string, number>;
}

export interface Sum {
  readonly score: number | null;
  readonly categories: readonly CategoryScore[];
  readonly markers: readonly DegradationMarker[];
}

/** The entry that one of these labels names, by id or else by name. */
export function named<Entry extends { readonly id: string; readonly name: string }>(
  entries: readonly Entry[],
  ...labels: readonly (string | null)[]
): Entry | undefined {
  // Models copy headings such as "2. Tests (30 points)".
  const bare = labels.map((label) => label?.replace(/^\d+[.)] |\([^()]*\)$/g, ""));
  for (const label of [...labels, ...bare]) {
    if (!label) continue;
    const key = keyOf(label);
    const entry =
      entries.find(({ id, name }) => id === label || name === label) ??
      entries.find(
        ({ id, name }) => key !== "" && [keyOf(id), keyOf(name), keyOf(id + name), keyOf(name + id)].includes(key),
      );
    if (entry) return entry;
  }
  return undefined;
}

export function addUp(rubric: readonly RubricCategory[], output: ReviewOutput | undefined): Sum {
  const claim = output?.score == null ? null : clamp(output.score, MAX_SCORE);
  const unscored = rubric.map((category) => ({ category, score: null, points: new Map() }));
  if (!output || rubric.length === 0) return { score: claim, categories: unscored, markers: [] };
  if (output.categories.length === 0 && claim !== null) {
    const detail = "The reply has no categories, so the score is only the model's word.";
    return { score: claim, categories: unscored, markers: [executionMarker("score.unverified", "degraded", detail)] };
  }

  const first = new Map<RubricCategory | undefined, ReportedCategory>();
  for (const reported of output.categories) {
    const category = named(rubric, reported.id, reported.name);
    if (!first.has(category)) first.set(category, reported);
  }
  const markers: DegradationMarker[] = [];
  const categories = rubric.map((category) => scoreCategory(category, first.get(category), markers));
  return { score: clamp(total(categories.map(({ score }) => score ?? 0)), MAX_SCORE), categories, markers };
}

function scoreCategory(
  category: RubricCategory,
  reported: ReportedCategory | undefined,
  markers: DegradationMarker[],
): CategoryScore {
  const { name, weight, criteria } = category;
  let isOffScale = false;
  const within = (earned: number, statedMaximum: number | null, maximum: number): number => {
    // Clamping would turn 40 out of 100 into full marks.
    isOffScale ||= earned > maximum && earned < (statedMaximum ?? 0);
    return clamp(earned, maximum);
  };

  const points = new Map<string, number>();
  for (const { criterion: label, pointsEarned, pointsPossible } of reported?.findings ?? []) {
    const criterion = named(criteria, label);
    if (!criterion || pointsEarned === null) continue;
    const earned = within(pointsEarned, pointsPossible, criterion.points);
    points.set(criterion.id, Math.min(earned, points.get(criterion.id) ?? earned));
  }

  const possible = total(criteria.map((criterion) => criterion.points));
  const share = (amount: number): number => (possible > 0 ? (amount * weight) / possible : 0);
  const leftOut = criteria.filter(({ id }) => !points.has(id));
  let score = share(total([...points.values()]));
  if (possible === 0 || leftOut.length > 0) {
    const room = possible === 0 ? weight : share(total(leftOut.map((criterion) => criterion.points)));
    // The category's own score speaks only for the criteria that have no points.
    if (reported?.score != null) score += clamp(within(reported.score, reported.maxScore, weight) - score, room);
    else if (points.size === 0)
      markers.push(executionMarker("score.category-missing", "degraded", `The reply does not score ${name}.`));
    else {
      const detail = `The reply does not score ${leftOut.map((criterion) => criterion.name).join(", ")}.`;
      markers.push(executionMarker("score.criterion-missing", "degraded", detail));
    }
  }
  if (isOffScale)
    markers.push(executionMarker("score.wrong-scale", "degraded", `${name} is not scored on the rubric's scale.`));
  return { category, score: clamp(score, weight), points };
}

function total(amounts: readonly number[]): number {
  return amounts.reduce((sum, amount) => sum + amount, 0);
}

/** Also rounds, so that a sum of fractions meets the threshold that it should. */
function clamp(amount: number, maximum: number): number {
  return Math.min(maximum, Math.round(Math.max(0, amount) * 100) / 100);
}
