import type { Environment } from "../../core/environment.js";
import { ConfigurationError } from "../../core/errors.js";
import { suggest } from "../../core/suggest.js";
import { isRecord, parseJson } from "../../core/values.js";
import type { Connector, Fields, Setting } from "./connector.js";
import { isHttpUrl } from "./http-url.js";

export interface Settled {
  readonly values: Fields;
  readonly secrets: readonly string[];
}

/** Where a setting can be given. */
function sourcesOf(connector: string, key: string, { env = [] }: Setting): string {
  return [env[0], `agents.${connector}.${key} in settings.json`].filter(Boolean).join(" or ");
}

export function credentialNames({ settings }: Connector): string {
  return Object.entries(settings)
    .flatMap(([key, { secret, env }]) => (secret ? (env?.[0] ?? key) : []))
    .join(", ");
}

/** Throws `ConfigurationError`, naming each variable that is missing. `written` is the connector's part of the settings files. */
export function settle(name: string, connector: Connector, env: Environment, written: Fields = {}): Settled {
  const { title, settings } = connector;
  const unknown = Object.keys(written).find((key) => !Object.hasOwn(settings, key));
  if (unknown !== undefined)
    throw new ConfigurationError(`${title} has no setting "${unknown}". ${suggest(unknown, Object.keys(settings))}`);

  const values: Record<string, unknown> = {};
  const secrets: string[] = [];
  const missing: string[] = [];
  for (const [key, setting] of Object.entries(settings)) {
    const given = setting.env?.map((variable) => env[variable]?.trim()).find(Boolean) ?? written[key];
    const value = given === undefined || given === "" ? setting.default : typed(given, setting.type ?? "string");
    if (value === null)
      throw new ConfigurationError(`${sourcesOf(name, key, setting)} must be of type ${setting.type ?? "string"}.`);
    if (value === undefined && setting.required) missing.push(sourcesOf(name, key, setting));
    if (setting.secret) secrets.push(...textsIn(value));
    values[key] = value;
  }
  if (missing.length > 0) throw new ConfigurationError(`${title} is not set up. Set ${missing.join(", and ")}.`);
  const address = values.base_url === undefined ? undefined : connector.baseUrl?.(values);
  if (settings.base_url && address !== undefined && !isHttpUrl(address))
    throw new ConfigurationError(
      `${sourcesOf(name, "base_url", settings.base_url)} must be a URL that starts with https:// or http://.`,
    );
  return { values, secrets };
}

/** `null` if it is not of the type. A variable is text whatever it stands for. */
function typed(given: unknown, type: NonNullable<Setting["type"]>): unknown {
  const value = typeof given === "string" && type !== "string" ? parseJson(given) : given;
  return (type === "object" ? isRecord(value) : typeof value === type) ? value : null;
}

export function textsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(textsIn) : [];
}
