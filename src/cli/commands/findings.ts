import type { Command } from "commander";
import { FINDING_STATES, type FindingFilter } from "../../review/tracking/types.js";
import { addCwdFlag, addOutputFlags, choiceOf, nonBlank, type OutputFlags, wholeNumber } from "../flags.js";

export interface FindingsFlags extends OutputFlags {
  readonly project?: string;
  readonly cwd?: string;
  readonly state?: FindingFilter["state"] | "all";
  readonly limit?: number;
  readonly reason?: string;
  readonly by?: string;
}

const STATES = ["open", "all", ...FINDING_STATES] as const;

const HELP = `
With GATEWORK_SERVER_URL and GATEWORK_SERVER_TOKEN, the findings are those on
that server.

Examples:
  gatework findings
  gatework findings list --state fixed --json
  gatework findings history --limit 5
  gatework findings dismiss 3f9a1c --reason "The input is a constant"
  gatework findings reopen 3f9a1c
  gatework findings submit review_3f9a1    # one that was not tracked`;

/** One command and not a group, since a group without a subcommand is an error. */
export function addFindings(program: Command): void {
  const command = program
    .command("findings")
    .description("list the findings of past reviews, or dismiss one")
    .argument("[action]", "list (default), history, dismiss, reopen or submit")
    .argument("[id]", "for dismiss and reopen, a finding's id; for submit, a review's. Its start will do")
    .option("--project <name>", "whose findings (env: GATEWORK_PROJECT; default: this repository)", nonBlank)
    .option("--state <state>", `for list: ${STATES.join(", ")} (default: open)`, choiceOf(STATES))
    .option("-n, --limit <n>", "for history: how many reviews to list (default: 50)", wholeNumber)
    .option("--reason <text>", "for dismiss: why it needs no fix", nonBlank)
    .option("--by <name>", "for dismiss: who decided", nonBlank)
    .addHelpText("after", HELP);
  addOutputFlags(addCwdFlag(command)).action(
    async (action: string | undefined, id: string | undefined, flags: FindingsFlags) =>
      (await import("./findings-actions.js")).act(action ?? "list", id, flags),
  );
}
