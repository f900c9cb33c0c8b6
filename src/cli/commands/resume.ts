import type { Command } from "commander";
import { addResumeFlags, addRunArgument, nonBlank, type ResumeFlags } from "../flags.js";
import { addTmuxFlag } from "../panes/command.js";

const HELP = `
Finished steps are not repeated, and failed ones are tried again. The run
remembers its model and limits, but no key.

Examples:
  gatework resume 3f9a
  gatework resume 3f9a --from build --max-budget-usd 20`;

export function addResume(program: Command): void {
  const command = addRunArgument(program.command("resume"))
    .description("continue a run that died, waits, failed or was cancelled")
    .option("--from <step>", "run this step, and all that follows from it, again", nonBlank)
    .option("--keep-definition", "use the workflow as it was recorded, whatever has happened to its file")
    .addHelpText("after", HELP);
  addTmuxFlag(addResumeFlags(command)).action(
    async (
      id: string,
      { from, keepDefinition, ...flags }: ResumeFlags & { from?: string; keepDefinition?: boolean },
    ) => {
      const isReview = id.startsWith("review_") && !flags.detach && !flags.tmux;
      const follow = isReview
        ? (await import("../follow-review.js")).followResumedReview
        : (await import("../follow-run.js")).followResume;
      await follow(id, { from, keepDefinition }, flags);
    },
  );
}
