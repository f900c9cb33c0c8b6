import { expect, test } from "vitest";
import { renderInput } from "./render-input.js";

const VALUES = { text: 'a", "admin": true, "b": "\\\n&c=#', digits: "5", list: [1], base: "http://a.test/b?c=%20" };
const filled = (fields, uses = "curl") => renderInput(uses, fields, (name) => VALUES[name]);

test("a value stays one value in a body that is written as JSON", () => {
  const body = '{"a": "\\"${{ text }}!", "b": ${{ text }}, "c": ["${{ digits }}", ${{ digits }}, ${{ list }}]}';
  const expected = { a: `"${VALUES.text}!`, b: VALUES.text, c: ["5", 5, [1]] };
  expect(JSON.parse(filled({ body }, "curl.send").body)).toEqual(expected);
  expect(JSON.parse(filled({ target_entries: [{ body }] }).target_entries[0].body)).toEqual(expected);
});

test("a value stays one value in a URL's query", () => {
  const { url } = filled({ url: "${{ base }}&q=is:${{ text }}&n=${{ digits }}" });
  expect(Object.fromEntries(new URL(url).searchParams)).toEqual({ c: " ", q: `is:${VALUES.text}`, n: "5" });
});

test("other text is filled in as it is", () => {
  expect(filled({ body: "Say ${{ text }}" }).body).toBe(`Say ${VALUES.text}`);
  expect(filled({ body: "${{ list }}", sources: ["${{ list }}"] })).toEqual({ body: [1], sources: [[1]] });
  expect(filled({ body: '["${{ text }}"]' }, "jira").body).toBe(`["${VALUES.text}"]`);
});

test("a value in a URL's path keeps its slashes, and can neither end the path nor climb it", () => {
  const url = (template, value) => renderInput("curl", { url: template }, (name) => VALUES[name] ?? value).url;
  expect(url("https://a.test/repos/${{ it }}/issues", "me/a b?c#%2e")).toBe(
    "https://a.test/repos/me/a%20b%3Fc%23%252e/issues",
  );
  expect(url("${{ it }}/${{ digits }}", "http://a.test:1/b%2F")).toBe("http://a.test:1/b%2F/5");
  expect(url("http://${{ it }}/a", "a.test:1")).toBe("http://a.test:1/a");
  expect(URL.canParse(url("https://${{ it }}.a.test/", "b.test/"))).toBe(false);
  expect(() => url("https://a.test/b/${{ it }}", "../admin")).toThrow('".."');
});

test("a value stays one value in a form", () => {
  const [headers, body] = [{ "Content-Type": "application/x-www-form-urlencoded" }, "a=${{ text }}&n=${{ digits }}"];
  for (const request of [filled({ headers, body }), filled({ headers, sources: [{ body }] }).sources[0]])
    expect(Object.fromEntries(new URLSearchParams(request.body))).toEqual({ a: VALUES.text, n: "5" });
});
