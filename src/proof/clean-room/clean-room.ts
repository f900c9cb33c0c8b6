import { readdir, realpath } from "node:fs/promises";
import { join, relative, resolve } from "node:path";
import { GateworkError } from "../../core/errors.js";
import { hashOf } from "../../core/hash.js";
import { inTurn } from "../../core/in-turn.js";
import { copyCarried } from "../../workspace/git/carry.js";
import { fromRaw, isWithin, type RawPath, toRaw } from "../../workspace/git/raw-path.js";
import type { GateDefinition } from "../evidence.js";
import { Contents, type Overlay } from "./contents.js";
import {
  ensureFolder,
  foldersAbove,
  isFolderStamp,
  nextTick,
  remove,
  type Stamps,
  stampOf,
  statAt,
  survey,
  sweep,
} from "./disk.js";
import { installInputs, isInstallOutput } from "./pure-install.js";
import { beginStay, type Place, type Site, type Stay } from "./stay.js";
import { UnfitTree } from "./unfit-tree.js";

export type { Place } from "./stay.js";
export { UnfitTree } from "./unfit-tree.js";

interface Request {
  readonly tree: string;
  readonly commit?: string;
  /** In place before set-up runs, so that a build sees it too. */
  readonly overlay?: Overlay;
  /** Nothing of this visit is kept, not even its set-up. */
  readonly isSecret?: boolean;
  /** Says whether the commands succeeded. Not called when there are none, or when their output can be reused. */
  runSetup(commands: readonly string[], place: Place): Promise<boolean>;
}

type Work<T> = (place: Place & { changedFiles(): Promise<string[]> }) => Promise<T>;

interface Keys {
  readonly whole: string;
  /** Only for a pure install. */
  readonly install: string | undefined;
}

/** Held in memory, where no command can reach it. */
interface SetUp {
  readonly key: string;
  /** What set-up made and what was carried, with the folders above. */
  readonly output: Stamps;
}

const CHECKOUT = "checkout";

/** A checkout that holds a tree and its set-up's output, and no trace of the agent or of earlier visits. */
export class CleanRoom {
  private readonly folder: string;
  private readonly carry: readonly string[];
  private setUp: SetUp | undefined;
  private isClosed = false;

  constructor(
    private readonly site: Site,
    private readonly definition: Pick<GateDefinition, "folder" | "setup" | "carry">,
  ) {
    const fromRoot = (path: string): string => relative(site.repository.root, resolve(site.repository.root, path));
    this.folder = fromRoot(definition.folder);
    this.carry = definition.carry.map(fromRoot);
  }

  /** Visits run one at a time, in the order called. `undefined` when set-up failed. May throw `UnfitTree`. */
  visit<T>(request: Request, work: Work<T>): Promise<T | undefined> {
    return inTurn(this.site.dir, async () => {
      if (this.isClosed) throw new GateworkError("PROCESS_ERROR", "The clean checkout is closed.");
      try {
        return await this.host(request, work);
      } finally {
        if (request.isSecret) await this.wipe();
      }
    });
  }

  /** Waits for the visits that were asked for, and removes everything. Never throws. */
  close(): Promise<void> {
    return inTurn(this.site.dir, async () => {
      this.isClosed = true;
      await this.wipe().catch(() => {});
    });
  }

  private async host<T>(request: Request, work: Work<T>): Promise<T | undefined> {
    const contents = await Contents.read(this.site.repository, request);
    const keys = await this.keysOf(request, contents);
    const isReused = await this.keepOnlySetUp(keys, contents);
    if (!isReused) await this.wipe();
    const root = await this.makeRoot();
    if (!isReused) await copyCarried(this.site.repository.root, root, this.carry);
    let stamps = await contents.write(root);
    const cwd = join(root, this.folder);
    if (!statAt(root, `${toRaw(this.folder)}/.`))
      throw new UnfitTree(`The checks run in the folder ${this.folder}, which is gone. Restore it.`);

    const stay = await beginStay(this.site, root, cwd, await contents.objectFolders());
    try {
      await this.letClockMove();
      if (!isReused && this.definition.setup.length > 0) {
        if (!(await request.runSetup(this.definition.setup, stay.place))) return undefined;
        stamps = await this.adoptSetUp(stay, contents, stamps, keys);
        await this.letClockMove();
      }
      const changedFiles = async (): Promise<string[]> => differing(stamps, contents.stamps(root)).map(fromRaw).sort();
      return await work({ ...stay.place, changedFiles });
    } finally {
      await stay.end();
    }
  }

