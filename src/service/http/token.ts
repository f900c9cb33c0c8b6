import { randomBytes } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Environment } from "../../core/environment.js";
import { ConfigurationError } from "../../core/errors.js";
import { publishSecretOnce } from "../../core/publish-file.js";

/** `GATEWORK_SERVER_TOKEN`, else one that is kept in the home folder, so that clients outlast a restart. */
export async function serverToken(env: Environment, home: string): Promise<{ token: string; isMade: boolean }> {
  const given = env.GATEWORK_SERVER_TOKEN?.trim();
  if (given && !/^[\x21-\x7e]+$/.test(given))
    throw new ConfigurationError("GATEWORK_SERVER_TOKEN must be ASCII with no spaces, since it is sent in a header.");
  if (given) return { token: given, isMade: false };

  const file = join(home, "server-token");
  await publishSecretOnce(file, `${randomBytes(24).toString("base64url")}\n`);
  const token = (await readFile(file, "utf8")).trim();
  if (!token) throw new ConfigurationError(`${file} is empty. Delete it, and a new token will be made.`);
  return { token, isMade: true };
}
