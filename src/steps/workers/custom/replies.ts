import * as z from "zod";
import type { Activity } from "../../../core/activity.js";
import { messageOf } from "../../../core/errors.js";
import { clip, headline } from "../../../core/text.js";
import { type Problem, parseAt } from "../../../workflow/problems.js";
import type { Job, Operator, Work } from "../worker.js";
import type { AgentExit } from "./run-agent.js";
import { spentOn } from "./spent.js";

const KINDS: readonly Activity["kind"][] = ["command", "tool", "thinking", "message", "warning"];
const MAX_ERROR_BYTES = 8000;
const MAX_SESSION_LENGTH = 1000;

const tokens = z.int().min(0, "must be 0 or more").default(0);

/** Strict, since a misspelt `error` would otherwise pass the step. Most languages write `null` for "none". */
const resultSchema = z.strictObject({
  type: z.literal("result"),
  text: z.string().nullish(),
  data: z.unknown().optional(),
  error: z.string().nullish(),
  out_of: z.enum(["turns", "quota"]).nullish(),
  usage: z
    .strictObject({
      model: z.string().nullish(),
      input_tokens: tokens,
      output_tokens: tokens,
      cache_read_input_tokens: tokens,
      cache_creation_input_tokens: tokens,
      cost_usd: z.number().min(0, "must be 0 or more").nullish(),
    })
    .nullish(),
});

type Result = z.output<typeof resultSchema>;

/** Follows what a custom agent writes, and makes a `Work` of it. */
export class Replies {
  private readonly name: string;
  private readonly job: Job;
  private readonly operator: Operator;
  private result: Result | undefined;
  private session: string | undefined;
  private saving: Promise<void> = Promise.resolve();
  /** The first thing that broke the protocol. */
  private fault: string | undefined;

  constructor(name: string, job: Job, operator: Operator) {
    this.name = name;
    this.job = job;
    this.operator = operator;
  }

  /** False for JSON that is no part of the protocol. */
  read(line: Record<string, unknown>): boolean {
    if (line.type === "result") this.readResult(line);
    else if (line.type === "session") this.readSession(line.id);
    else if (line.type === "progress" && typeof line.text === "string") {
      this.job.report({ kind: KINDS.find((kind) => kind === line.kind) ?? "message", text: headline(line.text, 200) });
    } else return false;
    return true;
  }

  async conclude(exit: AgentExit): Promise<Work> {
    await this.saving;
    const { text, data = null, out_of: outOf, usage } = this.result ?? {};
    const work = { text: text ?? "", data, ...(usage && { spent: await this.spent(usage) }) };
    const failure = this.failure(exit);
    if (failure === undefined) return { ending: "finished", ...work };
    const error = `The agent "${this.name}" ${clip(failure, MAX_ERROR_BYTES)}${exit.log}`;
    return { ending: outOf && !this.fault ? `out_of_${outOf}` : "failed", ...work, error };
  }

  private failure({ isClean, ending }: AgentExit): string | undefined {
    if (this.fault) return this.fault;
    const { error, out_of: outOf } = this.result ?? {};
    if (outOf) return `ran out of ${outOf}${error ? `: ${error}` : "."}`;
    if (typeof error === "string") return `failed: ${error || "it gave no reason."}`;
    if (!isClean) return `${ending}.`;
    if (this.result) return undefined;
    return 'ended without a result. It must print a line of JSON such as {"type":"result","text":"Done."}.';
  }

  private readResult(line: unknown): void {
    const problems: Problem[] = [];
    if (this.result) this.fault ??= "gave more than one result. It must give exactly one.";
    else this.result = parseAt(resultSchema, line, [], (place, message) => problems.push({ place, message }));
    if (problems[0]) this.fault ??= `gave a result that cannot be used: ${problems[0].message}`;
  }

  private readSession(id: unknown): void {
    if (typeof id !== "string" || id === "" || id.length > MAX_SESSION_LENGTH) {
      this.fault ??= `gave a session whose "id" is not text of 1 to ${MAX_SESSION_LENGTH} characters.`;
    } else if (id !== this.session) {
      this.session = id;
      this.saving = this.saving
        .then(() => this.job.keepSession(id))
        .catch((error) => {
          this.fault ??= `gave a session that could not be saved: ${messageOf(error)}`;
        });
    }
  }

  private spent({ model, cost_usd: usd, ...usage }: NonNullable<Result["usage"]>): Promise<Work["spent"]> {
    return spentOn(model ?? this.job.model ?? this.name, usage, usd ?? undefined, this.operator);
  }
}
