import { isRecord } from "./values.js";

/** A value with every known secret in it replaced. What has none comes back as the same object. */
export type Redact = <T>(value: T) => T;

const MASK = "[redacted]";

/** Tags that give JSON its shape. A placeholder key such as "anthropic" must not change what an event means. */
const TAGS = new Set(["type", "subtype", "role", "status", "phase", "apiType", "stopReason"]);
const TAG_VALUE = /^[a-z_.-]+$/;

/** A secret in a URL or in JSON is spelt differently. */
function spellingsOf(secret: string): string[] {
  const inJson = JSON.stringify(secret).slice(1, -1);
  // The buffer mends half of a surrogate pair, at which the encoder would throw.
  const inUrl = encodeURIComponent(Buffer.from(secret).toString());
  return secret ? [secret, inUrl, inJson, inJson.replaceAll("/", "\\/")] : [];
}

export function redactor(secrets: readonly string[]): Redact {
  // Longest first, since one secret may contain another.
  const forms = [...new Set(secrets.flatMap(spellingsOf))].sort((a, b) => b.length - a.length);

  const shortest = forms.at(-1)?.length ?? 0;

  // Every event passes through these, so they allocate nothing until they find a secret.
  function mask(text: string): string {
    let clean = text;
    for (const form of forms) if (clean.includes(form)) clean = clean.replaceAll(form, MASK);
    return clean;
  }

  function scrubItems(items: readonly unknown[]): readonly unknown[] {
    let copy: unknown[] | undefined;
    for (let at = 0; at < items.length; at++) {
      const clean = scrub(items[at]);
      if (Object.is(clean, items[at])) continue;
      copy ??= [...items];
      copy[at] = clean;
    }
    return copy ?? items;
  }

  function scrub(value: unknown): unknown {
    if (typeof value === "string") return value.length < shortest ? value : mask(value);
    if (Array.isArray(value)) return scrubItems(value);
    if (!isRecord(value)) return value;
    let copy: Record<string, unknown> | undefined;
    for (const key in value) {
      const entry = value[key];
      const clean = scrub(entry);
      if (Object.is(clean, entry) || (TAGS.has(key) && typeof entry === "string" && TAG_VALUE.test(entry))) continue;
      copy ??= { ...value };
      copy[key] = clean;
    }
    return copy ?? value;
  }

  return forms.length === 0 ? (value) => value : (scrub as Redact);
}
