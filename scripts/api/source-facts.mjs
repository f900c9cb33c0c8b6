// What has no list of its own at run time, read from the source.
import ts from "typescript";

/** A whole name or string, or the start of a regular expression. */
const VARIABLE = /^GATEWORK_[A-Z_]+$|(?<=^\/\^)GATEWORK_[A-Z_]+/;
/** Gatework passes these to processes of its own. */
const PRIVATE_VARIABLES = /^GATEWORK_(GIT_USER|GIT_PASSWORD|MADE_TOKEN|VALUES|VISIT|TEMPORAL)$|_$/;
/** The cluster's settings put their prefix before these names. */
const TEMPORAL_SETTING = /\b(?:read|pem)\("([A-Z_]+)"/g;

function nodesOf(program, isWanted) {
  const found = [];
  const visit = (node) => {
    if (isWanted(node)) found.push(node);
    ts.forEachChild(node, visit);
  };
  for (const file of program.getRootFileNames()) visit(program.getSourceFile(file));
  return found;
}

function declaredType(program, name) {
  const isIt = (node) =>
    (ts.isTypeAliasDeclaration(node) || ts.isInterfaceDeclaration(node)) && node.name.text === name;
  const found = nodesOf(program, isIt);
  if (found.length !== 1) throw new Error(`The report needs one type named ${name}, and src/ has ${found.length}.`);
  return program.getTypeChecker().getTypeAtLocation(found[0].name);
}

const partsOf = (type) => (type.isUnion() ? type.types : [type]);

export const keysOf = (program, name) =>
  declaredType(program, name)
    .getProperties()
    .map((key) => key.name);

export const literalsOf = (program, name) => partsOf(declaredType(program, name)).map(({ value }) => value);

export function variables(program) {
  const named = nodesOf(program, (node) => ts.isIdentifier(node) || ts.isLiteralExpression(node))
    .map(({ text }) => VARIABLE.exec(text)?.[0])
    .filter((name) => name && !PRIVATE_VARIABLES.test(name));
  const temporal = program.getSourceFile("src/cluster/settings.ts").text.matchAll(TEMPORAL_SETTING);
  return [...named, ...[...temporal].map(([, name]) => `GATEWORK_TEMPORAL_${name}`)];
}

/** The `type` of every event that some `Journal<Event>` is declared to hold. */
export function eventTypes(program) {
  const checker = program.getTypeChecker();
  const isJournal = (node) =>
    node.typeArguments && /^Journal(\.\w+)?$/.test((node.typeName ?? node.expression)?.getText() ?? "");
  return nodesOf(program, isJournal)
    .flatMap((node) => partsOf(checker.getTypeFromTypeNode(node.typeArguments[0])))
    .flatMap((event) => partsOf(checker.getTypeOfSymbol(event.getProperty("type"))))
    .flatMap((type) => (type.isStringLiteral() ? type.value : []));
}
