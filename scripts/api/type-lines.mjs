import { basename } from "node:path";
import ts from "typescript";

const { ObjectFlags, SignatureKind, SymbolFlags, TypeFlags } = ts;

const fileOf = (symbol) => symbol?.declarations?.[0]?.getSourceFile().fileName;
const isOurs = (symbol) => fileOf(symbol)?.includes("/node_modules/") === false;
const isOptional = (symbol) => (symbol.flags & SymbolFlags.Optional) !== 0;
const isHidden = (symbol) =>
  /^(#|__#)/.test(symbol.name) ||
  (symbol.declarations ?? []).some(
    (node) =>
      ts.getCombinedModifierFlags(node) & ts.ModifierFlags.NonPublicAccessibilityModifier ||
      ts.getJSDocTags(node).some((tag) => tag.tagName.text === "internal"),
  );

/**
 * Says what types are made of, one member to a line. Inheritance, `Omit` and Zod's inference are resolved, so a line
 * changes only when what a user can write or read does.
 */
export class TypeLines {
  lines = [];
  #checker;
  #names = new Map();
  #taken = new Set();
  #queue = [];
  /** The paths of the unnamed types that are being described, for one that holds itself. */
  #open = new Map();

  constructor(checker) {
    this.#checker = checker;
  }

  /** Gives a type its public name. Call it for all of them before anything is described. */
  name(symbol, name) {
    const type = this.#checker.getDeclaredTypeOfSymbol(symbol);
    const own = type.aliasSymbol ?? type.symbol;
    // The compiler has one type for all unions of the same literals, whatever they are called.
    const isDistinct = [type, ...(type.types ?? [])].some((part) => part.flags & TypeFlags.Object);
    if (own === symbol || (isDistinct && !this.#names.has(type))) this.#names.set(type, name);
    this.#names.set(symbol, name);
    this.#taken.add(name);
    this.#queue.push([symbol, name]);
  }

  value(symbol, name) {
    const type = this.#checker.getTypeOfSymbol(symbol);
    if (symbol.flags & (SymbolFlags.Function | SymbolFlags.Class)) this.#members(type, name);
    else this.lines.push(`${name}: ${this.#text(type, name)}`);
  }

  /** Describes the named types, and each that they reach. */
  finish() {
    for (const [symbol, name] of this.#queue) {
      const type = this.#checker.getDeclaredTypeOfSymbol(symbol);
      const generics = this.#generics(
        ts.getEffectiveTypeParameterDeclarations(symbol.declarations[0]).map((n) => this.#checker.getTypeAtLocation(n)),
        name,
      );
      const other = this.#names.get(type);
      const text = other && other !== name ? other : this.#shape(type, name);
      if (generics || text !== `{${name}}`) this.lines.push(`${name}${generics} = ${text}`);
      if (symbol.flags & SymbolFlags.Class)
        for (const base of type.getBaseTypes()) this.lines.push(`${name} extends ${this.#text(base, name)}`);
    }
    return this.lines;
  }

  #text(type, path) {
    if (type.isThisType) return "this";
    const isNominal = type.flags & TypeFlags.Object && type.symbol?.flags & (SymbolFlags.Class | SymbolFlags.Interface);
    const isAliased = isOurs(type.aliasSymbol);
    if (this.#names.has(type) && !type.aliasTypeArguments && !type.typeParameters) return this.#names.get(type);
    if (!isAliased && (!isNominal || this.#checker.isArrayType(type))) return this.#shape(type, path);
    const symbol = isAliased ? type.aliasSymbol : type.symbol;
    const given = isAliased
      ? (type.aliasTypeArguments ?? [])
      : type.objectFlags & ObjectFlags.Reference
        ? this.#checker.getTypeArguments(type).slice(0, type.target.typeParameters?.length ?? 0)
        : [];
    const args = given.map((each, at) => this.#text(each, at === 0 ? path : `${path}#${at + 1}`));
    return this.#nameOf(symbol) + (args.length > 0 ? `<${args.join(", ")}>` : "");
  }

  /** A type that is reached and not exported is marked with a tilde. */
  #nameOf(symbol) {
    if (!isOurs(symbol)) return symbol.name;
    if (!this.#names.has(symbol)) {
      const plain = `~${symbol.name}`;
      const name = this.#taken.has(plain) ? `${plain}@${basename(fileOf(symbol), ".ts")}` : plain;
      this.#names.set(symbol, name);
      this.#taken.add(name);
      this.#queue.push([symbol, name]);
    }
    return this.#names.get(symbol);
  }

  #shape(type, path) {
    const checker = this.#checker;
    if (type.flags & TypeFlags.Boolean) return "boolean";
    if (type.isUnion()) return this.#union(type, path);
    if (checker.isArrayType(type))
      return `${type.symbol.name}<${this.#text(checker.getTypeArguments(type)[0], `${path}[]`)}>`;
    if (checker.isTupleType(type)) {
      const items = checker.getTypeArguments(type).map((item, at) => this.#text(item, `${path}[${at}]`));
      return `[${items.join(", ")}]`;
    }
    const isObject = (each) => each.flags & TypeFlags.Object;
    const isForeign = (each) => each.symbol?.flags & SymbolFlags.Interface && !isOurs(each.symbol);
    if (type.isIntersection() && type.types.some((each) => isForeign(each) || !isObject(each)))
      return type.types.map((each) => this.#text(each, path)).join(" & ");
    if (!type.isIntersection() && !isObject(type))
      return checker.typeToString(type, undefined, ts.TypeFormatFlags.NoTruncation | ts.TypeFormatFlags.InTypeAlias);
    if (this.#open.has(type)) return `{${this.#open.get(type)}}`;
    this.#open.set(type, path);
    const text = this.#object(type, path);
    this.#open.delete(type);
    return text;
  }

  #object(type, path) {
    const [calls, indexes] = [type.getCallSignatures(), this.#checker.getIndexInfosOfType(type)];
    if (type.getProperties().length === 0 && calls.length + indexes.length <= 1) {
      if (calls[0]) return `(${this.#signature(calls[0], path, " => ")})`;
      if (!indexes[0]) return type.objectFlags & ObjectFlags.Mapped ? this.#checker.typeToString(type) : "{}";
      return `Record<${this.#text(indexes[0].keyType, path)}, ${this.#text(indexes[0].type, `${path}.*`)}>`;
    }
    this.#members(type, path);
    return `{${path}}`;
  }

  #union(type, path, isOptional = false) {
    // `origin` is the union as it was written, in which `Mode | undefined` still has Mode's name.
    const written = type.origin?.isUnion() ? type.origin.types : type.types;
    const parts = written.filter((part) => !(isOptional && part.flags & TypeFlags.Undefined));
    const unnamed = parts.filter(
      (part) => part.flags & (TypeFlags.Object | TypeFlags.Intersection) && !this.#checker.isArrayType(part),
    );
    const labels = new Map(unnamed.map((part) => [part, this.#label(part, unnamed)]));
    const texts = new Set(
      parts.map((part) => this.#text(part, unnamed.length > 1 && labels.has(part) ? path + labels.get(part) : path)),
    );
    if (texts.has("true") && texts.delete("false") && texts.delete("true")) texts.add("boolean");
    return [...texts].sort().join(" | ");
  }

  /** Tells one object of a union from the rest: by its tags, or else by a key that only it has. */
  #label(type, all) {
    const keys = type
      .getProperties()
      .filter(({ name }) => !name.startsWith("__@"))
      .toSorted((a, b) => (a.name < b.name ? -1 : 1));
    const tags = keys.map((key) => this.#checker.getTypeOfSymbol(key)).filter((value) => value.isStringLiteral());
    if (tags.length > 0) return `(${tags.map(({ value }) => value).join(" ")})`;
    const own = keys.filter(({ name }) => all.every((other) => other === type || !other.getProperty(name)));
    const key = own.find((each) => !isOptional(each)) ?? own[0];
    return key ? `(with ${key.name})` : "";
  }

  #typeOf(symbol, path, optional) {
    const type = this.#checker.getTypeOfSymbol(symbol);
    return optional && type.isUnion() && !isOurs(type.aliasSymbol)
      ? this.#union(type, path, true) || "undefined"
      : this.#text(type, path);
  }

  #members(type, path) {
    const signatures = (kind) => this.#checker.getSignaturesOfType(type, kind);
    for (const each of signatures(SignatureKind.Call)) this.lines.push(path + this.#signature(each, path, ": "));
    for (const each of signatures(SignatureKind.Construct))
      this.lines.push(`${path}.constructor${this.#signature(each, `${path}.constructor`, ": ")}`);
    for (const { keyType, type: value } of this.#checker.getIndexInfosOfType(type))
      this.lines.push(`${path}[${this.#text(keyType, path)}]: ${this.#text(value, `${path}.*`)}`);
    // What comes from Error or a stream changes with Node's types, and not with ours.
    const isInherited = (member) => !isOurs(member) && member.declarations?.[0].parent.name !== undefined;
    for (const member of type.getProperties()) {
      if (isHidden(member) || isInherited(member)) continue;
      // The compiler's own name for a symbol key ends in a number that differs from run to run.
      const at = `${path}.${member.name.replace(/^__@(\w+)@\d+$/, "[$1]")}`;
      this.lines.push(`${at}${isOptional(member) ? "?" : ""}: ${this.#typeOf(member, at, isOptional(member))}`);
    }
  }

  #signature(signature, path, arrow) {
    const parameters = signature.parameters.map((parameter, at) => {
      const node = parameter.valueDeclaration;
      const optional = this.#checker.isOptionalParameter(node);
      const name = ts.isIdentifier(node.name) ? parameter.name : `argument${at + 1}`;
      const text = this.#typeOf(parameter, `${path}(${name})`, optional);
      return `${node.dotDotDotToken ? "..." : ""}${name}${optional ? "?" : ""}: ${text}`;
    });
    const guard = this.#checker.getTypePredicateOfSignature(signature);
    const result = guard?.type
      ? `${guard.parameterName} is ${this.#text(guard.type, path)}`
      : this.#text(signature.getReturnType(), `${path}()`);
    return `${this.#generics(signature.typeParameters, path)}(${parameters.join(", ")})${arrow}${result}`;
  }

  #generics(parameters = [], path) {
    const texts = parameters.map((parameter) => {
      const { name } = parameter.symbol;
      const part = (word, type) => (type ? ` ${word} ${this.#text(type, `${path}<${name}>`)}` : "");
      return name + part("extends", parameter.getConstraint()) + part("=", parameter.getDefault());
    });
    return texts.length > 0 ? `<${texts.join(", ")}>` : "";
  }
}
