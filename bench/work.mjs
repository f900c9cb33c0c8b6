// The scripted work. It is a countdown that travels in the conversation, so the server keeps no state for it:
// the last marker in a request says how many tool calls are left.

export const MODEL = "claude-sonnet-4-6";
export const API_KEY = "benchmark-dummy-key";
export const DELTAS = Array.from({ length: 50 }, (_, index) => `word${index} `);
export const RESULT_BYTES = 2048;
export const MARKER = "@@left=";

/** Under this path the server pauses after each event, so that the client reads every one on its own. */
export const PACED_PATH = "/paced";

export const TOOL = {
  name: "lookup",
  description: "Looks up a record.",
  schema: { type: "object", properties: { record: { type: "integer" } }, required: ["record"] },
};

export const promptFor = (turns) => `Look up each record. ${MARKER}${turns};`;

export const resultFor = (record) => `${MARKER}${record};`.padEnd(RESULT_BYTES, " lorem ipsum dolor sit amet.\n");
