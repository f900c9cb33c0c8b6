import { activitiesOf } from "../agent/activity.js";
import { Conversation } from "../agent/conversation.js";
import type { SDKResultMessage } from "../agent/events.js";
import { promptBlocks } from "../agent/prompt.js";
import { resolveSetup, withGiveUp } from "../agent/setup.js";
import { type OutputFormat, outputReader } from "../agent/structured-output.js";
import { type Environment, withoutConnectorKeys } from "../core/environment.js";
import type { JsonSchema } from "../core/messages.js";
import { isOutOfQuota } from "../models/quota.js";
import type { Handoff, StepContext } from "../workflow/step.js";
import type { Player } from "./cast.js";
import { type Desk, employ } from "./employ.js";
import { questionOf, witness } from "./witness.js";
import type { Work } from "./workers/worker.js";

/** One request to an agent, whichever it is. */
export interface Assignment {
  readonly prompt: string;
  /** Sent in place of `prompt` when the conversation is under way. */
  readonly followUp?: string;
  readonly with?: Readonly<Record<string, unknown>>;
  readonly outputSchema?: JsonSchema;
  /** Whether the agent is offered a way to declare the task impossible. */
  readonly mayGiveUp: boolean;
  /** Tells apart several requests of one step. */
  readonly serial?: string;
}

export interface Answer extends Handoff {
  readonly ending: Work["ending"] | "gave_up";
  readonly error?: string;
}

const MAX_OUTPUT_FAULTS = 2;
const MAX_REASON_LENGTH = 8000;
const GIVE_UP =
  'If the task cannot be done honestly, do not work around a check. End your reply with the line "IMPOSSIBLE: " and your reason.';

export function assign(
  player: Player | undefined,
  assignment: Assignment,
  context: StepContext,
  desk: Desk,
): Promise<Answer> {
  if (!player || player.kind === "runner" || player.kind === "connector") throw new Error("The step has no agent.");
  const question = { prompt: assignment.prompt, with: assignment.with, output_schema: assignment.outputSchema };
  if (player.kind === "stand_in") return player.answer(questionOf(question, context), context);
  return witness(player, { ...question, serial: assignment.serial }, context, desk, () =>
    player.kind === "builtin" ? askBuiltIn(player, assignment, context) : askWorker(player, assignment, context, desk),
  );
}

const formatOf = (schema: JsonSchema | undefined): OutputFormat | undefined =>
  schema && { type: "json_schema", schema };

/** What a step's `env` names, its agent's commands get. */
export function commandEnvOf({ env, ownEnv }: StepContext): Environment {
  return { ...withoutConnectorKeys(env), ...ownEnv };
}

export async function askBuiltIn(
  { options, listen }: Player & { kind: "builtin" },
  assignment: Assignment,
  context: StepContext,
): Promise<Answer> {
  const { runId, path, key, budget, signal } = context;
  const setup = resolveSetup({
    ...options,
    cwd: context.workspace.dir,
    outputFormat: formatOf(assignment.outputSchema),
  });
  const conversation = new Conversation(context.conversation);
  try {
    const result = await conversation.ask({
      prompt: promptBlocks(assignment.prompt),
      followUp: assignment.followUp,
      setup: {
        ...(assignment.mayGiveUp ? withGiveUp(setup) : setup),
        commandEnv: () => commandEnvOf(context),
      },
      signal,
      key: key + (assignment.serial ?? ""),
      step: { runId, path, budget },
      emit: (event) => {
        listen?.(event);
        activitiesOf(event).forEach(context.report);
      },
    });
    return {
      ending: endingOf(result),
      text: result.result,
      data: result.structured_output ?? null,
      error: result.errors?.join(" "),
    };
  } finally {
    // Nothing that the agent left running may touch the files while a later step judges them.
    await conversation.close();
  }
}

function endingOf({ subtype, error_kind, retry_after_ms }: SDKResultMessage): Answer["ending"] {
  if (subtype === "success") return "finished";
  if (subtype === "error_max_turns") return "out_of_turns";
  if (subtype === "error_gave_up") return "gave_up";
  return isOutOfQuota(error_kind, retry_after_ms) ? "out_of_quota" : "failed";
}

/** Only the reply's end is searched, since a long run of blank lines would cost the square of its length. */
function reasonToGiveUp(reply: string): string | undefined {
  return /(?:^|\n)\W*IMPOSSIBLE\W*:\W*(\S[^\n]*)$/.exec(reply.trimEnd().slice(-MAX_REASON_LENGTH))?.[1];
}

async function askWorker(
  player: Player & { kind: "worker" },
  assignment: Assignment,
  context: StepContext,
  desk: Desk,
): Promise<Answer> {
  const { outputSchema, mayGiveUp, serial = "" } = assignment;
  const reader = await outputReader(formatOf(outputSchema));
  const prompt = [assignment.prompt, mayGiveUp && GIVE_UP, reader?.instruction].filter(Boolean).join("\n\n");
  let request = { prompt, followUp: assignment.followUp };
  for (let faults = 0; ; faults++) {
    const work = await employ(
      player,
      { ...request, outputSchema, with: assignment.with ?? {}, serial: faults > 0 ? `${serial}/${faults}` : serial },
      context,
      desk,
    );
    if (work.ending !== "finished") return work;
    const reason = mayGiveUp ? reasonToGiveUp(work.text) : undefined;
    if (reason) return { ...work, ending: "gave_up", error: `The agent declared the task impossible: ${reason}` };

    const reading = await reader?.read(work.data === null ? work.text : JSON.stringify(work.data));
    if (!reading) return work;
    if ("value" in reading) return { ...work, data: reading.value };
    const problems = reading.problems.join(" ");
    if (faults >= MAX_OUTPUT_FAULTS)
      return {
        ...work,
        ending: "failed",
        error: `The answer did not fit the schema in ${faults + 1} tries: ${problems}`,
      };
    const followUp = `Your answer does not fit the schema: ${problems}\nReply with the corrected JSON and nothing else.`;
    request = { prompt: `${prompt}\n\n${followUp}`, followUp };
  }
}
