import { percentDecoded } from "./percent-decoded.js";

type Variables = Readonly<Record<string, string | undefined>>;

/** Such as "postgres" or "gatework", which are in paths and commands too. Masking those would break a run. */
const PLAIN_WORD = /^[a-z]{1,15}$/i;

/** `undefined` selects the embedded store. */
export function databaseUrl(env: Variables): string | undefined {
  return env.GATEWORK_DATABASE_URL?.trim() || undefined;
}

/** The ways in which the database's password can turn up in text. It reads a malformed URL too. */
export function databaseSecrets(env: Variables): string[] {
  const url = databaseUrl(env);
  if (!url) return [];
  const [, login, inLogin] = /\/\/([^:/]*:(.+)@)/s.exec(url) ?? [];
  const [, parameter, inParameter] = /[?&](password=([^&]+))/.exec(url) ?? [];
  const password = inParameter ?? inLogin ?? env.PGPASSWORD;
  if (!password) return [];
  const isWord = PLAIN_WORD.test(password) || login?.startsWith(`${password}:`);
  return [parameter ?? login ?? [], isWord ? [] : [password, percentDecoded(password)]].flat();
}
