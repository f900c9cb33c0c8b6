import { GateworkError } from "../../core/errors.js";
import { type GitPlace, git, records, withConfig } from "./run-git.js";

/** These read a file as data, and run nothing from the folder that they are in. */
const HARMLESS =
  /^(git[- ]lfs (clean -- %f|smudge( --skip)? -- %f|filter-process( --skip)?)|"?git-crypt"? (clean|smudge)( --key-name=[\w-]+)?|cat)$/;
const ENCRYPTS = /crypt|sops|secret|vault|gpg|openssl|\bage(nix)?\b/i;

/**
 * The same place with content filters switched off. An agent picks filters through `.gitattributes` and can rewrite
 * the scripts or modules that they load, which git would then run outside the sandbox. Where a filter encrypts, git
 * fails on its files rather than store them in the clear, unless the caller `storesNothing`.
 */
export async function withoutFilters(place: GitPlace, { storesNothing = false } = {}): Promise<GitPlace> {
  const unsafe = new Map<string, string>();
  for (const record of records(await git(place, ["config", "-z", "--list"]))) {
    const [, name, command = ""] = /^filter\.([^\n]*)\.(?:clean|smudge|process)\n(.+)$/s.exec(record) ?? [];
    if (name === undefined || HARMLESS.test(command)) continue;
    if (name.includes("\uFFFD"))
      throw new GateworkError("GIT_ERROR", `The name of the git filter "${name}" is not UTF-8. Remove or rename it.`);
    unsafe.set(name, `${unsafe.get(name) ?? name} ${command}`);
  }
  // Unlike `-c`, this can carry a name with "=" in it.
  const safe = withConfig(
    place,
    [...unsafe].flatMap(([name, commands]) => [
      ...["clean", "smudge", "process"].map((key) => [`filter.${name}.${key}`, ""] as const),
      [`filter.${name}.required`, String(!storesNothing && ENCRYPTS.test(commands))] as const,
    ]),
  );
  // An older git ignores these variables, and would run the filters.
  if (
    unsafe.size > 0 &&
    !records(await git(safe, ["config", "-z", "--list"])).includes(`filter.${[...unsafe.keys()][0]}.process\n`)
  )
    throw new GateworkError("GIT_ERROR", "A repository with content filters needs git 2.31 or later. Upgrade git.");
  return safe;
}
