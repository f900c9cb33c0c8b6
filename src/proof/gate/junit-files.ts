import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import picomatch from "picomatch";
import { decodeText } from "../../core/text.js";
import { filesUnder } from "../../workspace/folder.js";

/** Of all the reports of one command. */
const MAX_REPORT_BYTES = 256 << 20;

/** Call before a command. The result reads the reports that the command wrote: one that was there already is no evidence. */
export function watchJunitFiles(cwd: string, patterns: readonly string[]): () => string[] {
  const before = stamps(cwd, patterns);
  return () => {
    const paths = [...stamps(cwd, patterns)].flatMap(([path, stamp]) => (before.get(path) === stamp ? [] : path));
    // To pass one over would hide its failures.
    if (paths.reduce((sum, path) => sum + lstatSync(path).size, 0) > MAX_REPORT_BYTES)
      throw new Error("its JUnit files come to over 256 MB. Have the runner leave the tests' output out of them.");
    return paths.map((path) => decodeText(readFileSync(path)));
  };
}

function stamps(cwd: string, patterns: readonly string[]): Map<string, string> {
  const found = new Map<string, string>();
  for (const pattern of patterns) {
    const { base, glob } = picomatch.scan(pattern);
    const folder = join(cwd, base);
    const names = glob
      ? filesUnder(folder, /^(\.git|node_modules)$/).filter((name) => picomatch.isMatch(name, glob, { dot: true }))
      : [""];
    for (const path of names.map((name) => join(folder, name))) {
      // Only a plain file: a check could leave a link to anything, or a pipe that never ends.
      const stat = lstatSync(path, { bigint: true, throwIfNoEntry: false });
      if (stat?.isFile()) found.set(path, `${stat.ino} ${stat.ctimeNs}`);
    }
  }
  return found;
}
