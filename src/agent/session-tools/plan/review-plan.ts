import type { QualityGate } from "../../../core/quality-gates.js";
import { count, headline } from "../../../core/text.js";
import type { Plan } from "../options.js";

export interface PlanInput {
  readonly plan: string;
  readonly steps?: readonly string[];
  readonly verification?: string;
}

const FENCED = /^[ \t]*(```|~~~)[\s\S]*?^[ \t]*\1/gm;
const STEP = /^\s*(?:[-*+•]\s+(?:\[[ xX]\]\s+)?|(?:#+\s+)?\**(?:step\s+)?\d+(?:[.):]\**\s+|[、．]))(\S.*)/i;
const HEADING = /^\s*(#+\s|\*\*[^*]+\*\*:?\s*$)|:\s*$/;
const CHECK = String.raw`(?:verif\w+|validat\w+|confirm\w*|\w*check(?:s|ed|ing)?|(?:py|vi)?test(?:s|ed|ing)?|jest|lint\w*)`;
// A file called test/a.js or a.test.js is no way to verify anything.
const VERIFIES = new RegExp(String.raw`(?<![\w./-])${CHECK}(?![\w/-]|\.\w)`, "i");
const WAIVES = new RegExp(String.raw`\b(?:no|not|never|without|skip\w*|\w+n't)\s+(?:\w+\s+){0,2}${CHECK}\b`, "i");
const PLACEHOLDER = /^\W*(?:tbd|todo|n\/a|none|nothing|later|to be \w+|step \w+|do (?:it|this|that|stuff))?\W*$/i;

const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });

function isSaid(text: string): boolean {
  return /[^\p{ASCII}]/u.test(text) ? /\p{L}/u.test(text) : !PLACEHOLDER.test(text.slice(0, 200));
}

/** Words are counted by Unicode's rules, since not every script puts spaces between them. */
function isConcrete(step: string): boolean {
  const start = step.slice(0, 200);
  return isSaid(start) && [...segmenter.segment(start)].filter(({ isWordLike }) => isWordLike).length > 1;
}

/** The steps and the verification: those that were given as arguments, else those that the Markdown shows. */
export function readPlan({ plan, steps, verification }: PlanInput): Plan {
  const text = plan.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  const listed = text
    .replace(FENCED, "")
    .split("\n")
    .flatMap((line) => STEP.exec(line)?.[1] ?? []);
  const stated = verification?.trim() || verificationIn(text);
  return {
    text: plan,
    steps: [...new Set((steps?.length ? steps : listed).map((step) => step.trim()).filter(isConcrete))],
    ...(stated && isSaid(stated) && { verification: stated }),
  };
}

/** The last line that speaks of checking, or the one under it if it is a heading. */
function verificationIn(text: string): string | undefined {
  const lines = text.split("\n").filter((line) => !/^\s*(```|~~~|$)/.test(line));
  const found = lines.flatMap((line, index) => {
    if (!VERIFIES.test(line)) return [];
    const isHeading = HEADING.test(line) && !STEP.test(line);
    const said = isHeading ? (lines[index + 1] ?? "") : line;
    const isEmpty = !isSaid(said.slice(said.lastIndexOf(": ") + 1)) || (isHeading && said.startsWith("#"));
    return isEmpty || WAIVES.test(said) ? [] : (STEP.exec(said)?.[1] ?? said).trim();
  });
  return found.at(-1);
}

/** Whether a person could review the plan. It says nothing of whether the plan is good. */
export function reviewableGate({ steps, verification }: Plan): QualityGate {
  const missing = [
    steps.length < 2 &&
      `It has ${count(steps.length, "concrete step")}: give two or more, in steps or as a Markdown list.`,
    !verification && "It does not say how the work will be verified: give that in verification.",
  ].filter(Boolean);
  const evidence = [
    ...steps.map((step) => ({ type: "plan-step", summary: step })),
    ...(verification ? [{ type: "plan-verification", summary: verification }] : []),
  ];
  return {
    name: "plan-reviewable",
    status: missing.length === 0 ? "passed" : "failed",
    summary: missing.join(" ") || `The plan has ${count(steps.length, "step")} and says how the work will be verified.`,
    evidence: evidence.map(({ type, summary }) => ({ type, summary: headline(summary, 300), source: "tool" })),
  };
}
