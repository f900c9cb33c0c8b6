import { readFile } from "node:fs/promises";
import { ConfigurationError } from "../../core/errors.js";
import { hashOf } from "../../core/hash.js";
import { publishFile } from "../../core/publish-file.js";
import { proofPaths } from "../../proof/attest/write-proof.js";
import { sharedStore } from "../../store/shared-store.js";
import { DEFAULT_NAMESPACE } from "../../store/store.js";
import type { RunFinished } from "../../workflow/run-events.js";
import type { Blobs } from "../../workflow/run-log.js";
import { foldRun } from "../../workflow/run-state.js";

type Proof = NonNullable<RunFinished["proof"]>;

/** Puts the files of a proof that this worker has just written into the store. */
export async function shareProof({ store, namespace }: Blobs, proof: Proof): Promise<Proof> {
  const put = async (path: string): Promise<string> => store.putBlob(namespace, await readFile(path));
  return { ...proof, blobs: { proof: await put(proof.path), report: await put(proof.report) } };
}

/** The proof as files in this home, which are written unless they are there. */
export async function proofHere(
  { store, namespace, home }: Blobs & { home: string },
  runId: string,
  proof: Proof,
): Promise<Proof> {
  const here = proofPaths(home, runId);
  for (const [path, sha256] of [
    [here.report, proof.blobs?.report],
    [here.path, proof.blobs?.proof],
  ] as const) {
    if (sha256 === undefined || (await readFile(path).then(hashOf, () => undefined)) === sha256) continue;
    const bytes = await store.getBlob(namespace, sha256);
    if (bytes) await publishFile(path, bytes);
  }
  return { ...proof, ...here };
}

/** The path in this home of the proof that the store has for the one run whose id starts so, if there is one. */
export async function fetchProof(idPrefix: string, home: string): Promise<string | undefined> {
  const [store, namespace] = [await sharedStore({ storeDir: home, env: process.env }), DEFAULT_NAMESPACE];
  const [record, another] = await store.list({ namespace, kind: "run", idPrefix, limit: 2 });
  if (another) throw new ConfigurationError(`More than one run starts with "${idPrefix}". Give more of the id.`);
  const proof = record && foldRun(record.id, await store.read(record)).finished?.proof;
  return record && proof?.blobs && (await proofHere({ store, namespace, home }, record.id, proof)).path;
}
