import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { asText } from "../workflow/template.js";
import { runCommand, shellQuote } from "../workspace/command.js";
import type { ProcessOptions, ProcessResult } from "../workspace/process.js";
import { withScratchFolder } from "./scratch-folder.js";
import { compileScript, type Slot } from "./shell-script.js";

/**
 * Runs a workflow's script, which stops at its first failing command or pipeline. The values of its expressions
 * arrive through files, because the environment cannot hold a large one.
 */
export async function runScript(
  source: string,
  evaluate: (expression: string) => unknown,
  options: ProcessOptions,
): Promise<ProcessResult> {
  const { script, slots } = compileScript(source);
  if (slots.length === 0) return runCommand(script, options);
  return withScratchFolder(async (folder) => {
    let preamble = "";
    for (const slot of slots) {
      const { variable } = slot;
      // The dot keeps command substitution from dropping the value's last newlines.
      await writeFile(join(folder, variable), `${textFor(slot, evaluate)}.`);
      preamble += `${variable}=$(command -p cat "$GATEWORK_VALUES/${variable}"); ${variable}=\${${variable}%.}; `;
    }
    return runCommand(preamble + script, { ...options, env: { ...options.env, GATEWORK_VALUES: folder } });
  });
}

/** A script with its values written into it, safely quoted, for a record that must be enough to run it again. */
export function inlineScript(source: string, evaluate: (expression: string) => unknown): string {
  const { script, slots } = compileScript(source);
  return slots.map((slot) => `${slot.variable}=${shellQuote(textFor(slot, evaluate))}; `).join("") + script;
}

function textFor({ expression, isArithmetic }: Slot, evaluate: (expression: string) => unknown): string {
  const value = asText(evaluate(expression));
  if (value.includes("\0"))
    throw new Error(`The value of "${expression}" has a NUL character, which a shell cannot hold.`);
  if (isArithmetic && !/^-?\d+$/.test(value))
    throw new Error(`"${expression}" is used in shell arithmetic, so it must be a whole number.`);
  return value;
}
