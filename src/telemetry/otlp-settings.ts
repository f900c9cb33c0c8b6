import { validateHeaderName, validateHeaderValue } from "node:http";
import { unescape as percentDecoded } from "node:querystring";
import type { Environment } from "../core/environment.js";
import { ConfigurationError } from "../core/errors.js";
import { VERSION } from "../core/package.js";
import { proxyFor } from "../core/proxy.js";
import type { SpanRef } from "./tracer.js";

export interface OtlpSettings {
  readonly url: URL;
  readonly proxy: URL | undefined;
  readonly protocol: "http/protobuf" | "http/json";
  readonly headers: Readonly<Record<string, string>>;
  readonly timeoutMs: number;
  readonly resource: Readonly<Record<string, string>>;
  isSampled(traceId: string, parent: SpanRef | undefined): boolean;
}

/** `undefined` when nothing is to be sent. Throws `ConfigurationError` for a setting that cannot be honoured. */
export function otlpSettings(env: Environment): OtlpSettings | undefined {
  const value = (name: string): string => env[name]?.trim() ?? "";
  /** The variable for traces alone goes before the one for all signals. */
  const variable = (setting: string): string =>
    value(`OTEL_EXPORTER_OTLP_TRACES_${setting}`)
      ? `OTEL_EXPORTER_OTLP_TRACES_${setting}`
      : `OTEL_EXPORTER_OTLP_${setting}`;
  const refuse = (name: string, advice: string): never => {
    throw new ConfigurationError(`${name} is "${value(name)}", which is not supported. ${advice}`);
  };

  const exporters = (value("OTEL_TRACES_EXPORTER") || "otlp").toLowerCase().split(/\s*,\s*/);
  const endpoint = variable("ENDPOINT");
  if (!value(endpoint) || value("OTEL_SDK_DISABLED").toLowerCase() === "true" || exporters.includes("none"))
    return undefined;
  if (!exporters.includes("otlp")) refuse("OTEL_TRACES_EXPORTER", "Use otlp.");
  const protocol = value(variable("PROTOCOL")).toLowerCase() || "http/protobuf";
  if (protocol !== "http/protobuf" && protocol !== "http/json")
    return refuse(variable("PROTOCOL"), "Use http/protobuf or http/json, with the collector's HTTP port (4318).");
  for (const name of ["CERTIFICATE", "CLIENT_KEY", "CLIENT_CERTIFICATE"].map(variable))
    if (value(name))
      refuse(name, "Name a private authority in NODE_EXTRA_CA_CERTS, or send through a local collector.");
  const timeoutMs = Number(value(variable("TIMEOUT")) || 10_000);
  if (!(timeoutMs > 0 && timeoutMs < 2 ** 31)) refuse(variable("TIMEOUT"), "Give milliseconds, such as 10000.");

  const sampler = value("OTEL_TRACES_SAMPLER").toLowerCase() || "parentbased_always_on";
  const shares = new Map([
    ["always_on", 1],
    ["always_off", 0],
    ["traceidratio", Number(value("OTEL_TRACES_SAMPLER_ARG") || 1)],
  ]);
  const share =
    shares.get(sampler.replace(/^parentbased_/, "")) ??
    refuse("OTEL_TRACES_SAMPLER", "Use always_on, always_off or traceidratio, with or without parentbased_.");
  if (!(share >= 0 && share <= 1)) refuse("OTEL_TRACES_SAMPLER_ARG", "Give a number from 0 to 1.");

  const url = urlIn(endpoint, value(endpoint));
  const own = value("OTEL_SERVICE_NAME") && { "service.name": value("OTEL_SERVICE_NAME") };
  return {
    ...{ url, protocol, timeoutMs, proxy: proxyFor(url, env) },
    headers: headersIn(variable("HEADERS"), env),
    resource: {
      ...{ "service.name": "gatework", "service.version": VERSION },
      ...Object.fromEntries(pairsIn("OTEL_RESOURCE_ATTRIBUTES", env)),
      ...own,
    },
    isSampled: (traceId, parent) =>
      parent && sampler.startsWith("parentbased_")
        ? (parent.traceFlags & 1) === 1
        : Number.parseInt(traceId.slice(-8), 16) < share * 2 ** 32,
  };
}

// An address or a header can hold a key, so no message below quotes a value.

function urlIn(name: string, text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol !== "http:" && url?.protocol !== "https:")
    throw new ConfigurationError(`${name} is not an http:// or https:// URL. Write it like http://localhost:4318.`);
  if (!name.includes("_TRACES_")) url.pathname = `${url.pathname.replace(/\/$/, "")}/v1/traces`;
  return url;
}

function pairsIn(name: string, env: Environment): [string, string][] {
  const entries = (env[name] ?? "").split(",").filter((entry) => entry.trim());
  return entries.map((entry) => {
    const [, key, text = ""] = /^\s*([^=\s]+)\s*=(.*)$/s.exec(entry) ?? [];
    if (!key) throw new ConfigurationError(`${name} is malformed. Write it like name=value,other=value.`);
    // Not decodeURIComponent, which throws at a percent sign that was meant as itself.
    return [key, percentDecoded(text.trim())];
  });
}

function headersIn(name: string, env: Environment): Record<string, string> {
  const pairs = pairsIn(name, env);
  try {
    for (const [key, text] of pairs) {
      validateHeaderName(key);
      validateHeaderValue(key, text);
    }
  } catch {
    throw new ConfigurationError(`${name} has a character that no HTTP header can have.`);
  }
  return Object.fromEntries(pairs.map(([key, text]) => [key.toLowerCase(), text]));
}
