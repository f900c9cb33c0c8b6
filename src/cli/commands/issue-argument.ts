import { join, resolve } from "node:path";
import { type Issue, normalizeIssueInput } from "../../client/issues/normalize-issue.js";
import { ConfigurationError } from "../../core/errors.js";
import { readTextFile } from "../../definitions/read-text-file.js";
import { findFile } from "../find-file.js";
import { printWarnings } from "../output/terminal.js";

const ISSUES = ".gatework/issues";

/** The issue that an argument gives: a file, the name of one among the project's issues, or else the text itself. */
export function readIssue(argument: string, cwd = "."): Issue {
  const inProject = resolve(cwd, join(ISSUES, argument));
  const file = [argument, inProject, `${inProject}.md`].map((name) => fileAt(name, cwd)).find(Boolean);
  if (file) {
    const { text, warnings } = readTextFile(file, resolve(cwd));
    printWarnings(warnings);
    return normalizeIssueInput(text, file);
  }
  // One word is a file's name with a slip in it far more often than an issue, and a run costs money.
  if (/^[\w./~-]+$/.test(argument) || /^\S+\.(md|markdown|txt)$/i.test(argument)) {
    throw new ConfigurationError(
      `There is no file ${argument}, here or in ${ISSUES}. Check the name, or describe the issue in words.`,
    );
  }
  return normalizeIssueInput(argument);
}

function fileAt(name: string, cwd: string): string | undefined {
  try {
    return findFile(name, cwd);
  } catch {
    // An issue's text can be too long to be a path.
    return undefined;
  }
}
