import { nearest } from "../../../core/suggest.js";
import { classifyDecision } from "../../../review/decisions.js";
import type { AgentType, Rubric, RubricCategory, Vocabulary } from "../../../review/definition.js";
import type { Place } from "../../../workflow/problems.js";
import type { Report } from "../report.js";
import type { ReviewerDefinition } from "./schema.js";
import { thresholdsOf } from "./thresholds.js";

const OF_JUDGING: Vocabulary = { positive: "PASS", conditional: "WARN", negative: "FAIL" };
const OF_WORK: Vocabulary = { positive: "COMPLETE", conditional: "PARTIAL", negative: "FAILED" };

const USUAL_WORDS: Readonly<Record<AgentType, Vocabulary>> = {
  validator: OF_JUDGING,
  analyst: OF_JUDGING,
  forecaster: OF_JUDGING,
  executor: OF_WORK,
  generator: OF_WORK,
  explorer: { ...OF_WORK, positive: "EXPLORED" },
};

const COMPLETION_KEYS = { positive: "complete", conditional: "partial", negative: "failed" } as const;

export function rubricOf(agent: ReviewerDefinition, report: Report): Rubric {
  const categories = categoriesOf(agent, report);
  const vocabulary = vocabularyOf(agent, report);
  const thresholds = agent.decisions && thresholdsOf(agent.decisions, vocabulary, report);
  const conditions = agent.auto_fail?.enabled ? agent.auto_fail.conditions : [];
  refuseRepeats(conditions, ["agent", "auto_fail", "conditions"], report);
  refuseSlips(agent.decisions, ["preset", "thresholds"], ["agent", "decisions"], report);
  refuseSlips(agent.completion, ["vocabulary"], ["agent", "completion"], report);
  const autoFail = conditions.map(({ id, name }) => ({ id, name }));
  return { categories, vocabulary, ...(thresholds && { thresholds }), autoFail };
}

function categoriesOf({ scoring }: ReviewerDefinition, report: Report): RubricCategory[] {
  if (!scoring) return [];
  const place = ["agent", "scoring", "categories"];
  refuseRepeats(scoring.categories, place, report);
  const total = sum(scoring.categories.map(({ weight }) => weight));
  if (total !== 100) report.refuse(place, `the weights add up to ${total}. Make them add up to 100.`);

  return scoring.categories.map((category, index) => {
    const { id, name, weight, criteria } = category;
    refuseSlips(category, criteria.length > 0 ? [] : ["criteria"], [...place, index], report);
    refuseRepeats(criteria, [...place, index, "criteria"], report);
    const points = sum(criteria.map((criterion) => criterion.points));
    const at = [...place, index, "weight"];
    const misfit = `the criteria of "${id}" are worth ${points} points, but its weight is ${weight}.`;
    if (points > sum([weight])) report.refuse(at, `${misfit} Make the two equal.`);
    else if (criteria.length > 0 && points < sum([weight])) report.warn(at, `${misfit} They are scaled up to it.`);
    return { id, name, weight, criteria: criteria.map(({ id, name, points }) => ({ id, name, points })) };
  });
}

function vocabularyOf(agent: ReviewerDefinition, report: Report): Vocabulary {
  const done = agent.completion?.vocabulary;
  const words =
    agent.decisions?.vocabulary ??
    (done && { positive: done.complete, conditional: done.partial, negative: done.failed });
  if (!words) return USUAL_WORDS[agent.interface.agentType];

  const taken = new Set<string>();
  for (const meaning of ["positive", "conditional", "negative"] as const) {
    const word = words[meaning]?.toUpperCase();
    if (!word) continue;
    const [section, key] = agent.decisions ? ["decisions", meaning] : ["completion", COMPLETION_KEYS[meaning]];
    const place = ["agent", section, "vocabulary", key];
    const core = classifyDecision(word);
    if (core !== "neutral" && core !== meaning)
      report.refuse(place, `${word} is always a ${core} decision, so it cannot be "${key}". Choose another word.`);
    else if (taken.has(word)) report.refuse(place, `${word} stands for two decisions. Choose another word.`);
    taken.add(word);
  }
  const { positive, conditional, negative } = words;
  return { positive, negative, ...(conditional && { conditional }) };
}

/** A reply may name each of these by id or by name, so neither may stand for two. */
function refuseRepeats(items: readonly { id: string; name: string }[], place: Place, report: Report): void {
  for (const key of ["id", "name"] as const) {
    const seen = new Set<string>();
    for (const [index, item] of items.entries()) {
      const label = item[key].toLowerCase();
      if (seen.has(label))
        report.refuse([...place, index, key], `the ${key} "${item[key]}" is already used above. Choose another.`);
      seen.add(label);
    }
  }
}

/** Taken for prose, a misspelt key would quietly change what passes. */
function refuseSlips(section: object | undefined, keys: readonly string[], place: Place, report: Report): void {
  for (const key of Object.keys(section ?? {})) {
    const meant = nearest(key, keys);
    if (meant && meant !== key) report.refuse([...place, key], `unknown key "${key}". Did you mean "${meant}"?`);
  }
}

/** Rounded, so that 33.3, 33.3 and 33.4 make 100. */
function sum(numbers: readonly number[]): number {
  return Number(numbers.reduce((total, each) => total + each, 0).toFixed(6));
}
