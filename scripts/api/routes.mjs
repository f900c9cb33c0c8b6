import { schemaLines } from "./schema-lines.mjs";

/** The operations of an OpenAPI document, and the schemas that they share. */
export function routeLines({ paths, components }) {
  const bodies = (path, content = {}, isOptional = false) =>
    Object.entries(content).flatMap(([type, { schema }]) =>
      schema ? schemaLines(path, schema, isOptional) : `${path}: ${type}`,
    );
  const operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).flatMap(([method, { operationId, security, parameters, requestBody, responses }]) => {
      const route = `${path} ${method.toUpperCase()}`;
      return [
        `${route} is ${operationId}, ${security ? "signed" : "with the token"}`,
        ...parameters.flatMap((each) => schemaLines(`${route} ${each.in}.${each.name}`, each.schema, !each.required)),
        ...bodies(`${route} body`, requestBody?.content, !requestBody?.required),
        `${route} answers: ${Object.keys(responses).join(" | ")}`,
        ...Object.entries(responses).flatMap(([status, { content }]) => bodies(`${route} ${status}`, content)),
      ];
    }),
  );
  return [
    ...operations,
    ...Object.entries(components.schemas).flatMap(([name, schema]) => schemaLines(`#${name}`, schema)),
  ];
}
