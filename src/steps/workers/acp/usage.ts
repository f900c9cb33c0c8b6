import { join } from "node:path";
import type { Usage } from "../../../core/spend.js";
import { isRecord, parseJson } from "../../../core/values.js";
import { asCount, asList, asRecord, asText } from "../../../models/vendor-values.js";
import { readStateFile, writeStateFiles } from "../cli/state-files.js";

const CHARGED_FILE = "acp-charged-usd";

/** The tokens in the reply to a prompt, if it has any. */
export function usageIn(reply: unknown, agentName: string | undefined): Usage | undefined {
  const { usage } = asRecord(reply);
  if (!isRecord(usage)) return undefined;
  const tokens = (key: string): number => asCount(usage[key]) ?? 0;
  const [input, output, total] = [tokens("inputTokens"), tokens("outputTokens"), tokens("totalTokens")];
  const [read, written, thought] = [tokens("cachedReadTokens"), tokens("cachedWriteTokens"), tokens("thoughtTokens")];
  // Agents differ on whether cached tokens are part of the input, and thoughts of the output. The total tells,
  // except that Gemini CLI leaves thoughts out of both.
  const hasCacheInside = read + written <= input && total === input + output;
  const areThoughtsExtra = agentName === "gemini-cli" || total === input + read + written + output + thought;
  return {
    input_tokens: hasCacheInside ? input - read - written : input,
    output_tokens: areThoughtsExtra ? output + thought : output,
    cache_read_input_tokens: read,
    cache_creation_input_tokens: written,
  };
}

/** The model that Gemini CLI really used, if it was only one. Its session may just say "auto". */
export function modelIn(reply: unknown): string | undefined {
  const used = asList(asRecord(asRecord(asRecord(reply)._meta).quota).model_usage);
  return (used.length === 1 && asText(asRecord(used[0]).model)) || undefined;
}

/** ACP gives the cost of the whole session, so what earlier jobs were charged is kept, and taken off. */
export async function costOfJob(
  sessionUsd: number | undefined,
  isContinued: boolean,
  stateDir: string,
): Promise<number | undefined> {
  const saved = isContinued ? parseJson(await readStateFile(join(stateDir, CHARGED_FILE))) : undefined;
  const charged = typeof saved === "number" ? saved : 0;
  await writeStateFiles(stateDir, { [CHARGED_FILE]: String(sessionUsd ?? charged) });
  if (sessionUsd === undefined) return undefined;
  // Less than before means that the agent counts anew in each process.
  return sessionUsd < charged ? sessionUsd : sessionUsd - charged;
}
