import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Environment } from "../../../core/environment.js";
import type { RetroFindingInput, RetroSeverity } from "../../../core/retro.js";
import { isRecord } from "../../../core/values.js";
import { isPlaceholder, parseManifest } from "../../../proof/detect/node.js";
import { Project } from "../../../proof/detect/project.js";
import { filesUnder } from "../../../workspace/folder.js";

export type Manifest = Readonly<Record<string, unknown>>;
export type Fault = Omit<RetroFindingInput, "dimension">;

/** The project under inspection. */
export interface Subject {
  readonly cwd: string;
  readonly env: Environment;
  readonly project: Project;
  /** Its package.json, or nothing in it if there is none. */
  readonly manifest: Manifest;
  /** Whether it is meant for npm, and so is held to what a published package needs. */
  readonly isPublished: boolean;
}

const SKIPPED_FOLDERS = /^(\.(?!github$)|node_modules$|venv$|target$|__pycache__$)/;
const OTHER_MANIFESTS = [
  "pyproject.toml",
  "setup.py",
  "setup.cfg",
  "requirements.txt",
  "go.mod",
  "Cargo.toml",
  "pom.xml",
];

export async function readSubject(cwd: string, env: Environment): Promise<Subject> {
  const project = new Project({ paths: filesUnder(cwd, SKIPPED_FOLDERS), read: (path) => readFile(join(cwd, path)) });
  const hasManifest = project.has("package.json");
  const manifest = hasManifest ? await project.parse("package.json", parseManifest) : {};
  // Beside another language's manifest, or with no name, a package.json that offers nothing only holds tools.
  const offersSomething = ["exports", "bin", "files", "types"].some((field) => field in manifest);
  const isOwnProject = "name" in manifest && !OTHER_MANIFESTS.some((path) => project.has(path));
  return { cwd, env, project, manifest, isPublished: !manifest.private && (offersSomething || isOwnProject) };
}

export function scriptsOf({ scripts }: Manifest): Map<string, string> {
  const entries = Object.entries(isRecord(scripts) ? scripts : {});
  return new Map(entries.filter((entry): entry is [string, string] => typeof entry[1] === "string"));
}

/** `undefined` if it is missing, or only prints or exits. */
export function realScript(manifest: Manifest, name: string): string | undefined {
  const script = scriptsOf(manifest).get(name) ?? "";
  return isPlaceholder(script) ? undefined : script;
}

export function fault(severity: RetroSeverity, title: string, rationale: string, file: string, detail: string): Fault {
  const kind = /readme/i.test(file) ? "doc" : "file";
  return { severity, title, rationale, confidence: "high", evidence: [{ kind, location: file, detail }] };
}
