import { realpathSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { resolve } from "node:path";
import { messageOf } from "../../core/errors.js";
import { withinTime } from "../../core/within-time.js";
import type { ToolContext } from "../tool.js";
import { UNKNOWN } from "./expand.js";
import type { Surroundings } from "./paths.js";
import { Refusal, Rehearsal } from "./rehearsal.js";
import { Scope } from "./scope.js";

const TIMEOUT_MS = 10_000;

/** A command that cannot be followed is left to the shell, which words its own errors, unless it has one of these. */
const RISKY =
  /\b(g?rm|g?mv|g?ch(mod|own|grp)|g?find|git|dd|mk(e2)?fs|mkswap|newfs\w*|wipefs|diskutil|shutdown|reboot|halt|poweroff|(tel)?init|systemctl|p?kill\w*|curl|wget|eval|function)\b|\/dev\/(?!null)|\(\s*\)/i;

/** Why a command must not run, worded for the model. Reads nothing but `world`, and never throws. */
export function objectionTo(command: string, world: Surroundings): string | undefined {
  try {
    withinTime("following it", TIMEOUT_MS, () => new Rehearsal(world).source(command, new Scope(world, command), ""));
    return undefined;
  } catch (error) {
    if (error instanceof Refusal) return error.message;
    if (error instanceof SyntaxError && !RISKY.test(command.replace(/\\\n|['"\\]/g, ""))) return undefined;
    return `Refused, and nothing was run: the command could not be checked (${messageOf(error)}). Correct it, or split it into simpler commands.`;
  }
}

export function surroundingsOf(context: ToolContext, env: Surroundings["env"]): Surroundings {
  const real = (path: string): string => realPath(resolve(context.cwd, path)) ?? resolve(context.cwd, path);
  const temp = real(env.TMPDIR || tmpdir());
  return {
    workspaces: [real(resolve(context.cwd)), ...(context.additionalDirectories ?? []).map(real)],
    home: real(env.HOME || homedir()),
    tempFolders: [temp, real("/tmp"), real("/var/tmp"), "/dev/shm"],
    // A sandbox gives each command a temporary folder of its own.
    env: context.sandbox ? { ...env, TMPDIR: `${temp}/${UNKNOWN}` } : env,
    realPath,
  };
}

function realPath(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch {
    return undefined;
  }
}
