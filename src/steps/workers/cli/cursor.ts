import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Activity } from "../../../core/activity.js";
import type { Environment } from "../../../core/environment.js";
import { ConfigurationError } from "../../../core/errors.js";
import { asCount, asRecord, asText, type Fields } from "../../../models/vendor-values.js";
import { activity, textIn, toolActivity } from "./activities.js";
import type { Access, Cli, Launch, Request, Transcript } from "./cli.js";
import { inHome, pick, readUserConfig } from "./user-config.js";

function ownAccess(env: Environment): Access | undefined {
  const access = { env: pick(env, /^CURSOR_(API_KEY|API_ENDPOINT|CONFIG_DIR)$/), keyNames: ["CURSOR_API_KEY"] };
  if (access.env.CURSOR_API_KEY) return access;
  const config = join(env.CURSOR_CONFIG_DIR || inHome(env, ".cursor"), "cli-config.json");
  const login = join(env.XDG_CONFIG_HOME || inHome(env, ".config"), "cursor/auth.json");
  return existsSync(login) || readUserConfig(config).authInfo ? { ...access, loginFiles: [login] } : undefined;
}

function launch({ job, model, session }: Request): Launch {
  const hooks = join(job.cwd, ".cursor/hooks.json");
  if (!job.sandbox && existsSync(hooks))
    throw new ConfigurationError(
      `Cursor would run the hooks in ${hooks}, and has no flag to stop that. Turn the sandbox on, or use another agent.`,
    );
  return {
    args: [
      ...["-p", "--output-format", "stream-json", "--trust"],
      ...(job.isReadOnly ? ["--mode", "ask"] : ["--force"]),
      ...(model ? ["--model", model] : []),
      ...(session ? ["--resume", session] : []),
    ],
    env: job.sandbox ? { CURSOR_CONFIG_DIR: job.stateDir } : {},
  };
}

function readResult(event: Fields, transcript: Transcript): void {
  const counts = asRecord(event.usage);
  const usage = {
    input_tokens: asCount(counts.inputTokens) ?? 0,
    output_tokens: asCount(counts.outputTokens) ?? 0,
    cache_read_input_tokens: asCount(counts.cacheReadTokens) ?? 0,
    cache_creation_input_tokens: asCount(counts.cacheWriteTokens) ?? 0,
  };
  if (event.usage) transcript.bills.set("", { model: transcript.model, usage });
  const hasFailed = Boolean(event.is_error) || (event.subtype ?? "success") !== "success";
  transcript.closing = hasFailed ? { error: asText(event.result) } : {};
  // `result` joins everything that was said, so the last message is the better answer.
  if (!hasFailed) transcript.text ||= asText(event.result);
}

function read(event: Fields, transcript: Transcript): Activity[] {
  if (event.type === "assistant") {
    transcript.text = textIn(event.message) || transcript.text;
    return activity("message", textIn(event.message));
  }
  if (event.type === "tool_call" && event.subtype === "started")
    return Object.entries(asRecord(event.tool_call))
      .filter(([kind]) => kind.endsWith("ToolCall"))
      .flatMap(([kind, call]) => toolActivity(kind.replace(/ToolCall$/, ""), asRecord(call).args));
  if (event.type === "result") readResult(event, transcript);
  if (event.type === "system" && event.subtype === "init") {
    transcript.session = asText(event.session_id);
    transcript.model = asText(event.model);
  }
  return [];
}

export const cursor: Cli = {
  programs: ["cursor-agent", "agent"],
  install: "the installer at https://cursor.com/cli",
  keyAdvice: "CURSOR_API_KEY, or log in with `agent login`",
  limits: [],
  reserved: /^CURSOR_/,
  sessionGone: /(chat|session|conversation).*not found|no (such )?(chat|session|conversation)/i,
  ownAccess,
  launch,
  read,
};
