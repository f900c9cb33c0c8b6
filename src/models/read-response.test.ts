import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { anywhere, damagedText, damagedValue, runs, unlessRefused } from "../../test/support/damage.js";
import { eventStream } from "../../test/support/loopback.js";
import { encoderOn, MODELS, targetOn, WIRES } from "../../test/support/wires.js";
import { type ApiType, userText } from "../core/messages.js";
import { NO_USAGE } from "../core/spend.js";
import { parseJson } from "../core/values.js";
import { anthropicMessages } from "../testing/anthropic-messages.js";
import type { Answer } from "../testing/dialect.js";
import { gemini } from "../testing/gemini.js";
import { openaiCompletions } from "../testing/openai-completions.js";
import { openaiResponses } from "../testing/openai-responses.js";
import { checkMessages } from "./check-messages.js";
import { ModelError } from "./model.js";
import { responseReader } from "./read-response.js";

const INPUTS = [{ command: "rm -r build/é" }, { file_path: "a\nb", limit: [1] }];
const ANSWER: Answer = {
  id: "reply",
  model: "m",
  thinking: "Which one first?",
  text: "Both, side by side 😀",
  calls: INPUTS.map((input, at) => ({ id: `c${at}`, name: `T${at}`, arguments: JSON.stringify(input) })),
  usage: { ...NO_USAGE, input_tokens: 10, output_tokens: 5 },
  stop: "tool_use",
};

/** The reply, or `undefined` for a `ModelError`. */
function replyTo(apiType: ApiType, ...chunks: string[]) {
  const response = responseReader(targetOn(apiType), WIRES[apiType].reader(undefined));
  const reply = unlessRefused(() => {
    const feed = response.start({ status: 200, headers: {} });
    for (const chunk of chunks) if (feed(chunk) === "done") break;
    return response.finish();
  }, ModelError);
  for (const count of Object.values(response.usageSoFar() ?? {})) expect(count >= 0 && count < 2 ** 56).toBe(true);
  return reply;
}

/** Whatever is taken for a reply stays in the history, and must not spoil each later request. */
function expectSound(apiType: ApiType, stream: string) {
  const reply = replyTo(apiType, stream);
  if (!reply) return;
  const turn = { role: "assistant", content: reply.content, origin: { apiType, model: MODELS[apiType] } };
  const history = checkMessages(JSON.parse(JSON.stringify([userText("Go"), turn])));
  expect(parseJson(encoderOn(apiType)(history))).toBeDefined();
  if (reply.stopReason === "tool_use") expect(reply.content.map(({ type }) => type)).toContain("tool_use");
}

describe.each([anthropicMessages, openaiCompletions, openaiResponses, gemini])("$apiType", (dialect) => {
  const { apiType } = dialect;
  const request = { stream_options: { include_usage: true }, include: ["reasoning.encrypted_content"] };
  const { content, closing } = dialect.stream(ANSWER, request);
  const frames = [...content, ...closing];
  const stream = frames.join("");
  const events = [...stream.matchAll(/^data: (.*?)\r?$/gm)].map(([, data]) => parseJson(data) ?? data);
  const saidIn = (reply) => reply?.content.map((block) => block.input ?? block.text ?? block.thinking);
  const SAID = [ANSWER.thinking, ANSWER.text, ...INPUTS];

  test("a stream that is cut anywhere is a fault, unless all that was said has come", () => {
    expect(saidIn(replyTo(apiType, stream))).toEqual(SAID);
    fc.assert(
      fc.property(anywhere, anywhere, (cut, split) => {
        const start = stream.slice(0, cut % stream.length);
        const at = split % (start.length + 1);
        expect(saidIn(replyTo(apiType, start.slice(0, at), start.slice(at))) ?? SAID).toEqual(SAID);
      }),
      runs(100),
    );
  });

  test("events that are moved, repeated or lost give a sound reply or a fault", () => {
    const moves = fc.array(fc.tuple(anywhere, anywhere, fc.nat(2)), { minLength: 1, maxLength: 3 });
    fc.assert(
      fc.property(moves, (list) => {
        const moved = [...frames];
        for (const [from, to, copies] of list) {
          const [frame] = moved.splice(from % moved.length, 1);
          moved.splice(to % moved.length, 0, ...Array(copies).fill(frame));
        }
        expectSound(apiType, moved.join(""));
      }),
      runs(100),
    );
  });

  test("events with odd values, or damaged text, give a sound reply or a fault", () => {
    const failing = [...events.slice(0, 2), dialect.error(429, "Slow down", "rate_limit")];
    const withOddValues = damagedValue([events, events, failing]).map((list) => eventStream(...list));
    fc.assert(
      fc.property(fc.oneof(withOddValues, damagedText([stream], [...'{}[]",:\\\n\r', "data:", "null"])), (text) =>
        expectSound(apiType, text),
      ),
      runs(200),
    );
  });

  test("arguments that are nested too deep are never a call's input", () => {
    const deep = `{"a":${"[".repeat(20_000)}${"]".repeat(20_000)}}`;
    const written = apiType === "gemini" ? '{"a":"DEEP"}' : deep;
    const sent = dialect.stream({ ...ANSWER, calls: [{ id: "c", name: "T", arguments: written }] }, request);
    const reply = replyTo(apiType, [...sent.content, ...sent.closing].join("").replace('"DEEP"', deep));
    expect(reply?.content.at(-1).unparsed).toBe(apiType === "gemini" ? undefined : deep);
    expect(reply === undefined).toBe(apiType === "gemini");
  });
});

test("an error's odd code, and a count beyond reason, are read as missing", () => {
  expect(replyTo("gemini", eventStream({ error: { code: { toString: 1 } } }))).toBeUndefined();
  const ending = { choices: [{ finish_reason: "stop" }], usage: { prompt_tokens: 1e308 } };
  expect(replyTo("openai-completions", eventStream(ending))).toMatchObject({ usage: undefined });
});
