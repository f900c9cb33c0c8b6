import { execFileSync } from "node:child_process";
import { closeSync, openSync, rmSync, statfsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { TestContext } from "vitest";
import { tempDir } from "./files.js";
import { needProgram } from "./needs.js";
import { startProcess } from "./store-process.js";

/**
 * A real file system of 24 MB that goes when the test ends. It is mounted at `dir` in a mount namespace of its own, so it
 * needs no privileges, and only programs that are started through `enter` see it there.
 */
export async function ownDisk(context: TestContext) {
  const dir = tempDir();
  const mountIt = 'mount -t tmpfs -o size=24m disk "$1" && echo $$ && exec cat';
  const holder = startProcess(needProgram(context, "unshare"), ["-rm", "sh", "-c", mountIt, "sh", dir]);
  const pid = await holder.hear();
  if (!pid) throw new Error("The disk could not be mounted");
  const nsenter = needProgram(context, "nsenter");
  const enter = (cwd: string) => [nsenter, "-t", pid, "--user", "--mount", "--preserve-credentials", "env", "-C", cwd];
  const inside = (...command: string[]) =>
    execFileSync(nsenter, [...enter(dir).slice(1), ...command], { encoding: "utf8" }).trimEnd();
  /** The path by which this process reaches a file there. */
  const reach = (path: string) => join(`/proc/${pid}/root`, path);
  const ballast = reach(join(dir, "ballast"));
  return {
    dir,
    enter,
    inside,
    reach,
    fill(leftBytes = 0) {
      const { bavail, bsize } = statfsSync(reach(dir));
      const file = openSync(ballast, "a");
      writeFileSync(file, Buffer.alloc(Math.max(0, bavail * bsize - leftBytes)));
      closeSync(file);
    },
    free: () => rmSync(ballast, { force: true }),
    makeReadOnly: () => inside("mount", "-o", "remount,bind,ro", dir),
  };
}
