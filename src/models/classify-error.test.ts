import { expect, test } from "vitest";
import { resolveTarget } from "../../test/support/wires.js";
import { vendorError } from "./classify-error.js";

const KEY = "sk-dummy-0123456789";
const target = resolveTarget({ baseURL: "https://gateway.test" }, { GATEWORK_API_KEY: KEY });
const classify = (status: number, body: unknown) =>
  vendorError(target, { status, headers: {} }, typeof body === "string" ? body : JSON.stringify(body));

const exhausted = (quotaId: string) => ({
  error: {
    message: "You exceeded your current quota, please check your plan and billing details.",
    status: "RESOURCE_EXHAUSTED",
    details: [{ violations: [{ quotaId }] }, { retryDelay: "20.5s" }],
  },
});

test("Gemini's wait is read from the body", () => {
  expect(classify(429, exhausted("PerMinute")).retryAfterMs).toBe(20_500);
});

test.each([
  [429, { error: { message: "Too many tokens per minute. See /billing" } }, "rate_limit"],
  [429, { error: { code: "insufficient_quota" } }, "quota"],
  [400, { error: { message: "Your credit balance is too low" } }, "quota"],
  [400, { error: { message: "prompt is too long: 9 tokens > 8 maximum" } }, "context_overflow"],
  [400, { message: "This model's maximum context length is 8" }, "context_overflow"],
  [500, { error: { type: "exceed_context_size_error" } }, "context_overflow"],
  [400, { error: "exceeded max context length" }, "context_overflow"],
  [400, { error: { message: "bad" } }, "invalid_request"],
  [400, { error: { message: "The input token count (9) exceeds the maximum number of tokens" } }, "context_overflow"],
  [400, { error: { message: "Provider returned error", metadata: { raw: "prompt is too long" } } }, "context_overflow"],
  [429, { error: { message: "You exceeded your current quota" } }, "quota"],
  [429, exhausted("GenerateRequestsPerMinutePerProjectPerModel"), "rate_limit"],
  [429, exhausted("GenerateRequestsPerDayPerProjectPerModel"), "quota"],
  [403, { error: { message: "Key limit exceeded" } }, "quota"],
  [400, { error: { message: "API key not valid. Please pass a valid API key." } }, "authentication"],
  [400, { error: { message: "messages.1.content.0: Invalid `signature` in `thinking` block" } }, "thinking_rejected"],
  [400, { error: { code: "invalid_encrypted_content" } }, "thinking_rejected"],
  [400, { error: { message: "Corrupted thought signature." } }, "thinking_rejected"],
  [400, { error: { message: "messages.0.content.1.image.source.base64: too large" } }, "image_rejected"],
  [404, { error: { message: "No endpoints found that support image input" } }, "image_rejected"],
  [400, { error: { message: "Invalid schema for function 'resize_image'" } }, "invalid_request"],
  [408, "", "server"],
  [307, "", "not_found"],
  [200, { error: { type: "overloaded_error" } }, "overloaded"],
  [200, { error: { code: 429 } }, "rate_limit"],
  [200, { error: { type: "invalid_request_error" } }, "invalid_request"],
  [200, { error: { message: "who knows" } }, "server"],
])("HTTP %i with %j is %s", (status, body, kind) => {
  expect(classify(status, body).kind).toBe(kind);
});

test("a key that the server quotes is hidden, even where the message is cut", () => {
  expect(classify(401, { error: { message: `Wrong key ${KEY}.` } }).message).toBe(
    "gateway.test answered HTTP 401: Wrong key [key]. Check the key in GATEWORK_API_KEY, and that it may use claude-sonnet-4-6.",
  );
  expect(classify(401, "x".repeat(490) + KEY).message).not.toContain("sk-");
});

test("an HTML error page is reduced to its words", () => {
  const page = "<html><style>p{}</style>\n<h1>Bad\u001b gateway</h1></html>";
  expect(classify(502, page).message).toContain("HTTP 502: Bad gateway. Try again");
});
