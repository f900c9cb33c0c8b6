import { trustsProject, withFiles } from "../../agent/settings.js";
import { connectorNames, loadConnector } from "../../connectors/catalog.js";
import type { Connector, Fields } from "../../connectors/frame/connector.js";
import { settle } from "../../connectors/frame/settings.js";
import { type Environment, keysIn } from "../../core/environment.js";
import { messageOf } from "../../core/errors.js";
import { redactor } from "../../core/redact.js";
import { existingFolder } from "../../workspace/folder.js";
import { type Finding, fail, ok, type Subject, warn } from "./check.js";

/** A line for each connector, and no request. Few people use them all, so one that is not set up is no fault. */
export async function checkConnectors({ settings, env, storeDir: home }: Subject): Promise<Finding> {
  const { options, agents } = settings();
  const isTrusted = trustsProject(options);
  const places = { cwd: existingFolder(options.cwd ?? "."), home, isTrusted };
  const settingSources = (options.settingSources ?? ["user"]).filter((source) => source === "user");
  const written = isTrusted ? agents : withFiles({ ...options, settingSources }).agents;
  const lines: string[] = [];
  let isSound = true;
  for (const name of connectorNames(places)) {
    try {
      lines.push(`${name}: ${stateOf(name, await loadConnector(name, places), env, written?.[name]).message}`);
    } catch (error) {
      isSound = false;
      lines.push(`${name}: ${messageOf(error)}`);
    }
  }
  return (isSound ? ok : warn)(lines.join("\n"));
}

/** An error if none of its actions could run, and a warning if only some could. Throws for a setting that is wrong. */
export function stateOf(name: string, connector: Connector, env: Environment, written: Fields | undefined): Finding {
  const settings = Object.entries(connector.settings);
  const optional = Object.fromEntries(settings.map(([key, setting]) => [key, { ...setting, required: false }]));
  const { values, secrets } = settle(name, { ...connector, settings: optional }, env, written);
  const missing = settings.flatMap(([key, setting]) =>
    setting.required && values[key] === undefined ? (setting.env?.[0] ?? `agents.${name}.${key}`) : [],
  );
  if (missing.length > 0) return fail(`not set up. Set ${missing.join(", ")}.`);

  const actions = Object.keys(connector.actions);
  const problems = actions.map((action) => connector.check?.(values, action));
  const ready = actions.filter((_, at) => !problems[at]);
  if (ready.length === actions.length) return ok("set up.");
  const state = ready.length > 0 ? `set up for ${ready.join(", ")} only.` : "not set up.";
  const advice = problems.flatMap((problem) => problem?.replace(`${connector.title} is not set up. `, "") ?? []);
  const message = redactor(keysIn({}, secrets))([state, ...new Set(advice)].join(" "));
  return (ready.length > 0 ? warn : fail)(message);
}
