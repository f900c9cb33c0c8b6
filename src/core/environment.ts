import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { databaseSecrets } from "./database-url.js";
import { remoteSecrets } from "./git-address.js";

export type Environment = Readonly<Record<string, string | undefined>>;

const PROVIDERS =
  "GATEWORK|GATEWORK_TEMPORAL|ANTHROPIC|CLAUDE|CLAUDE_CODE|OPENAI|AZURE|AZURE_OPENAI|CODEX|CURSOR|GEMINI|GOOGLE|GOOGLE_GENERATIVE_AI|" +
  "OPENROUTER|DEEPSEEK|GROQ|MISTRAL|XAI|COHERE|TOGETHER|TOGETHER_AI|FIREWORKS|CEREBRAS|PERPLEXITY|MOONSHOT|" +
  "GOOGLE_VERTEX|DASHSCOPE|DEEPINFRA|AI_GATEWAY|OLLAMA|VLLM|LLAMA|LMSTUDIO|BRAVE|BRAVE_SEARCH|TAVILY";
/**
 * Where a server puts the token that it made, so that its runs hide it like any key. Nothing reads it from there:
 * as `GATEWORK_SERVER_TOKEN` it would be sent to whichever server `GATEWORK_SERVER_URL` names.
 */
export const MADE_TOKEN_VARIABLE = "GATEWORK_MADE_TOKEN";
const KEY_VARIABLE = new RegExp(
  `^((${PROVIDERS})_(API_KEY|ADMIN_KEY|O?AUTH_TOKEN|SERVER_TOKEN)|AWS_BEARER_TOKEN_BEDROCK|GATEWORK_WEBHOOK_SECRET\\w*|OTEL_EXPORTER_OTLP_([A-Z]+_)?HEADERS|GATEWORK_REGISTRY_TOKEN|${MADE_TOKEN_VARIABLE})$`,
);

/** Shorter values are placeholders such as "none", which turn up in harmless text too. */
const MIN_KEY_LENGTH = 8;

/** Variables that would point a child's git at another repository, or make its test runner report to ours. */
const PARENT_STATE = /^(GIT_(DIR|WORK_TREE|INDEX_FILE|PREFIX|COMMON_DIR|OBJECT_DIRECTORY)|NODE_TEST_CONTEXT)$/;

/** They hold credentials, and would send a Gatework that a step starts to this one's cluster. */
const CLUSTER_VARIABLE = /^GATEWORK_(DATABASE_URL|GIT_REMOTE|TEMPORAL_\w+)$/;

/** The provider keys and the cluster's passwords in an environment, together with those that were given another way. */
export function keysIn(env: Environment, given: readonly (string | undefined)[] = []): string[] {
  const named = Object.keys(env).flatMap((name) => (KEY_VARIABLE.test(name) ? [env[name]] : []));
  const keys = [...named, ...databaseSecrets(env), ...remoteSecrets(env.GATEWORK_GIT_REMOTE), ...given].map(
    (key) => key?.trim() ?? "",
  );
  return [...new Set(keys.filter((key) => key.length >= MIN_KEY_LENGTH))];
}

/** The environment for a child process: no provider key, under its usual name or any other. */
export function childEnvironment(
  env: Environment,
  given: readonly (string | undefined)[] = [],
): Record<string, string> {
  const keys = keysIn(env, given);
  const clean: Record<string, string> = {};
  for (const [name, value] of Object.entries(env)) {
    if (value === undefined || KEY_VARIABLE.test(name) || PARENT_STATE.test(name) || CLUSTER_VARIABLE.test(name))
      continue;
    // A placeholder key, such as "lm-studio", can well be part of a folder's name.
    if (name === "PATH" || name === "HOME" || !keys.some((key) => value.includes(key))) clean[name] = value;
  }
  return clean;
}

/** Tokens that only a connector's service takes. */
const SERVICE_VARIABLE =
  /^((JIRA|CONFLUENCE|ZENDESK)_API_TOKEN|ZENDESK_(OAUTH_TOKEN|CLIENT_SECRET)|DATADOG_(API|APP)_KEY|(HUBSPOT|LINEAR|GOOGLE)_ACCESS_TOKEN|LINEAR_API_KEY|GOOGLE_CREDENTIALS|SLACK_(WEBHOOK_URL|CHANNELS)|SMTP_PASSWORD|SVANTIC_CLIENT_SECRET)$/;

/** Those of git hosts and AWS, which also serve the operator's everyday commands. */
const HOST_VARIABLE =
  /^((GITHUB|GH)_(ENTERPRISE_)?TOKEN|BITBUCKET_(API_)?TOKEN|AWS_(ACCESS_KEY_ID|SECRET_ACCESS_KEY|SESSION_TOKEN))$/;

/** For commands that a model chooses: no connector's credential, unless `GATEWORK_PASS_ENV` names it. */
export function withoutConnectorKeys(env: Environment): Environment {
  const passed = env.GATEWORK_PASS_ENV?.split(/[\s,]+/) ?? [];
  const isKept = (name: string): boolean =>
    passed.includes(name) || !(SERVICE_VARIABLE.test(name) || HOST_VARIABLE.test(name));
  return Object.fromEntries(Object.entries(env).filter(([name]) => isKept(name)));
}

/** For the operator's own commands, which may well clone or push. */
export function withoutServiceKeys(env: Environment): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !SERVICE_VARIABLE.test(name)));
}

/** The folder that holds the database, worktrees and proofs. */
export function homeDirectory(env: Environment): string {
  return resolve(env.GATEWORK_HOME || join(env.HOME || homedir(), ".gatework"));
}
