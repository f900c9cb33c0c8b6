import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject } from "node:crypto";
import { appendFile, mkdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { ConfigurationError, codeOf, messageOf } from "../../core/errors.js";
import { publishFile, publishSecretOnce } from "../../core/publish-file.js";
import { decodeText } from "../../core/text.js";

const PRIVATE_FILE = "signing-key.pem";
const PUBLIC_FILE = "signing-key.pub.pem";

interface SigningKey {
  readonly privateKey: KeyObject;
  readonly publicKey: KeyObject;
}

export function pemOf(publicKey: KeyObject): string {
  return publicKey.export({ type: "spki", format: "pem" }).toString();
}

/** `undefined` if the text holds no key. */
export function parsePublicKey(pem: string): KeyObject | undefined {
  try {
    return createPublicKey(pem);
  } catch {
    return undefined;
  }
}

/** The home's key, made on first use and never replaced. */
export async function signingKey(home: string): Promise<SigningKey> {
  const path = join(home, PRIVATE_FILE);
  const isMissing = await readFile(path).then(
    () => false,
    (error: unknown) => codeOf(error) === "ENOENT",
  );
  if (isMissing) {
    // The home may lie inside a repository, where `git add .` would publish the key.
    await mkdir(home, { recursive: true, mode: 0o700 });
    await appendFile(join(home, ".gitignore"), `\n/${PRIVATE_FILE}\n`);
    const { privateKey } = generateKeyPairSync("ed25519");
    await publishSecretOnce(path, privateKey.export({ type: "pkcs8", format: "pem" }).toString());
  }
  const key = await readKey(path);
  const publicPath = join(home, PUBLIC_FILE);
  const pem = pemOf(key.publicKey);
  if ((await readFile(publicPath, "utf8").catch(() => "")) !== pem) await publishFile(publicPath, pem);
  return key;
}

/** The key that this home signs with, if it has a usable one. Creates nothing. */
export function ownPublicKey(home: string): Promise<KeyObject | undefined> {
  return readKey(join(home, PRIVATE_FILE)).then(
    ({ publicKey }) => publicKey,
    () => undefined,
  );
}

async function readKey(path: string): Promise<SigningKey> {
  const bytes = await readFile(path).catch((cause: unknown) => {
    throw new ConfigurationError(`The signing key ${path} cannot be read: ${messageOf(cause)}`, { cause });
  });
  try {
    const privateKey = createPrivateKey(decodeText(bytes));
    if (privateKey.asymmetricKeyType !== "ed25519") throw new Error(`Its type is ${privateKey.asymmetricKeyType}.`);
    return { privateKey, publicKey: createPublicKey(privateKey) };
  } catch (cause) {
    throw new ConfigurationError(
      `The signing key ${path} is damaged: it is not an Ed25519 private key in PEM. ` +
        "Restore it from a backup, or move it away to have a new one made.",
      { cause },
    );
  }
}
