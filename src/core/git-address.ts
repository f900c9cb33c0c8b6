import { percentDecoded } from "./percent-decoded.js";

const USER_INFO = /^[a-z+]+:\/\/([^/:]*)(?::([^/]*))?@/i;
/** A longer user name is taken for a token. */
const MAX_NAME_LENGTH = 19;

/** An address that is fit to be recorded. A user name stays only for SSH, since elsewhere it may be a token. */
export function withoutCredentials(address: string): string {
  return address.replace(/^(https?:\/\/)[^/]*@/i, "$1").replace(/^([a-z+]+:\/\/[^/:@]*):[^/]*@/i, "$1@");
}

/** As they are meant, with escapes undone. */
export function credentialsIn(address: string): { readonly user: string; readonly password?: string } | undefined {
  const [, user, password] = USER_INFO.exec(address) ?? [];
  return user === undefined
    ? undefined
    : { user: percentDecoded(user), password: password && percentDecoded(password) };
}

/** A password with a bare slash in it reads as a port and a path, and so would be shown as one. */
export function hasStrayCredentials(address: string): boolean {
  return /^[a-z+]+:\/\/[^/@[]*:(?!\d*\/)[^/@]*\/.*@/i.test(address);
}

/** What must not be shown of the remote that runs travel through. */
export function remoteSecrets(setting = ""): string[] {
  const address = setting.trim();
  const { user = "", password = "" } = credentialsIn(address) ?? {};
  // What is also part of the path, as with Azure DevOps, is a name, and the address has to be recorded.
  return [password, user.length > MAX_NAME_LENGTH ? user : ""].filter(
    (secret) => !withoutCredentials(address).includes(secret),
  );
}
