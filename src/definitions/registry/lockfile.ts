import { lstatSync } from "node:fs";
import { join } from "node:path";
import semver from "semver";
import * as z from "zod";
import { ConfigurationError, messageOf } from "../../core/errors.js";
import { isRecord, parseJson } from "../../core/values.js";
import { DEFINITION_TYPES } from "../../review/definition.js";
import { kindAt } from "../find-workflow.js";
import { readTextFile } from "../read-text-file.js";
import { projectFolders, type RegistryPlaces } from "./folders.js";
import { HASH } from "./pins.js";

export const LOCK_VERSION = 1;
/** In the order that they are searched. */
export const SOURCES = ["local", "project", "home", "server", "git", "http", "bundled"] as const;

const entrySchema = z.strictObject({
  type: z.enum(DEFINITION_TYPES),
  name: z.string().min(1),
  version: z.string().refine((version) => semver.valid(version) !== null, "Invalid version"),
  /** The ranges that came to this version. */
  ranges: z.array(z.string()),
  source: z.enum(SOURCES),
  registry: z.string().optional(),
  /** Of one that was named by its path, from the project's folder. */
  file: z.string().optional(),
  hash: z.string().regex(HASH),
  promptHash: z.string().regex(HASH).optional(),
});

const lockSchema = z.strictObject({
  lockfileVersion: z.literal(LOCK_VERSION),
  /** What was asked for. The other definitions are there because these refer to them. */
  roots: z.array(z.strictObject({ type: z.enum(DEFINITION_TYPES), ref: z.string().min(1) })),
  definitions: z.array(entrySchema),
});

export type LockEntry = z.infer<typeof entrySchema>;
export type Lock = z.infer<typeof lockSchema>;

/** The nearest lockfile, or where a new one belongs: in the nearest `.gatework`, else at the repository's root. */
export function lockPath(places: RegistryPlaces): string {
  const folders = projectFolders(places);
  const folder =
    folders.find((dir) => isPresent(join(dir, "lock.json"))) ??
    folders.find((dir) => kindAt(dir) === "folder") ??
    folders.at(-1);
  return join(folder as string, "lock.json");
}

/** `undefined` only when nothing is at the path. Whatever else is there must be a lockfile. */
export function readLock(path: string): Lock | undefined {
  if (!isPresent(path)) return undefined;
  const refuse = (reason: string): never => {
    throw new ConfigurationError(
      `The lockfile ${path} cannot be used, so no definition can be: ${reason}. Restore it from git, or delete it and run \`gatework lock\`.`,
    );
  };
  if (kindAt(path) !== "file") refuse("it is not a file");
  let value: unknown;
  try {
    value = parseJson(readTextFile(path, "/").text);
  } catch (error) {
    refuse(messageOf((error as Error).cause));
  }
  if (value === undefined) refuse("it is not JSON");
  if (isRecord(value) && typeof value.lockfileVersion === "number" && value.lockfileVersion > LOCK_VERSION)
    throw new ConfigurationError(`The lockfile ${path} was written by a newer Gatework. Upgrade Gatework to use it.`);
  const { data, error } = lockSchema.safeParse(value);
  return data ?? refuse(`${error.issues[0]?.path.join(".") || "the top"}: ${error.issues[0]?.message}`);
}

/** A link to nothing counts. */
function isPresent(path: string): boolean {
  return kindAt(join(path, "..")) === "folder" && lstatSync(path, { throwIfNoEntry: false }) !== undefined;
}
