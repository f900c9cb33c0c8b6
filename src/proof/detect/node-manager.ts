import type { Project } from "./project.js";

export interface PackageManager {
  readonly name: "npm" | "pnpm" | "yarn";
  /** Neither changes a lockfile nor creates one. */
  readonly install: string;
  /** Runs no script before an install, even in a project without dependencies. */
  readonly alwaysInstalls?: boolean;
}

const LOCKFILES = [
  ["pnpm", "pnpm-lock.yaml"],
  ["yarn", "yarn.lock"],
  ["npm", "package-lock.json"],
  ["npm", "npm-shrinkwrap.json"],
] as const;

/** `declared` is the manifest's `packageManager`, which outranks a stray lockfile of another manager. */
export async function packageManager(project: Project, declared: unknown): Promise<PackageManager> {
  const [, named, major] = /^\^?(npm|pnpm|yarn)(?:@(\d+))?/.exec(typeof declared === "string" ? declared : "") ?? [];
  const locks = LOCKFILES.filter(([, file]) => project.has(file)).map(([name]): string => name);
  const name = named ?? locks[0] ?? (project.has("pnpm-workspace.yaml") ? "pnpm" : "npm");
  const isLocked = locks.includes(name);
  if (name === "pnpm") return { name, install: `pnpm install ${isLocked ? "--frozen-lockfile" : "--no-lockfile"}` };
  if (name !== "yarn") return npm(isLocked);

  const isBerry = major
    ? major !== "1"
    : project.has(".yarnrc.yml") || /^__metadata:/m.test(await project.text("yarn.lock"));
  if (!isBerry) return { name, install: `yarn install ${isLocked ? "--frozen-lockfile" : "--no-lockfile"}` };
  // Yarn 2 and later cannot work without writing a lockfile.
  return isLocked ? { name, install: "yarn install --immutable", alwaysInstalls: true } : npm(false);
}

function npm(isLocked: boolean): PackageManager {
  // NODE_ENV=production would otherwise leave out the test runner.
  const command = isLocked ? "ci" : "install --no-package-lock";
  return { name: "npm", install: `npm ${command} --include=dev --no-audit --no-fund` };
}
