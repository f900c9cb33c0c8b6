import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { parseEnv } from "node:util";
import type { Activity } from "../../../core/activity.js";
import type { Environment } from "../../../core/environment.js";
import { asRecord, asText, disjointUsage, type Fields } from "../../../models/vendor-values.js";
import { activity, toolActivity } from "./activities.js";
import type { Access, Cli, Launch, Request, Transcript } from "./cli.js";
import { inHome, pick, readUserConfig } from "./user-config.js";

const KEYS = ["GEMINI_API_KEY", "GOOGLE_API_KEY"];
const OWN_VARIABLES = /^(GOOGLE_GEMINI_BASE_URL|GEMINI_MODEL|GOOGLE_CLOUD_PROJECT)$/;
const BY_KEY = "gemini-api-key";

function ownAccess(env: Environment): Access | undefined {
  const folder = env.GEMINI_CLI_HOME ? join(env.GEMINI_CLI_HOME, ".gemini") : inHome(env, ".gemini");
  const model = pick(asRecord(readUserConfig(join(folder, "settings.json")).model), /^name$/);
  const saved = readUserConfig(join(folder, ".env"), parseEnv) as Environment;
  const variables = { ...saved, ...pick(env, /^(GEMINI|GOOGLE)_/) };
  const own = pick(variables, OWN_VARIABLES);
  // Gemini CLI does not take GOOGLE_API_KEY for this API.
  const key = KEYS.map((name) => variables[name]?.trim()).find(Boolean);
  if (key) return { env: { ...own, GEMINI_API_KEY: key }, keyNames: KEYS, settings: { model } };
  const login = join(folder, "oauth_creds.json");
  return existsSync(login) ? { env: own, keyNames: [], settings: { model }, loginFiles: [login] } : undefined;
}

/** No approval mode is read-only: the model can leave each by a tool call of its own. */
const READ_ONLY_POLICY = `
[[rule]]
toolName = "*"
decision = "deny"
priority = 998

[[rule]]
toolName = ["read_file", "read_many_files", "list_directory", "glob", "grep_search"]
decision = "allow"
priority = 999
`;

function settingsFile({ job, access }: Request): string {
  return JSON.stringify({
    general: { maxAttempts: 3, enableAutoUpdate: false, enableAutoUpdateNotification: false, plan: { enabled: false } },
    model: { ...asRecord(access.settings?.model), maxSessionTurns: job.maxTurns ?? -1 },
    security: {
      auth: { selectedType: access.loginFiles ? "oauth-personal" : BY_KEY },
      environmentVariableRedaction: { enabled: true, blocked: KEYS, allowed: Object.keys(job.stepEnv) },
    },
    hooksConfig: { enabled: false },
    advanced: { ignoreLocalEnv: true },
    privacy: { usageStatisticsEnabled: false },
    telemetry: { enabled: false },
  });
}

/**
 * No setting keeps Gemini CLI from loading a `.gemini/.env` in or above the workspace, which could send its key
 * elsewhere. It does leave alone any variable that is already set.
 */
function namesInEnvFiles(folder: string): string[] {
  const path = join(folder, ".gemini/.env");
  const text = existsSync(path) && statSync(path).isFile() ? readFileSync(path, "utf8") : "";
  const names = [...text.matchAll(/(?<![\w.-])[\w.-]+(?=\s*[=:])/g)].map(([name]) => name);
  return dirname(folder) === folder ? names : [...names, ...namesInEnvFiles(dirname(folder))];
}

