import { type Command, InvalidArgumentError } from "commander";
import { parseJson } from "../../core/values.js";
import { FAIL_ON } from "../../review/fail-on.js";
import { REVIEW_FORMATS } from "../../review/formats/names.js";
import {
  addBudgetFlags,
  addModelFlags,
  addOutputFlags,
  addRegistryFlags,
  addTimeoutFlag,
  choiceOf,
  commaList,
  nonBlank,
  score,
  wholeNumber,
} from "../flags.js";
import type { ReviewFlags } from "../follow-review.js";

const HELP = `
It exits with 1 if the review decides against the work, or is not complete.
\`gatework list\` shows what can review.

Examples:
  gatework review
  gatework review src --agent security-analyst --sarif review.sarif
  gatework review --diff origin/main --agent ship --fail-on new --format github`;

export function addReview(program: Command): void {
  const command = program
    .command("review")
    .description("score a folder, a file or a change, and list what to mend")
    .argument("[path]", "what to review (default: the current folder)")
    .option(
      "--agent <name>",
      "a reviewer, command, workflow or pipeline, by name[@range] or file (default: validate)",
      nonBlank,
    )
    .option("--diff <base>", "review only the change since this branch or commit", nonBlank)
    .option("--focus <text>", "what to look at hardest, or to make", nonBlank)
    .option("--option <key=value>", "for conditions and reviewers; the value may be JSON; repeatable", option)
    .option("--threshold <score>", "the lowest score that passes (default: the definition's)", score)
    .option("--fail-on <what>", `${FAIL_ON.join(", ")} (default: decision)`, choiceOf(FAIL_ON))
    .option("--format <name>", `${REVIEW_FORMATS.join(", ")} (default: table)`, choiceOf(REVIEW_FORMATS))
    .option("--sarif <file>", "also write SARIF 2.1.0 there", nonBlank)
    .option("--markdown <file>", "also write Markdown there", nonBlank)
    .option("--project <name>", "whose findings to compare with (default: the repository's)", nonBlank)
    .option("--preview", "compare with the project's findings, and record nothing")
    .option("--no-track", "neither compare nor record")
    .option("--expected-hash <hash>", "refuse a definition that has another")
    .option("--expected-prompt-hash <hash>", "refuse a prompt that has another")
    .option("--allow <tools>", "which of bash, web and mcp a reviewer gets if it asks (default: web,mcp)", commaList)
    .option("--max-turns <n>", "model calls for each reviewer (default: 50)", wholeNumber)
    .addHelpText("after", HELP);
  addTimeoutFlag(addBudgetFlags(command, "none"), "each reviewer's own");
  addOutputFlags(addRegistryFlags(addModelFlags(command))).action(
    async (path: string | undefined, flags: ReviewFlags) => {
      await (await import("../follow-review.js")).followReview(path ?? ".", flags);
    },
  );
}

function option(text: string, earlier: Readonly<Record<string, unknown>> | undefined): Record<string, unknown> {
  const [, key, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (key === undefined || value === undefined)
    throw new InvalidArgumentError("Give a key and a value, as in strict=true.");
  return { ...earlier, [key]: parseJson(value) ?? value };
}
