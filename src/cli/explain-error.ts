import { CommanderError } from "commander";
import { type Environment, keysIn } from "../core/environment.js";
import { adviseOn, ConfigurationError, DefinitionError, GateworkError, messageOf } from "../core/errors.js";
import { redactor } from "../core/redact.js";
import { IntegrityError, PreflightError } from "../review/errors.js";
import { EXIT } from "./exit-codes.js";

/** How the vendors' keys start. One that was pasted in the wrong place is known by nothing else. */
const KEY_SHAPE = /\b(?:sk-|gsk_|xai-|AIza)[\w-]{16,}/g;

/** What to tell the user of an error that ended a command. It holds no key. */
export function explainError(
  error: unknown,
  args: readonly string[],
  env: Environment,
): { message: string; exitCode: number } {
  const redact = redactor(keysIn(env, keysAmong(args)));
  const isUsage = [CommanderError, ConfigurationError, DefinitionError, IntegrityError, PreflightError].some(
    (kind) => error instanceof kind,
  );
  return { message: redact(wordsFor(error, env)), exitCode: isUsage ? EXIT.usage : EXIT.failed };
}

function keysAmong(args: readonly string[]): string[] {
  return args.flatMap((arg, at) => [
    ...(arg.match(KEY_SHAPE) ?? []),
    ...(args[at - 1] === "--api-key" ? [arg] : []),
    ...(arg.startsWith("--api-key=") ? [arg.slice(arg.indexOf("=") + 1)] : []),
  ]);
}

function wordsFor(error: unknown, env: Environment): string {
  if (error instanceof CommanderError) {
    const message = withoutValues(error.message.replace(/^error: /, "")).replace(/\n\((.*)\)$/, ". $1");
    return `${message.replace(/(?<![.?])$/, ".")} See --help.`;
  }
  const isKnown = error instanceof GateworkError || adviseOn(error) !== messageOf(error);
  const hint = isKnown ? "" : "\nSet GATEWORK_DEBUG=1 to see where this happened.";
  return (env.GATEWORK_DEBUG && error instanceof Error && error.stack) || adviseOn(error) + hint;
}

/** Commander quotes what was typed, and any value may be a key: `--apikey=…` is only an unknown option to it. */
function withoutValues(message: string): string {
  return message
    .replace(/^unknown option '(--[\w-]*|-.).*'/s, "unknown option '$1'")
    .replace(/^option '(?:-\w, )?(--[\w-]+)[^']*' argument '.*' is invalid\./s, "The value of $1 is invalid.");
}