function launch(request: Request): Launch {
  const { job, access, model, session } = request;
  const policy = join(job.stateDir, "read-only.toml");
  const links = (access.loginFiles ?? []).map((path) => [`.gemini/${basename(path)}`, { linkTo: path }] as const);
  return {
    args: [
      ...["--output-format=stream-json", "--skip-trust", "--extensions=none", "--allowed-mcp-server-names=none"],
      ...(job.isReadOnly ? ["--approval-mode=default", `--policy=${policy}`] : ["--approval-mode=yolo"]),
      ...(model ? [`--model=${model}`] : []),
      ...(session ? [`--resume=${session}`] : []),
    ],
    env: { GEMINI_CLI_HOME: job.stateDir, GEMINI_CLI_NO_RELAUNCH: "true", NO_BROWSER: "true" },
    blanks: ["GOOGLE_GEMINI_BASE_URL", "CODE_ASSIST_ENDPOINT", ...namesInEnvFiles(realpathSync(job.cwd))],
    files: {
      ".gemini/settings.json": settingsFile(request),
      [basename(policy)]: READ_ONLY_POLICY,
      ...Object.fromEntries(links),
    },
  };
}

/** Gemini CLI attaches whatever follows an at sign, and leaves the escaping backslash for the model to see. */
function quote(prompt: string): string {
  const quoted = prompt.replace(/(?<!\\)@(?=\S)/g, "\\@");
  return quoted === prompt ? prompt : `${quoted}\n\n(A backslash before an at sign is not part of the text above.)`;
}

function readResult(event: Fields, transcript: Transcript): void {
  const stats = asRecord(event.stats);
  const byModel = Object.entries(asRecord(stats.models));
  for (const [model, counts] of byModel.length > 0 ? byModel : [[transcript.model ?? "", stats] as const]) {
    const { input_tokens, output_tokens, total_tokens, cached } = asRecord(counts);
    const usage = disjointUsage({ prompt: input_tokens, output: output_tokens, total: total_tokens, read: cached });
    if (usage) transcript.bills.set(model, { model, usage });
  }
  const { type, message } = asRecord(event.error);
  transcript.closing =
    event.status === "success" ? {} : { error: asText(message), isOutOfTurns: type === "FatalTurnLimitedError" };
}

const MAX_ANSWER_LENGTH = 16 << 20;

/** An answer comes in pieces, so the limit on a line does not bound it. */
function continued(answer: string, piece: string): string {
  if (answer.length > MAX_ANSWER_LENGTH) return answer;
  const longer = answer + piece;
  if (longer.length <= MAX_ANSWER_LENGTH) return longer;
  return `${longer.slice(0, MAX_ANSWER_LENGTH)}\n[The answer is over 16 million characters, and the rest is left out.]`;
}

function read(event: Fields, transcript: Transcript): Activity[] {
  switch (event.type) {
    case "init":
      transcript.session = asText(event.session_id);
      transcript.model = asText(event.model);
      return [];
    case "message":
      if (event.role === "assistant") transcript.text = continued(transcript.text, asText(event.content));
      return [];
    case "tool_use": {
      const said = activity("message", transcript.text);
      transcript.text = "";
      return [...said, ...toolActivity(event.tool_name, event.parameters)];
    }
    case "error":
      return activity("warning", event.message);
    case "result":
      readResult(event, transcript);
      return activity("message", transcript.text);
    default:
      return [];
  }
}

export const gemini: Cli = {
  programs: ["gemini"],
  install: "npm install -g @google/gemini-cli",
  keyAdvice: "GEMINI_API_KEY or GOOGLE_API_KEY, or log in by running `gemini`",
  api: {
    family: "gemini",
    origin: "https://generativelanguage.googleapis.com",
    access: ({ credential: { kind, secret }, root }) => ({
      env: {
        GOOGLE_GEMINI_BASE_URL: root.replace(/\/v1beta$/, ""),
        GEMINI_API_KEY: secret,
        ...(kind === "authToken" && { GEMINI_API_KEY_AUTH_MECHANISM: "bearer" }),
      },
      keyNames: KEYS,
    }),
  },
  limits: ["max_turns"],
  reserved: /^(GEMINI_|GOOGLE_(GEMINI|GENAI|VERTEX)_|CODE_ASSIST_)/,
  sessionGone: /Error resuming session|No previous sessions found|Invalid session identifier/i,
  ownAccess,
  launch,
  quote,
  read,
};
