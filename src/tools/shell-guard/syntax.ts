/** As much of bash's grammar as says which programs run, with what arguments and input. */
export type Script = readonly Pipeline[];

export interface Pipeline {
  readonly commands: readonly Command[];
  readonly ending: ";" | "&" | "&&" | "||";
}

export type Command = { readonly redirects: readonly Redirect[] } & (
  | { readonly kind: "simple"; readonly words: readonly Word[] }
  /** Also `if`, `while`, `case` and tests, with all their branches in a row. `words` are expanded but not run. */
  | { readonly kind: "block"; readonly words: readonly Word[]; readonly body: Script }
  | { readonly kind: "subshell"; readonly body: Script }
  | { readonly kind: "for"; readonly name: string; readonly words: readonly Word[]; readonly body: Script }
  | { readonly kind: "function"; readonly name: string; readonly body: Script }
);

export interface Redirect {
  readonly operator: string;
  /** A file or, for `<<` and `<<<`, the text. */
  target: Word;
}

export type Word = readonly Part[];

export type Part = { readonly isQuoted: boolean } & (
  | { readonly kind: "text"; readonly text: string }
  /** `${name<operator><operand>}`. Arithmetic has no name. */
  | {
      readonly kind: "variable";
      readonly name: string;
      readonly operator: string;
      readonly operand: Word;
      /** Nothing but the next character ends its name, as in `$name`. */
      readonly isOpenEnded?: boolean;
    }
  | { readonly kind: "substitution"; readonly form: "$" | "<" | ">"; readonly script: Script }
);

/** The text of a word that has no quotes and no expansions. */
export function plainText([part, ...rest]: Word = []): string | undefined {
  return part?.kind === "text" && !part.isQuoted && rest.length === 0 ? part.text : undefined;
}
