import type { Environment } from "../../core/environment.js";
import { ConfigurationError, messageOf } from "../../core/errors.js";
import { decodeText } from "../../core/text.js";
import { shellQuote } from "../../workspace/command.js";

export interface ProjectFiles {
  /** Every file, relative to the project folder, with `/` between the parts. */
  readonly paths: readonly string[];
  read(path: string): Promise<Uint8Array | undefined>;
}

/** Shell commands, to be run with bash in the project folder, with `CI=true` and no terminal. */
export interface Detected {
  setup: string[];
  checks: string[];
}

/** Gives `undefined` when the project is not of its ecosystem. */
export type Detector = (project: Project, env: Environment) => Promise<Detected | undefined>;

/** A project's files, as clean text. */
export class Project {
  readonly paths: readonly string[];
  private readonly files: ProjectFiles;
  private readonly known: ReadonlySet<string>;

  constructor(files: ProjectFiles) {
    this.files = files;
    this.paths = files.paths;
    this.known = new Set(files.paths);
  }

  has(path: string): boolean {
    return this.known.has(path);
  }

  hasFolder(path: string): boolean {
    return this.paths.some((file) => file.startsWith(`${path}/`));
  }

  /** Empty when the project has no such file. */
  async text(path: string): Promise<string> {
    if (!this.has(path)) return "";
    const bytes = await this.files.read(path).catch((cause: unknown) => {
      throw unreadable(path, cause);
    });
    if (!bytes) throw unreadable(path, "it is missing or is not a regular file");
    return decodeText(bytes);
  }

  async parse<T>(path: string, parser: (text: string) => T): Promise<T> {
    const text = await this.text(path);
    try {
      return parser(text);
    } catch (cause) {
      throw unreadable(path, cause);
    }
  }
}

function unreadable(path: string, cause: unknown): ConfigurationError {
  return new ConfigurationError(
    `Cannot read ${path} to find the project's checks: ${messageOf(cause)}. Repair the file, or name a check with --check.`,
    { cause },
  );
}

/** A relative path as one word of a shell command that no program takes for an option. */
export function quotePath(path: string): string {
  return shellQuote(path.startsWith("-") ? `./${path}` : path);
}
