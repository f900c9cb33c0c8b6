import fc from "fast-check";
import { expect, test } from "vitest";
import { mutated } from "../../test/support/mutated.js";
import { ticksOf } from "./cron.js";
import { decodeSaved } from "./decode-saved.js";
import { parseAge } from "./duration.js";
import { keysIn } from "./environment.js";
import { ConfigurationError } from "./errors.js";
import { retryAfterMs } from "./http.js";
import { proxyFor } from "./proxy.js";
import { redactor } from "./redact.js";

/** What `read` gives, or `undefined` if it refuses as it should. */
function orRefused<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof ConfigurationError) return undefined;
    throw error;
  }
}

test("a secret is masked in text, in a URL and in JSON that is already text, whatever its characters", () => {
  const secrets = fc.string({ unit: fc.constantFrom(...'xyz"\\/\n\t %é😀', "\ud83d"), minLength: 1 });
  fc.assert(
    fc.property(secrets, (rest) => {
      const secret = `KEY${rest}END`;
      const redact = redactor([secret, ""]);
      expect(redact(`<${secret}>`)).toBe("<[redacted]>");
      expect(redact(JSON.stringify({ said: secret }))).toBe('{"said":"[redacted]"}');
      expect(redact(encodeURIComponent(Buffer.from(secret).toString()))).toBe("[redacted]");
    }),
  );
});

test("a database's password is found however the URL carries it", () => {
  fc.assert(
    fc.property(fc.stringMatching(/^[!-~]{0,12}$/), fc.boolean(), (rest, isParameter) => {
      const password = `pass-9${rest}word`;
      const escaped = encodeURIComponent(password);
      const url = isParameter ? `postgres://db/x?user=me&password=${escaped}&a=b` : `postgres://me:${escaped}@db/x`;
      expect(keysIn({ GATEWORK_DATABASE_URL: url })).toEqual(expect.arrayContaining([password, escaped]));
    }),
  );
});

test("an age is refused, or is whole milliseconds that a date can go back", () => {
  expect(parseAge(`${"9".repeat(400)}d`)).toBeUndefined();
  fc.assert(
    fc.property(mutated(["1h 30m", "1.5s", "99999999d"]), (text) => {
      const ms = parseAge(text) ?? 1;
      expect([Number.isInteger(ms) && ms > 0, Number.isNaN(new Date(Date.now() - ms).getTime())]).toEqual([
        true,
        false,
      ]);
    }),
  );
});

test("a cron pattern is refused, or ticks later than it is asked", () => {
  const now = Date.UTC(2030, 2, 30);
  fc.assert(
    fc.property(mutated(["0 9 * * MON-FRI", "*/15 1-3,7 L FEB 5#2", "@daily", "0 0 0 29 2 *"]), (cron) => {
      expect(orRefused(() => ticksOf({ cron, timezone: "Europe/Paris" }))?.(now) ?? Infinity).toBeGreaterThan(now);
    }),
  );
});

test("proxy settings are refused, or give a login that can be decoded", () => {
  const proxies = mutated(["http://me:p%40ss@proxy.test:3128", "proxy.test:80", "https://100%:x@[::2]"]);
  const exemptions = mutated([".inner.test,10.0.0.0/8", "[fd00::1]:443 fd00::/8", "*.a.test:8080"]);
  const urls = fc.constantFrom("https://api.test", "http://10.1.2.3", "https://[fd00::1]");
  fc.assert(
    fc.property(proxies, exemptions, urls, (ALL_PROXY, NO_PROXY, url) => {
      const proxy = orRefused(() => proxyFor(new URL(url), { ALL_PROXY, NO_PROXY }));
      if (proxy) expect(decodeURIComponent(`${proxy.protocol}${proxy.username}${proxy.password}`)).toMatch(/^https?:/);
    }),
  );
});

test("Retry-After is ignored, or is a wait that is not negative", () => {
  fc.assert(
    fc.property(mutated(["120", "0.5", "Wed, 21 Oct 2035 07:28:00 GMT"]), (value) => {
      expect(retryAfterMs({ "retry-after": value }) ?? 0).toBeGreaterThanOrEqual(0);
    }),
  );
});

test("a saved text reads the same in each encoding, and other bytes are read or refused by line", () => {
  const encodings = (text: string) => [
    ...[text, `\uFEFF${text}`].flatMap((each) => [
      Buffer.from(each),
      Buffer.from(each, "utf16le"),
      Buffer.from(each, "utf16le").swap16(),
    ]),
    Buffer.from(text.replaceAll("\n", "\r\n")),
  ];
  fc.assert(
    fc.property(fc.string({ unit: "grapheme" }), fc.uint8Array(), (rest, noise) => {
      const text = `a: ${rest}\nb`;
      for (const bytes of encodings(text)) expect(decodeSaved(bytes)).toEqual({ text });
      try {
        decodeSaved(Buffer.from(noise));
      } catch (error) {
        expect(String(error)).toMatch(/^Error: line \d+ is not UTF-8/);
      }
    }),
  );
});
