const BOUNDS = [
  ...["minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum", "minLength", "maxLength", "minItems", "maxItems"],
  ...["pattern", "format", "default"],
];

/** What a JSON Schema accepts, one key to a line. Its prose is left out, since that may change freely. */
export function schemaLines(path, schema, isOptional = false) {
  const lines = [];
  const text = describe(schema, path, lines);
  return [`${path}${isOptional ? "?" : ""}: ${text}`, ...lines];
}

function describe(schema, path, lines) {
  const bounds = BOUNDS.filter((key) => schema[key] !== undefined && Math.abs(schema[key]) !== Number.MAX_SAFE_INTEGER);
  const notes = bounds.map((key) => `${key} ${JSON.stringify(schema[key])}`).join(", ");
  return [...new Set(alternatives(schema, path, lines))].sort().join(" | ") + (notes && ` (${notes})`);
}

function alternatives(schema, path, lines) {
  if (typeof schema === "boolean") return [schema ? "any" : "never"];
  if (schema.$ref) return [`#${schema.$ref.split("/").pop()}`];
  if (schema.enum || "const" in schema) return (schema.enum ?? [schema.const]).map((value) => JSON.stringify(value));
  if (schema.allOf) return [schema.allOf.map((part) => describe(part, path, lines)).join(" & ")];
  const choices = schema.anyOf ?? schema.oneOf;
  if (choices && !schema.type) {
    const objects = choices.filter((choice) => choice.properties);
    const label = (choice) => (objects.length > 1 && choice.properties ? `(${labelOf(choice, objects)})` : "");
    return choices.map((choice) => describe(choice, path + label(choice), lines));
  }
  for (const [key, value] of Object.entries(schema.properties ?? {}))
    lines.push(...schemaLines(`${path}.${key}`, value, !schema.required?.includes(key)));
  if (typeof schema.additionalProperties === "object" && Object.keys(schema.additionalProperties).length > 0)
    lines.push(...schemaLines(`${path}.*`, schema.additionalProperties));
  return [schema.type ?? "any"]
    .flat()
    .map((type) => (type === "array" ? `Array<${describe(schema.items ?? true, `${path}[]`, lines)}>` : type));
}

/** Tells one object of a choice from the rest: by its tags, or else by a key that only it has. */
function labelOf({ properties, required = [] }, all) {
  const tags = Object.values(properties).flatMap((value) => value.const ?? []);
  const isOwn = (key) => all.filter((other) => key in other.properties).length === 1;
  return tags.join(" ") || `with ${[...required, ...Object.keys(properties)].find(isOwn) ?? required.join(" ")}`;
}
