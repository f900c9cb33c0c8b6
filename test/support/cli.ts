import { spawn } from "node:child_process";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { projectRoot } from "./needs.js";

export const cliPath = join(projectRoot, "dist/cli.js");

export interface CliOptions {
  cwd: string;
  /** Laid over the tests' clean environment. */
  env?: Record<string, string | undefined>;
  /** The command that runs a script. Default: this Node. */
  node?: readonly string[];
}

/** Starts the built CLI. It never blocks, so a scripted model in this process can answer it. */
export function startCli(args: string[], { cwd, env, node = [process.execPath] }: CliOptions) {
  const child = spawn(node[0] as string, [...node.slice(1), cliPath, ...args], {
    cwd,
    env: { ...process.env, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const)
    child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
  const done = new Promise<number | null>((resolve) => child.on("close", resolve)).then((code) => ({
    code,
    ...output,
    json: () => JSON.parse(output.stdout),
  }));
  return { child, output, done };
}

export function runCli(args: string[], options: CliOptions) {
  return startCli(args, options).done;
}
