import { randomUUID } from "node:crypto";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { count } from "../../../core/text.js";
import { fenceHome } from "../../../workspace/above-home.js";
import { branchName, usableBranch } from "../../../workspace/git/branch.js";
import { gitPatiently } from "../../../workspace/git/contention.js";
import { makeWorktree, placeOf } from "../../../workspace/git/make-worktree.js";
import { findRepository, uncommittedPaths } from "../../../workspace/git/repository.js";
import { tryGit } from "../../../workspace/git/run-git.js";
import { removeWithRecord } from "../../../workspace/git/worktree-record.js";
import type { QueryContext } from "../../context.js";
import { loadTools } from "../../toolbox/toolbox.js";
import { WORKTREE } from "./state.js";

export async function enterWorktree(agent: QueryContext, name = "session"): Promise<string> {
  const entered = WORKTREE.read(agent);
  if (entered) throw new Error(`You are in the worktree ${entered.folder} already. Leave it with ExitWorktree first.`);
  if ((await agent.crew()).team.isWorking)
    throw new Error("Your team works in this folder, and cannot move with you. Wait for it, or use TeamDelete, first.");
  const { storeDir, commandEnv } = agent.setup;
  const repository = await findRepository(agent.cwd(), commandEnv());
  if (!repository?.head) throw new Error(`A worktree starts from a git commit, and ${agent.cwd()} has none.`);
  const { head: start, root: source } = repository;
  const id = randomUUID();
  const branch = await usableBranch(repository, branchName(name, id.slice(0, 6)));
  const behind = await uncommittedPaths(repository);

  await mkdir(storeDir, { recursive: true, mode: 0o700 });
  await fenceHome(storeDir);
  // Made on no branch, which runs no content filter: the agent may have written one, and this is outside its sandbox.
  const { root, gitDir } = await makeWorktree(repository, {
    dir: join(storeDir, "worktrees", id),
    base: start,
    carry: [],
  });
  const folder = join(root, repository.prefix);
  try {
    await gitPatiently(repository, ["update-ref", `refs/heads/${branch}`, start, ""]);
    await gitPatiently(placeOf(repository, root, gitDir), ["symbolic-ref", "HEAD", `refs/heads/${branch}`]);
    // The agent may be in a folder that has nothing committed in it.
    await mkdir(folder, { recursive: true });
    await WORKTREE.write(agent, { owner: agent.id, source, root, folder, branch, start });
    await agent.moveTo(folder);
  } catch (error) {
    await removeWithRecord(repository, root, gitDir);
    await tryGit(repository, ["update-ref", "-d", `refs/heads/${branch}`, start]);
    await WORKTREE.write(agent, undefined);
    throw error;
  }
  await loadTools(agent, "ExitWorktree");
  const missing =
    behind.length > 0 ? `, nor the changes to ${count(behind.length, "file")} that were not committed` : "";
  return (
    `You now work in ${folder}, on the new branch ${branch}. Use no path in ${source} until ExitWorktree. ` +
    `Ignored files, such as installed packages, were not copied${missing}.`
  );
}
