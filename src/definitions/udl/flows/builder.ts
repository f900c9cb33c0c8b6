import { DefinitionError } from "../../../core/errors.js";
import type { Reviewer, Thresholds } from "../../../review/definition.js";
import type { Workflow } from "../../../workflow/schema.js";
import type { WrittenStep } from "../../../workflow/step-schemas.js";
import { MAX_USES } from "../../plan-tree.js";

/** What the caller asks of every reviewer. Each outranks what a definition says. */
export interface Wishes {
  /** Absolute. */
  readonly target: string;
  readonly prompt?: string;
  readonly options?: Readonly<Record<string, unknown>>;
  readonly diff?: string;
  readonly model?: string;
  readonly thresholds?: Partial<Thresholds>;
  readonly timeoutMs?: number;
  readonly maxTokens?: number;
  readonly maxSteps?: number;
}

export type Use = { readonly uses: string; readonly with: Readonly<Record<string, unknown>> };

/** Collects the sub-workflows, reviewers and values of one translation. */
export class Builder {
  readonly workflows: Record<string, Workflow> = {};
  readonly reviewers: Record<string, Reviewer> = {};
  /** The input `given`, which each workflow hands on. */
  readonly given: unknown[] = [];

  /** An expression for a value. Text must never be written into a step, since it may look like an expression itself. */
  value(value: unknown): string {
    const json = JSON.stringify(value);
    const known = this.given.findIndex((each) => JSON.stringify(each) === json);
    return `\${{ inputs.given[${known >= 0 ? known : this.given.push(JSON.parse(json)) - 1}] }}`;
  }

  /** `max_parallel` is of these steps alone, since only the outermost workflow's counts inner steps. */
  workflow(steps: readonly WrittenStep[], maxParallel = steps.length): Use {
    const part = Object.keys(this.workflows).length + 1;
    if (part > MAX_USES)
      throw new DefinitionError([
        `This review has more than ${MAX_USES} parts (commands, workflows, phases and stages). Split it into several.`,
      ]);
    const name = `review-part-${part}`;
    const inputs = { given: { type: "array" }, runs: { type: "array" } } as const;
    this.workflows[name] = { name, inputs, max_parallel: maxParallel, steps };
    return { uses: name, with: { given: "${{ inputs.given }}" } };
  }

  review(reviewer: Reviewer, { target, prompt, options, diff, model, ...numbers }: Wishes): Use {
    // Two definitions may share a name and a version, and a command may give one another default model.
    const base = `${reviewer.name}@${reviewer.version}`;
    const isFree = (ref: string): boolean =>
      JSON.stringify(this.reviewers[ref] ?? reviewer) === JSON.stringify(reviewer);
    let uses = base;
    for (let serial = 2; !isFree(uses); serial++) uses = `${base}+${serial}`;
    this.reviewers[uses] = reviewer;

    const texts = Object.entries({ target, prompt, options, diff }).map(([key, each]) => [
      key,
      each === undefined ? each : this.value(each),
    ]);
    const { thresholds, timeoutMs, maxTokens, maxSteps } = numbers;
    // These are written out, so that they and the model's key are checked before the run starts.
    const fixed = {
      model: model?.includes("${{") ? this.value(model) : model,
      thresholds,
      timeout_ms: timeoutMs,
      max_tokens: maxTokens,
      max_steps: maxSteps,
    };
    return { uses, with: JSON.parse(JSON.stringify({ ...Object.fromEntries(texts), ...fixed })) };
  }
}

/** Makes step ids, each unlike the others, from names of any kind. None starts with "_" and a letter. */
export function stepIds(): (name: string) => string {
  const taken = new Set<string>();
  return (name) => {
    const plain =
      name
        .replace(/[^\w-]+/g, "-")
        .replace(/^[_-]+/, "")
        .slice(0, 56) || "step";
    const base = /^\d/.test(plain) ? `_${plain}` : plain;
    let id = base;
    for (let serial = 2; taken.has(id); serial++) id = `${base}-${serial}`;
    taken.add(id);
    return id;
  };
}
