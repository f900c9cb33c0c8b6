import { validateHeaderValue } from "node:http";
import fc from "fast-check";
import { expect, test } from "vitest";
import { mutated } from "../../test/support/mutated.js";
import { ConfigurationError } from "../core/errors.js";
import { otlpSettings } from "./otlp-settings.js";
import { parseTraceparent, traceparentOf } from "./tracer.js";

const GOOD = {
  OTEL_EXPORTER_OTLP_ENDPOINT: "http://localhost:4318/base/",
  OTEL_EXPORTER_OTLP_HEADERS: "authorization=Bearer%20abc, x-team=a=b",
  OTEL_EXPORTER_OTLP_TIMEOUT: "2500",
  OTEL_RESOURCE_ATTRIBUTES: "team=caf%C3%A9,share=100%",
  OTEL_TRACES_SAMPLER: "parentbased_traceidratio",
  OTEL_TRACES_SAMPLER_ARG: "0.25",
};

test("a setting that is spoilt is refused by name, or can still be sent with", () => {
  const spoilt = fc
    .constantFrom(...Object.entries(GOOD))
    .chain(([name, value]) => fc.tuple(fc.constant(name), mutated([value, "constructor"])));
  fc.assert(
    fc.property(spoilt, ([name, value]) => {
      let settings: ReturnType<typeof otlpSettings>;
      try {
        settings = otlpSettings({ ...GOOD, [name]: value });
      } catch (error) {
        expect(error).toBeInstanceOf(ConfigurationError);
        expect((error as Error).message.split(" ")[0]).toBe(name);
      }
      if (!settings) return;
      expect([settings.url.pathname.endsWith("/v1/traces"), settings.timeoutMs > 0]).toEqual([true, true]);
      for (const [key, text] of Object.entries(settings.headers)) validateHeaderValue(key, text);
    }),
  );
});

test("a traceparent is no parent, or has the ids and flags that it spells", () => {
  fc.assert(
    fc.property(mutated(["00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"]), (text) => {
      const ref = parseTraceparent(text);
      if (ref) expect(text.trim().slice(2, 55)).toBe(traceparentOf(ref).slice(2));
    }),
  );
});
