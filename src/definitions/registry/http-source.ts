import { readFile } from "node:fs/promises";
import { join } from "node:path";
import semver from "semver";
import * as z from "zod";
import { SdkApiError } from "../../core/api-errors.js";
import { DefinitionError } from "../../core/errors.js";
import { hashOf } from "../../core/hash.js";
import { publishFile } from "../../core/publish-file.js";
import { decodeText } from "../../core/text.js";
import { parseJson } from "../../core/values.js";
import { AGENT_TYPES, DEFINITION_TYPES } from "../../review/definition.js";
import { type Entry, loadFile } from "./entry.js";
import { NAME } from "./parse-ref.js";
import { integrityError } from "./pins.js";
import type { Source } from "./source.js";

interface Terms {
  readonly source: "http" | "server";
  /** Throws the errors of core/api-errors.ts. */
  get(url: URL): Promise<Buffer>;
  readonly cwd: string;
  /** This registry's own folder. */
  readonly cache: string;
}

const listedSchema = z.object({
  type: z.enum(DEFINITION_TYPES),
  name: z.string().regex(NAME),
  version: z.string().refine((version) => semver.valid(version) !== null, "Invalid version"),
  url: z.string().min(1),
  sha256: z.string().regex(/^[0-9a-f]{64}$/),
  description: z.string().optional(),
  domain: z.string().optional(),
  agentType: z.enum(AGENT_TYPES).optional(),
});

export const indexSchema = z.object({
  indexVersion: z.literal(1),
  definitions: z.array(listedSchema),
  /** Were these left out, a bundled definition of the same name would be used in silence. */
  broken: z.array(listedSchema.pick({ type: true, name: true, version: true }).partial({ version: true })).optional(),
});

export type Index = z.infer<typeof indexSchema>;

/** A static index, and files that are cached by their hash and checked against it at each use. */
export function httpSource(index: URL, terms: Terms): Source {
  const copy = join(terms.cache, "index.json");
  return {
    async entries() {
      const bytes = await terms.get(index);
      const entries = entriesOf(bytes, index, terms);
      await publishFile(copy, bytes);
      return entries;
    },
    cached: () =>
      readFile(copy)
        .then((bytes) => entriesOf(bytes, index, terms))
        .catch(() => undefined),
  };
}

function entriesOf(bytes: Buffer, index: URL, terms: Terms): Entry[] {
  const refuse = (reason: string): never => {
    throw new SdkApiError(`${index.href} is not a registry's index: ${reason}. Check the address, or tell its owner.`);
  };
  const { data, error } = indexSchema.safeParse(parseJson(decodeText(bytes)) ?? refuse("it is not JSON"));
  if (!data) return refuse(`${error.issues[0]?.path.join(".") || "the top"}: ${error.issues[0]?.message}`);
  const sound = data.definitions.map((listed): Entry => {
    const { type, name, version, description, domain, agentType } = listed;
    const url = URL.canParse(listed.url, index.href) ? new URL(listed.url, index) : undefined;
    if (url?.origin !== index.origin) return refuse(`the url of ${name}@${version} must be relative to the index`);
    const origin = { source: terms.source, location: url.href } as const;
    const about =
      description === undefined || domain === undefined
        ? undefined
        : { description, domain, ...(agentType && { agentType }) };
    const load: Entry["load"] = async () => loadFile(await download(listed, url, terms), origin, terms.cwd, listed);
    return { type, name, version, ...origin, about, load };
  });
  const broken = (data.broken ?? []).map((named): Entry => {
    const problem = `${index.href}: its file for the ${named.type} "${named.name}" is not valid. Run \`gatework list\` where it is served from, to see why.`;
    const load: Entry["load"] = () => Promise.reject(new DefinitionError([problem]));
    return { ...named, source: terms.source, location: index.href, load };
  });
  return [...sound, ...broken];
}

async function download(listed: z.infer<typeof listedSchema>, url: URL, terms: Terms): Promise<string> {
  const file = join(terms.cache, `${listed.sha256}.yaml`);
  if ((await readFile(file).then(hashOf, () => undefined)) === listed.sha256) return file;
  const bytes = await terms.get(url);
  const actual = hashOf(bytes);
  if (actual !== listed.sha256)
    throw integrityError(
      `${url.href} has the SHA-256 ${actual}, and its index says ${listed.sha256}, so it is not used. Tell the registry's owner.`,
      listed,
      { kind: "yaml", expected: `sha256:${listed.sha256}`, actual: `sha256:${actual}` },
    );
  await publishFile(file, bytes);
  return file;
}
