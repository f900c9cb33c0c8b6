import { readFileSync, statSync } from "node:fs";
import * as z from "zod";
import { ConfigurationError, messageOf } from "../../../core/errors.js";
import { decodeText } from "../../../core/text.js";
import { type Problem, parseAt } from "../../../workflow/problems.js";
import { mapping, orText, text } from "../../../workflow/schema-parts.js";
import { FIELD_TYPES, fitsField } from "./fields.js";

export const MANIFEST_FILE = "manifest.json";
const MAX_BYTES = 1 << 20;

const CAPABILITIES = ["phase:standard", "phase:gate", "notify", "read_only", "max_turns"] as const;

const variable = z.string().regex(/^[A-Za-z_]\w*$/, "must be the name of a variable, such as API_TOKEN");

const setting = orText(
  z.strictObject({
    key: text,
    description: z.string().optional(),
    default: z.unknown().optional(),
    /** It applies only while these other settings have these values. */
    when: mapping.optional(),
    /** A variable that can give the value. */
    env: variable.optional(),
  }),
  (key) => ({ key }),
);

const field = z
  .strictObject({
    type: z.enum(FIELD_TYPES),
    required: z.boolean().default(false),
    default: z.unknown().optional(),
    description: z.string().optional(),
  })
  .refine((spec) => spec.default === undefined || fitsField(spec.type, spec.default), {
    path: ["default"],
    message: "must be of the field's type",
  });

const schema = z
  .strictObject({
    $schema: z.string().optional(),
    name: text.optional(),
    version: z.string().optional(),
    description: z.string().optional(),
    agent_type: z.string().optional(),
    transport: z.enum(["PROCESS", "ACP"]).default("PROCESS"),
    entry: text.optional(),
    command: z.array(text).min(1, "must name a program").optional(),
    mode: text.optional(),
    capabilities: z.array(z.enum(CAPABILITIES)).default(["phase:standard", "phase:gate", "notify"]),
    binaries: z.array(text).default([]),
    env: z.array(variable).default([]),
    settings: z
      .strictObject({ required: z.array(setting).default([]), optional: z.array(setting).default([]) })
      .prefault({}),
    inputs: z.record(z.string(), field).optional(),
  })
  .superRefine((manifest, context) => {
    const fault = (path: string[], message: string): void => context.addIssue({ code: "custom", path, message });
    const isAcp = manifest.transport === "ACP";
    const [needed, ...foreign] = isAcp
      ? (["command", "entry", "inputs"] as const)
      : (["entry", "command", "mode"] as const);
    if (manifest[needed] === undefined) fault([needed], "is missing. It names the program to run");
    for (const key of foreign) {
      if (manifest[key] !== undefined) fault([key], `applies only when "transport" is "${isAcp ? "PROCESS" : "ACP"}"`);
    }
    if (!isAcp) return;
    for (const { key, env } of [...manifest.settings.required, ...manifest.settings.optional]) {
      if (!env) fault(["settings"], `must give "${key}" an "env": an ACP agent gets its settings as variables`);
    }
    for (const capability of manifest.capabilities.filter((each) => each === "read_only" || each === "max_turns"))
      fault(["capabilities"], `cannot have ${capability}: ACP has no way to ask for it`);
  });

export type Manifest = z.output<typeof schema>;
export type SettingSpec = Manifest["settings"]["required"][number];

/** The file's JSON, not yet checked. */
export function readManifestFile(file: string): unknown {
  let source: string;
  try {
    const stat = statSync(file);
    if (!stat.isFile() || stat.size > MAX_BYTES) throw new Error("it must be a file of 1 MiB at most");
    source = decodeText(readFileSync(file));
  } catch (cause) {
    throw new ConfigurationError(`${file} cannot be read: ${messageOf(cause)}.`, { cause });
  }
  try {
    return JSON.parse(source);
  } catch (cause) {
    const hint = "Look for a comment, a last comma or a missing quote.";
    throw new ConfigurationError(`${file} is not JSON: ${messageOf(cause)}. ${hint}`, { cause });
  }
}

/** `label` says where `written` came from. */
export function parseManifest(written: unknown, label: string): Manifest {
  const problems: Problem[] = [];
  const manifest = parseAt(schema, written, [], (place, message) => problems.push({ place, message }));
  if (manifest) return manifest;
  const lines = problems.map(({ place, message }) =>
    [label, ...(place.length > 1 ? [place.join(".")] : []), message].join(": "),
  );
  throw new ConfigurationError(lines.join("\n"));
}
