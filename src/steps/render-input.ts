import { isForm } from "../connectors/curl/headers.js";
import { isRecord, parseJson } from "../core/values.js";
import { asText, parseTemplate, renderValue } from "../workflow/template.js";

type Evaluate = (expression: string) => unknown;
type Fields = Readonly<Record<string, unknown>>;

/** Fills in a step's `with`, or a notification's fields. `curl` gets its URL and body whole, too late to escape a value. */
export function renderInput(uses: string, fields: Fields, evaluate: Evaluate): Record<string, unknown> {
  if (/^curl(\.|$)/.test(uses)) return renderRequest(fields, evaluate);
  return renderValue(fields, evaluate) as Record<string, unknown>;
}

/** `shared` are the headers beside a list, which an entry has unless it gives its own. */
function renderRequest(fields: Fields, evaluate: Evaluate, shared?: unknown): Record<string, unknown> {
  const headers = fields.headers === undefined ? shared : renderValue(fields.headers, evaluate);
  const fill = (key: string, value: unknown): unknown => {
    if (typeof value === "string" && key === "url") return renderWith(value, evaluate, spellInUrl);
    if (typeof value === "string" && key === "body")
      return isForm(headers) ? renderWith(value, evaluate, spellInPairs) : renderBody(value, evaluate);
    if (!Array.isArray(value) || (key !== "sources" && key !== "target_entries")) return renderValue(value, evaluate);
    return value.map((entry) =>
      isRecord(entry) ? renderRequest(entry, evaluate, headers) : renderValue(entry, evaluate),
    );
  };
  return Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, fill(key, value)]));
}

/** Writes a value, given the template up to it, with a 0 for each earlier value, and the text that follows it. */
type Spell = (text: string, before: string, after: string) => string;

function renderWith(source: string, evaluate: Evaluate, spell: Spell): string {
  const { texts, expressions } = parseTemplate(source);
  const values = expressions.map((each, at) =>
    spell(asText(evaluate(each)), texts.slice(0, at + 1).join("0"), texts[at + 1] ?? ""),
  );
  return texts.map((text, at) => text + (values[at] ?? "")).join("");
}

function renderBody(source: string, evaluate: Evaluate): unknown {
  if (typeof parseJson(parseTemplate(source).texts.join("0")) !== "object") return renderValue(source, evaluate);
  return renderWith(source, evaluate, (text, before) => {
    const isInString = before.replace(/\\./g, "").split('"').length % 2 === 0;
    if (isInString) return JSON.stringify(text).slice(1, -1);
    return parseJson(text) === undefined ? JSON.stringify(text) : text;
  });
}

const encoded = (text: string): string => encodeURIComponent(text.toWellFormed());

const spellInPairs: Spell = (text, before) => (/(^|[?&])[^?&=]+=[^&]*$/.test(before) ? encoded(text) : text);

/** A value that the URL starts with is an address, and is taken as it is. */
const spellInUrl: Spell = (text, before, after) => {
  if (/[?&][^?&=]+=[^&]*$/.test(before)) return encoded(text);
  if (before.includes("?")) return text;
  const rest = before.replace(/^\s*\w+:\/\//, "");
  // A "/" in a part of the host's name would send the request, with its credentials, to another host.
  if (!rest.includes("/")) return rest !== before && /^[.@-]/.test(after) ? encoded(text) : text;
  // Slashes stay, as for "owner/name". A URL takes dots for steps however they are spelt.
  const segments = text.split("/");
  if (segments.some((segment) => /^\.\.?$/.test(segment)))
    throw new Error('A value in the path of a URL has "." or ".." as a part, which would lead elsewhere. Check it.');
  return segments.map(encoded).join("/");
};