  private async keysOf({ tree, commit }: Request, contents: Contents): Promise<Keys> {
    const carried: unknown[] = [];
    for (const path of this.carry) {
      const real = await realpath(join(this.site.repository.root, path));
      const stats = statAt("", toRaw(real));
      carried.push(stats?.isDirectory() ? [...(await survey(real))] : stampOf(stats));
    }
    const inputs = await installInputs(this.definition.setup, toRaw(this.folder), contents);
    const hash = (...parts: unknown[]): string => hashOf(JSON.stringify([carried, ...parts]));
    return { whole: hash(tree, commit, [...contents.files]), install: inputs && hash(inputs) };
  }

  /** Removes all else, and says whether the last set-up is untouched and serves these contents. */
  private async keepOnlySetUp(keys: Keys, contents: Contents): Promise<boolean> {
    if (!this.setUp || ![keys.whole, keys.install].includes(this.setUp.key)) return false;
    const { output } = this.setUp;
    const clashes = ([path, stamp]: [RawPath, string]): boolean =>
      contents.files.has(path) || (contents.folders.has(path) && !isFolderStamp(stamp));
    if ([...output].some(clashes)) return false;
    const kept = await sweep(await this.makeRoot(), (path, stamp) => output.get(path) === stamp);
    return kept.size === output.size;
  }

  /** Puts back the files that set-up changed, since it ran the code under judgement, and notes what it made. */
  private async adoptSetUp(stay: Stay, contents: Contents, before: Stamps, keys: Keys): Promise<Stamps> {
    const root = await this.makeRoot();
    const changed = new Set(differing(before, contents.stamps(root)));
    await sweep(root, (path, stamp) => !changed.has(path) && (isFolderStamp(stamp) || !contents.folders.has(path)));
    const stamps = await contents.write(root, new Set([...before.keys()].filter((path) => !changed.has(path))));
    if (stay.holdsOutput()) return stamps;

    const found = await survey(root);
    const made = [...found.keys()].filter(
      (path) => !contents.files.has(path) && !contents.folders.has(path) && !contents.isGits(path),
    );
    const carried = this.carry.map(toRaw);
    const isCarried = (path: RawPath): boolean =>
      isWithin(path, carried) || carried.some((each) => isWithin(each, [path]));
    const isPure = [...made, ...changed].every((path) => isInstallOutput(path) || isCarried(path));
    const kept = new Set(made.flatMap((path) => [...foldersAbove(path), path]));
    const output = new Map([...found].filter(([path]) => kept.has(path)));
    this.setUp = { key: (isPure && keys.install) || keys.whole, output };
    return stamps;
  }

  /** Always the same path, which virtual environments record. Nothing stays beside it, where Node would look. */
  private async makeRoot(): Promise<string> {
    ensureFolder(this.site.dir);
    const dir = await realpath(this.site.dir);
    for (const name of await readdir(dir)) if (name !== CHECKOUT) await remove(join(dir, name));
    ensureFolder(join(dir, CHECKOUT));
    return join(dir, CHECKOUT);
  }

  private letClockMove(): Promise<void> {
    return nextTick(join(this.site.dir, "clock"));
  }

  private wipe(): Promise<void> {
    this.setUp = undefined;
    return remove(this.site.dir);
  }
}

function differing(before: Stamps, after: Stamps): RawPath[] {
  return [...before].flatMap(([path, stamp]) => (after.get(path) === stamp ? [] : [path]));
}
