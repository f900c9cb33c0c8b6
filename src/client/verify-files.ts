import type { KeyObject } from "node:crypto";
import { readdir, readFile, stat } from "node:fs/promises";
import { join, resolve } from "node:path";
import { databaseUrl } from "../core/database-url.js";
import { ConfigurationError, messageOf } from "../core/errors.js";
import { decodeText } from "../core/text.js";
import { parsePublicKey } from "../proof/attest/signing-key.js";
import { PROOF_SUFFIX, proofsFolder } from "../proof/attest/write-proof.js";

/** `name` is a path, or the start of the id of a run whose proof is in `home`. */
export async function findProof(name: string, cwd: string, home: string): Promise<{ path: string; bytes: Buffer }> {
  const path = (await fileNamed(name, cwd)) ?? (await sharedProof(name, home)) ?? (await proofOfRun(name, home));
  return { path, bytes: await read(path) };
}

/** `key` is PEM, or the path of a file of it. */
export async function readPinnedKey(key: string, cwd: string): Promise<KeyObject> {
  const isText = key.includes("-----BEGIN ");
  const path = isText ? undefined : await fileNamed(key, cwd);
  if (!isText && !path) throw new ConfigurationError(`There is no key file "${key}". Check the path.`);
  const parsed = parsePublicKey(decodeText(path ? await read(path) : Buffer.from(key)));
  if (parsed) return parsed;
  throw new ConfigurationError(
    `${path ?? "The key"} is not a public key in PEM. The signer has one in its Gatework home: signing-key.pub.pem.`,
  );
}

async function fileNamed(name: string, cwd: string): Promise<string | undefined> {
  for (const path of [resolve(name), resolve(cwd, name)]) {
    if ((await stat(path).catch(() => undefined))?.isFile()) return path;
  }
  return undefined;
}

/** A worker may have written it, or a later one than this host has. */
async function sharedProof(idPrefix: string, home: string): Promise<string | undefined> {
  if (!databaseUrl(process.env)) return undefined;
  return (await import("./cluster/proof-copy.js")).fetchProof(idPrefix, home);
}

async function proofOfRun(idPrefix: string, home: string): Promise<string> {
  const names = await readdir(proofsFolder(home)).catch(() => []);
  const [name, another] = names.filter((each) => each.startsWith(idPrefix) && each.endsWith(PROOF_SUFFIX));
  if (!name) {
    throw new ConfigurationError(
      `There is no proof "${idPrefix}". Give the path of a ${PROOF_SUFFIX} file, or the id of a finished run.`,
    );
  }
  if (another) throw new ConfigurationError(`More than one run starts with "${idPrefix}". Give more of the id.`);
  return join(proofsFolder(home), name);
}

const MAX_FILE_BYTES = 64 << 20;

async function read(path: string): Promise<Buffer> {
  try {
    if ((await stat(path)).size <= MAX_FILE_BYTES) return await readFile(path);
  } catch (cause) {
    throw new ConfigurationError(`${path} cannot be read: ${messageOf(cause)}`, { cause });
  }
  throw new ConfigurationError(`${path} is over 64 MB, which is the most for a proof or a key. Check the path.`);
}
