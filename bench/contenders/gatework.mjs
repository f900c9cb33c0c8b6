import { defineTool, run } from "../../dist/index.js";
import { API_KEY, MODEL, TOOL } from "../work.mjs";

export function prepare({ api, url, lookup }) {
  const { name, description, schema } = TOOL;
  const options = {
    model: MODEL,
    apiType: api === "chat" ? "openai-completions" : "anthropic-messages",
    baseURL: url,
    apiKey: API_KEY,
    tools: [defineTool({ name, description, inputSchema: { ...schema }, isReadOnly: true, call: lookup })],
    cwd: process.cwd(),
  };
  return async (prompt, maxTurns) => {
    const result = await run({ prompt, options: { ...options, maxTurns } });
    if (result.status !== "completed" || result.num_turns !== maxTurns) throw new Error(JSON.stringify(result));
    return result.text;
  };
}
