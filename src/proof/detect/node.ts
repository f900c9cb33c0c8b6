import { posix } from "node:path";
import { isRecord } from "../../core/values.js";
import { packageManager } from "./node-manager.js";
import { type Detected, type Project, quotePath } from "./project.js";

type Manifest = Record<string, unknown>;

const DEPENDENCY_FIELDS = ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"];

/** What `npm init` writes, and its kin: a script that only prints or exits. */
export function isPlaceholder(script: string): boolean {
  return script.split(/&&|[;\n]/).every((command) => /^(?:echo\b[^&|]*|exit \d+|true|:|)$/.test(command.trim()));
}

export async function detectNode(project: Project): Promise<Detected | undefined> {
  if (!project.has("package.json")) return undefined;
  const manifest = await project.parse("package.json", parseManifest);
  const manager = await packageManager(project, manifest.packageManager);
  const members = await workspaceMembers(project, manifest);
  const hasDependencies = DEPENDENCY_FIELDS.some((field) => Object.keys(manifest[field] ?? {}).length > 0);
  const setup =
    hasDependencies || members.length > 0 || manager.alwaysInstalls
      ? [manager.install]
      : [ifDependencies(manager.install)];

  if (hasTests(manifest)) {
    const before = scriptsBeforeTests(project, manifest, members.length > 0);
    const tests = await testCommand(project, ".", manifest, manager.name);
    return { setup, checks: [...before.map((name) => `${manager.name} run ${name}`), tests] };
  }
  const checks: string[] = [];
  for (const folder of members) {
    const member = await project.parse(`${folder}/package.json`, parseManifest);
    if (!hasTests(member)) continue;
    checks.push(`cd ${quotePath(folder)} && ${await testCommand(project, folder, member, manager.name)}`);
  }
  return { setup, checks };
}

/** The command for each script of the project's package.json. */
export async function packageScripts(project: Project): Promise<Map<string, string>> {
  if (!project.has("package.json")) return new Map();
  const manifest = await project.parse("package.json", parseManifest);
  const manager = await packageManager(project, manifest.packageManager);
  const names = Object.keys(manifest.scripts ?? {}).filter((name) => /^\w[\w:.-]*$/.test(name));
  return new Map(
    names.filter((name) => script(manifest, name).trim()).map((name) => [name, `${manager.name} run ${name}`]),
  );
}

/** Jest and Vitest name their tests only when asked, and an added flag is safe only after a plain call of one. */
async function testCommand(project: Project, folder: string, manifest: Manifest, manager: string): Promise<string> {
  const tests = script(manifest, "test");
  const runner = /(?:^|&& )(?:\w+=\S* )*(jest|vitest)(?: [\w ./=:-]*)?$/.exec(tests)?.[1];
  if (!runner || /--(?:verbose|reporter|config)| -c | --(?: |$)/.test(tests)) return `${manager} test`;
  const command = `${manager} test${manager === "npm" ? " --" : ""}`;
  if (runner === "jest") return `${command} --verbose`;
  // The flag would replace the project's own reporters.
  const configs = project.paths.filter((path) => posix.dirname(path) === folder && /\bvite(st)?\.config\./.test(path));
  const texts = await Promise.all(configs.map((path) => project.text(path)));
  return texts.some((text) => text.includes("reporters")) ? `${manager} test` : `${command} --reporter=verbose`;
}

/** The work may add the project's first dependency, and a gate's checkout must then install it. */
function ifDependencies(install: string): string {
  return `if grep -qi 'dependencies" *:' package.json; then ${install}; fi`;
}

export function parseManifest(text: string): Manifest {
  const manifest: unknown = JSON.parse(text);
  if (!isRecord(manifest)) throw new Error("it is not a JSON object");
  return manifest;
}

function script(manifest: Manifest, name: string): string {
  const command = isRecord(manifest.scripts) ? manifest.scripts[name] : undefined;
  return typeof command === "string" ? command : "";
}

function hasTests(manifest: Manifest): boolean {
  return !isPlaceholder(script(manifest, "test"));
}

/**
 * A check that is red for an unrelated reason blocks every fix, so the list is short: a build whose output the tests
 * run, and the type check that test runners skip. Lint is left to those who ask for it.
 */
function scriptsBeforeTests(project: Project, manifest: Manifest, isWorkspace: boolean): string[] {
  const tests = `${script(manifest, "pretest")} ${script(manifest, "test")}`;
  const output = /(?:^|[\s"'=])(?:\.\/)?(dist|build|lib|out)\//.exec(tests)?.[1];
  const runsOutput = output !== undefined && !project.hasFolder(output);
  const wanted = [
    ...(runsOutput && !/\b(build(?!\/)|tsc)\b/.test(tests) ? ["build"] : []),
    // In a workspace, types often resolve only after the members have been built.
    ...(isWorkspace || /\b(type-?check|tsc)\b/.test(tests) ? [] : ["typecheck", "type-check"]),
  ];
  return wanted.filter((name) => script(manifest, name) !== "");
}

async function workspaceMembers(project: Project, manifest: Manifest): Promise<string[]> {
  const declared: unknown = project.has("pnpm-workspace.yaml")
    ? await project.parse("pnpm-workspace.yaml", (await import("yaml")).parse)
    : manifest.workspaces;
  const listed = isRecord(declared) ? declared.packages : declared;
  if (!Array.isArray(listed)) return [];
  const { default: picomatch } = await import("picomatch");
  const patterns = listed
    .map((pattern) => (typeof pattern === "string" ? pattern.replace(/\/$/, "") : ""))
    .filter((pattern) => !/^!?$/.test(pattern));
  const isMember = picomatch(
    patterns.filter((pattern) => !pattern.startsWith("!")),
    { ignore: patterns.filter((pattern) => pattern.startsWith("!")).map((pattern) => pattern.slice(1)) },
  );
  return project.paths
    .filter((path) => path.endsWith("/package.json") && !path.includes("node_modules/"))
    .map((path) => posix.dirname(path))
    .filter((folder) => isMember(folder));
}
