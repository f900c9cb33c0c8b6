import { randomUUID } from "node:crypto";
import { link, mkdir, rename, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { codeOf } from "./errors.js";

/** Creates or replaces a file of Gatework's own, in a private folder. No reader sees half of it, even after a crash. */
export function publishFile(path: string, content: string | Uint8Array): Promise<void> {
  return fromDraft(path, content, 0o644, rename);
}

/** Creates a private file unless it exists. Of several writers one wins, and all of them then read its content. */
export async function publishSecretOnce(path: string, content: string): Promise<void> {
  // Unlike a rename, a link never replaces what is there.
  await fromDraft(path, content, 0o600, link).catch((error: unknown) => {
    if (codeOf(error) !== "EEXIST") throw error;
  });
}

async function fromDraft(
  path: string,
  content: string | Uint8Array,
  mode: number,
  place: (draft: string, path: string) => Promise<void>,
): Promise<void> {
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  const draft = `${path}.${randomUUID()}.tmp`;
  try {
    await writeFile(draft, content, { mode, flag: "wx", flush: true });
    await place(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}
