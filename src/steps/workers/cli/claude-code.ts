import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Activity } from "../../../core/activity.js";
import type { Environment } from "../../../core/environment.js";
import type { Usage } from "../../../core/spend.js";
import { asCount, asList, asRecord, asText, type Fields } from "../../../models/vendor-values.js";
import { activity, textIn, toolActivity } from "./activities.js";
import type { Access, Bill, Cli, Launch, Request, Transcript } from "./cli.js";
import { inHome, pick, readUserConfig } from "./user-config.js";

const KEYS = ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"];
const OWN_VARIABLES = new RegExp(`^(${KEYS.join("|")}|ANTHROPIC_(BASE_URL|CUSTOM_HEADERS|\\w*MODEL))$`);

function ownAccess(env: Environment): Access | undefined {
  const folder = env.CLAUDE_CONFIG_DIR || inHome(env, ".claude");
  const settings = readUserConfig(join(folder, "settings.json"));
  const configured = Object.entries(asRecord(settings.env)).map(([name, value]) => [name, String(value)] as const);
  // As in Claude Code, the file outranks the environment.
  const own = pick({ ...env, ...Object.fromEntries(configured) }, OWN_VARIABLES);
  const access = { env: own, settings: pick(settings, /^(apiKeyHelper|model|effortLevel)$/), keyNames: KEYS };
  if (settings.apiKeyHelper || KEYS.some((name) => own[name])) return access;

  const login = join(folder, ".credentials.json");
  const account = env.CLAUDE_CONFIG_DIR ? join(folder, ".claude.json") : inHome(env, ".claude.json");
  // On macOS the login is in the keychain, and only the account is in a file.
  if (!existsSync(login) && !(process.platform === "darwin" && readUserConfig(account).oauthAccount)) return undefined;
  const storage = { CLAUDE_SECURESTORAGE_CONFIG_DIR: env.CLAUDE_CONFIG_DIR ?? "" };
  return { ...access, env: { ...own, ...storage }, loginFiles: [login] };
}

function launch({ job, access, model, session }: Request): Launch {
  const tools = job.isReadOnly
    ? ["--permission-mode=dontAsk", "--tools=Read,Grep,Glob"]
    : // The mode that skips every question is refused to root.
      ["--permission-mode=acceptEdits", "--allowedTools=Bash"];
  return {
    args: [
      ...["-p", "--output-format=stream-json", "--verbose", ...tools],
      ...["--setting-sources=user", "--strict-mcp-config", "--disable-slash-commands"],
      ...(model ? [`--model=${model}`] : []),
      ...(session ? [`--resume=${session}`] : []),
      ...(job.maxTurns === undefined ? [] : [`--max-turns=${job.maxTurns}`]),
      ...(job.maxBudgetUsd === undefined ? [] : [`--max-budget-usd=${Math.max(job.maxBudgetUsd, 1e-6).toFixed(6)}`]),
    ],
    env: {
      CLAUDE_CONFIG_DIR: job.stateDir,
      CLAUDE_ENV_FILE: join(job.stateDir, "before-command.sh"),
      CLAUDE_CODE_MAX_RETRIES: "2",
      CLAUDE_CODE_DISABLE_FILE_MENTIONS: "1",
      CLAUDE_CODE_DISABLE_ATTACHMENTS: "1",
      CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_TELEMETRY: "1",
      DISABLE_AUTOUPDATER: "1",
    },
    files: {
      "settings.json": JSON.stringify(access.settings ?? {}),
      "before-command.sh": `unset ${KEYS.join(" ")} ANTHROPIC_CUSTOM_HEADERS\n`,
    },
  };
}

function usageOf(counts: Fields): Usage {
  return {
    input_tokens: asCount(counts.input_tokens ?? counts.inputTokens) ?? 0,
    output_tokens: asCount(counts.output_tokens ?? counts.outputTokens) ?? 0,
    cache_read_input_tokens: asCount(counts.cache_read_input_tokens ?? counts.cacheReadInputTokens) ?? 0,
    cache_creation_input_tokens: asCount(counts.cache_creation_input_tokens ?? counts.cacheCreationInputTokens) ?? 0,
  };
}

function readReply(event: Fields, transcript: Transcript): Activity[] {
  const message = asRecord(event.message);
  // An API error is shown as a reply of its own, which the closing event repeats.
  if (message.model === "<synthetic>") return [];
  // Kept in case no closing event comes.
  transcript.bills.set(asText(message.id), { model: asText(message.model), usage: usageOf(asRecord(message.usage)) });
  if (!event.parent_tool_use_id) transcript.text = textIn(message) || transcript.text;
  return asList(message.content)
    .map(asRecord)
    .flatMap((block) => {
      if (block.type === "tool_use") return toolActivity(block.name, block.input);
      return block.type === "thinking" ? activity("thinking", block.thinking) : activity("message", block.text);
    });
}

/** In a resumed session `modelUsage` and `total_cost_usd` cover the earlier jobs too. */
function billsOf(event: Fields, model: string | undefined): [string, Bill][] {
  const byModel = event.model_usage_since_last_result;
  if (!byModel) return event.usage ? [["", { model, usage: usageOf(asRecord(event.usage)) }]] : [];
  return Object.entries(asRecord(byModel)).map(([name, counts]) => [
    name,
    { model: name, usage: usageOf(asRecord(counts)), costUsd: asCount(asRecord(counts).costUSD) },
  ]);
}

function readResult(event: Fields, transcript: Transcript): void {
  const bills = billsOf(event, transcript.model);
  if (bills.length > 0) transcript.bills = new Map(bills);
  // An API failure comes with the subtype "success".
  if (event.is_error || event.subtype !== "success") {
    const error = asText(event.result) || asList(event.errors).map(asText).join(" ").trim() || asText(event.subtype);
    transcript.closing = { error, isOutOfTurns: event.subtype === "error_max_turns" };
  } else {
    transcript.text = asText(event.result);
    transcript.closing = {};
  }
}

function read(event: Fields, transcript: Transcript): Activity[] {
  if (event.type === "assistant") return readReply(event, transcript);
  if (event.type === "result") readResult(event, transcript);
  if (event.type !== "system") return [];
  if (event.subtype === "init") {
    transcript.session = asText(event.session_id);
    transcript.model = asText(event.model);
  }
  return event.subtype === "api_retry" ? activity("warning", `Trying again: ${asText(event.error)}`) : [];
}

export const claudeCode: Cli = {
  programs: ["claude"],
  install: "npm install -g @anthropic-ai/claude-code",
  keyAdvice: "ANTHROPIC_API_KEY or ANTHROPIC_AUTH_TOKEN, or log in with `claude auth login`",
  api: {
    family: "anthropic",
    origin: "https://api.anthropic.com",
    access: ({ credential: { kind, secret }, root }) => ({
      env: { ANTHROPIC_BASE_URL: root, [kind === "apiKey" ? "ANTHROPIC_API_KEY" : "ANTHROPIC_AUTH_TOKEN"]: secret },
      keyNames: KEYS,
    }),
  },
  limits: ["max_turns", "max_budget_usd"],
  reserved: /^(ANTHROPIC|CLAUDE)_/,
  sessionGone: /No conversation found|--resume requires a valid session/i,
  ownAccess,
  launch,
  read,
};
