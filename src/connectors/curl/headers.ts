import { isRecord } from "../../core/values.js";

const CREDENTIAL = /auth|token|key|secret|cookie|password|signature/i;

const entriesOf = (headers: unknown): [string, unknown][] => Object.entries(isRecord(headers) ? headers : {});

/** The values of the headers that look like credentials, without their scheme. */
export function credentialsIn(headers: unknown): string[] {
  return entriesOf(headers).flatMap(([name, value]) =>
    CREDENTIAL.test(name) ? String(value).replace(/^(Basic|Bearer|Token) +/i, "") : [],
  );
}

export function isForm(headers: unknown): boolean {
  return entriesOf(headers).some(
    ([name, value]) => /^content-type$/i.test(name) && /^application\/x-www-form-urlencoded/i.test(String(value)),
  );
}
