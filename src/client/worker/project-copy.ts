import { existsSync } from "node:fs";
import { mkdir, realpath, rename, rm } from "node:fs/promises";
import { isAbsolute, join, relative } from "node:path";
import type { Environment } from "../../core/environment.js";
import { ConfigurationError } from "../../core/errors.js";
import { hashOf } from "../../core/hash.js";
import { inTurn } from "../../core/in-turn.js";
import type { Plan } from "../../workflow/plan.js";
import type { Charter, Travel } from "../../workflow/run-events.js";
import type { Remote } from "../../workspace/git/remote.js";
import { findRepository, initRepository, type Repository } from "../../workspace/git/repository.js";
import { git } from "../../workspace/git/run-git.js";
import { Worktree } from "../../workspace/git/worktree.js";
import { remoteOf } from "../cluster/remote-of.js";

/** Stands in for the user's checkout: settings, agents and carried files are read from it, and no step works in it. */
export interface ProjectCopy {
  readonly repository: Repository;
  readonly remote: Remote;
  /** With its paths leading here. */
  readonly charter: Charter;
  remove(): Promise<void>;
}

interface Whereabouts {
  readonly repositories: string;
  readonly dir: string;
  /** Where this worker keeps the files that workflows carry. */
  readonly carryFrom: string;
  readonly env: Environment;
}

export async function copyProject(
  runId: string,
  charter: Charter,
  travel: Travel,
  branch: string | undefined,
  where: Whereabouts,
): Promise<ProjectCopy> {
  const store = await repositoryFor(travel, where);
  const remote = await remoteOf(runId, travel, store, where.env);
  await remote.receive(travel.base, branch);
  // With this ref left, the next run's fetch brings only what is new.
  await inTurn(store.root, () => git(store, ["update-ref", "refs/gatework-known", travel.base]));
  const carry = charter.plan.workflow.workspace.carry ?? [];
  const copy = await Worktree.open(store, { dir: where.dir, base: travel.base, carry, source: where.carryFrom });

  const move = (path: string): string => {
    const within = relative(travel.root, path);
    return within.startsWith("..") || isAbsolute(within) ? path : join(copy.root, within);
  };
  const movePlan = (plan: Plan): Plan => ({
    ...plan,
    dir: move(plan.dir),
    subplans: Object.fromEntries(Object.entries(plan.subplans).map(([id, subplan]) => [id, movePlan(subplan)])),
  });
  const prefix = charter.git?.prefix ?? "";
  const cwd = move(charter.cwd) === charter.cwd ? join(copy.root, prefix) : move(charter.cwd);
  await mkdir(cwd, { recursive: true });
  const { source } = charter.definition;
  return {
    repository: { ...store, root: copy.root, prefix, head: travel.base },
    remote,
    charter: {
      ...charter,
      cwd,
      plan: movePlan(charter.plan),
      definition: { ...charter.definition, source: source && move(source) },
    },
    remove: () => copy.remove(),
  };
}

function repositoryFor({ remote, remotes, base }: Travel, { repositories, env }: Whereabouts): Promise<Repository> {
  const root = join(repositories, hashOf(JSON.stringify([remote, remotes])).slice(0, 16));
  return inTurn(root, async () => {
    if (!existsSync(root)) {
      // It gets its name once it is whole.
      const draft = { root: `${root}.draft`, env };
      await rm(draft.root, { recursive: true, force: true });
      await mkdir(draft.root, { recursive: true });
      await initRepository(draft, base);
      for (const [name, address] of Object.entries(remotes))
        await git(draft, ["config", "--", `remote.${name}.url`, address]);
      await rename(draft.root, root);
    }
    const repository = await findRepository(root, env);
    if (repository?.root !== (await realpath(root)))
      throw new ConfigurationError(`This worker's repository is damaged. Delete ${root}.`);
    return repository;
  });
}
