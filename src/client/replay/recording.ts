import { readFileSync, statSync } from "node:fs";
import * as z from "zod";
import { ConfigurationError, messageOf } from "../../core/errors.js";
import { decodeText } from "../../core/text.js";
import { isRecord, parseJson } from "../../core/values.js";

export const FORMAT = "gatework-replay";
export const VERSION = 1;
const MAX_BYTES = 256 << 20;

const mapping = z.record(z.string(), z.unknown());
const objectId = z.string().regex(/^[0-9a-f]{40,64}$/);

const turn = z.strictObject({
  text: z.string().optional(),
  calls: z
    .array(
      z.strictObject({
        tool: z.string(),
        input: mapping,
        unparsed: z.string().optional(),
        /** Absent if the call was interrupted. */
        ok: z.boolean().optional(),
        /** Of a tool that reaches outside, and so is not run again. */
        result: z.string().optional(),
        /** Of the subagent that it started. */
        get turns() {
          return z.array(turn).optional();
        },
      }),
    )
    .optional(),
  stop: z.enum(["max_tokens", "refusal", "other"]).optional(),
  /** In place of the rest: what the history was compacted to. */
  summary: z.string().optional(),
});

/** `latin1` stands for bytes that are not UTF-8, one character each. */
const filePatch = z.strictObject({ lines: z.array(z.string()), encoding: z.literal("latin1").optional() });

const exchange = z.strictObject({
  step: z.string(),
  /** The agent or the runner that answered. */
  by: z.string(),
  /** From an attempt that a resume set aside. It is played only for what it did to the files. */
  set_aside: z.boolean().optional(),
  asked: z.strictObject({
    uses: z.string().optional(),
    prompt: z.string().optional(),
    with: mapping.optional(),
    output_schema: mapping.optional(),
  }),
  /** Only the built-in agent has these. */
  turns: z.array(turn).optional(),
  patch: z.array(filePatch).optional(),
  /** What a connector fetched. */
  files: z
    .array(z.strictObject({ file: z.string(), encoding: z.enum(["utf8", "base64"]), content: z.string() }))
    .optional(),
  /** Other steps worked in the same folder meanwhile, so part of the patch may be theirs. */
  alongside: z.boolean().optional(),
  answer: z.strictObject({
    ending: z.enum(["finished", "failed", "out_of_turns", "out_of_quota", "gave_up"]),
    text: z.string(),
    data: z.unknown().default(null),
    error: z.string().optional(),
  }),
});

const definition = z.strictObject({
  workflow: mapping,
  /** By the id of the step that uses each. */
  get uses() {
    return z.record(z.string(), definition).optional();
  },
});

const recording = z.strictObject({
  format: z.literal(FORMAT),
  version: z.literal(VERSION),
  /** The workflow's file. An object has none. */
  source: z.string().optional(),
  start: z.strictObject({
    title: z.string(),
    inputs: mapping,
    message: z.string().optional(),
    /** The project's folder, from the repository's root. Absent if the run did not use git. */
    folder: z
      .string()
      .refine((path) => !path.split("/").includes(".."), "must be inside the repository")
      .optional(),
    commit: objectId.optional(),
    tree: objectId.optional(),
    setup: z.array(z.string()),
    sets_up_workspace: z.boolean(),
    checks: z.array(z.string()),
    options: mapping,
  }),
  /** In the order that they were answered. */
  exchanges: z.array(exchange),
  approvals: z.array(
    z.strictObject({
      step: z.string(),
      message: z.string(),
      decided: z
        .strictObject({
          decision: z.enum(["approved", "rejected"]),
          by: z.string(),
          comment: z.string().optional(),
          at: z.string(),
        })
        .optional(),
    }),
  ),
  /** In the order that they finished. */
  steps: z.array(
    z.strictObject({
      step: z.string(),
      status: z.enum(["passed", "warned", "failed", "inconclusive", "skipped", "waiting", "cancelled"]),
    }),
  ),
  status: z.enum(["passed", "failed", "waiting"]),
  outputs: mapping,
  definition,
});

/** What a run's agents, runners and approvers answered. Plain JSON. */
export type Recording = z.output<typeof recording>;
export type Exchange = z.output<typeof exchange>;
export type RecordedTurn = z.output<typeof turn>;
export type FilePatch = z.output<typeof filePatch>;
export type RecordedDefinition = z.output<typeof definition>;

/** Takes a file's path or its contents. Throws `ConfigurationError` for one that is missing, damaged or too new. */
export function readRecording(given: string | object): Recording {
  const label = typeof given === "string" ? given : "The recording";
  const value = typeof given === "string" ? parseJson(readText(given)) : given;
  const refuse = (why: string): ConfigurationError => new ConfigurationError(`${label} ${why}`);
  const again = "Export it again with `gatework replay <run> --output FILE`.";
  if (value === undefined) throw refuse(`is damaged: it is not valid JSON. ${again}`);
  if (!isRecord(value) || value.format !== FORMAT) throw refuse(`is not a replay file. ${again}`);
  if (typeof value.version === "number" && value.version > VERSION)
    throw refuse(`has version ${value.version} of the format, and this Gatework reads ${VERSION}. Upgrade Gatework.`);
  const { data, error } = recording.safeParse(value);
  if (data) return data;
  const [issue] = error.issues;
  throw refuse(`is damaged at ${issue?.path.join(".") || "its top level"}: ${issue?.message}. ${again}`);
}

function readText(file: string): string {
  try {
    const found = statSync(file);
    if (!found.isFile() || found.size > MAX_BYTES) throw new Error("it must be a file of 256 MB at most.");
    return decodeText(readFileSync(file));
  } catch (cause) {
    throw new ConfigurationError(`Cannot read the replay file ${file}: ${messageOf(cause)}`, { cause });
  }
}
