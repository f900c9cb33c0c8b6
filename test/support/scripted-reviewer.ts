import type { Script, ScriptedReply, ScriptedRequest } from "../../src/testing/script.js";
import { scripted } from "./scripted.js";

/**
 * Like `scripted`, but a reviewer that is scripted to answer at once searches its target first, as a real one must.
 * The script and `requests` do not see that turn, which costs a token each way.
 */
export async function scriptedReviewer(script: Script) {
  const requests: ScriptedRequest[] = [];
  const held = new Map<string, ScriptedReply>();
  const model = await scripted(async (request) => {
    const answer = request.turn === 1 && held.get(request.toolResults[0]?.id ?? "");
    if (answer) return answer;
    const index = requests.push(request) - 1;
    const reply = typeof script === "function" ? await script({ ...request, index }) : script[index];
    if (reply === undefined) return { status: 400, message: "The script has run out." };
    const isAnswer = typeof reply === "string" || !("status" in reply || reply.calls || reply.fault || reply.delayMs);
    if (!isAnswer || request.turn > 0 || !request.tools.includes("Symbols")) return reply;
    const id = `look_${index}`;
    held.set(id, reply);
    return { calls: [{ id, name: "Grep", input: { pattern: "." } }], usage: { input_tokens: 1, output_tokens: 1 } };
  });
  return { ...model, requests };
}
