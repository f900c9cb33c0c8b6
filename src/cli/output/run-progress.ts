import type { WorkflowEvent } from "../../client/runs/events.js";
import { formatDuration } from "../../core/duration.js";
import { count, headline } from "../../core/text.js";
import { hasFailed, type StepStatus } from "../../workflow/step.js";
import { Progress } from "./progress.js";
import { statusMark } from "./run-summary.js";
import { paint, plain } from "./terminal.js";

const SETUP = "set-up";
const BASELINE = "baseline";
/** How many items of a `for_each` get lines of their own, and how many failures among the rest. */
const MAX_ITEMS_SHOWN = 10;
const TALLY_EVERY_MS = 10_000;

/** The items of one `for_each` that are counted instead of shown. */
interface Tally {
  readonly ended: Set<string>;
  failures: number;
  printedAt: number;
}

function labelOf(path: string): string {
  return path
    .replace(/@(\d+)/g, " (round $1)")
    .replace(/~(\d+)/g, " (attempt $1)")
    .replaceAll(")[", ") [")
    .replaceAll("/", " › ")
    .replace("+recheck", ", again on the final files");
}

/** The `for_each` and the item that a path lies in, if that item is past those that are shown. */
function lateItemOf(path: string): { list: string; item: string; isWhole: boolean } | undefined {
  const found = [...path.matchAll(/\[(\d+)\]/g)].find(([, index]) => Number(index) >= MAX_ITEMS_SHOWN);
  return found && { list: path.slice(0, found.index), item: found[0], isWhole: !path.includes("/", found.index) };
}

/** Tells one sitting of a run on stderr. */
export class RunProgress {
  private readonly progress = new Progress();
  private readonly colours = paint(process.stderr);
  private readonly tallies = new Map<string, Tally>();
  /** When the first part of each `for_each` and sub-workflow began. Their own events time only the gathering. */
  private readonly begunAt = new Map<string, number>();
  private readonly setupCommands = new Set<string>();
  private isResumed = false;

  show(event: WorkflowEvent): void {
    if (event.type === "step.started") this.noteStart(event.step);
    const late = "step" in event && event.step !== undefined ? lateItemOf(event.step) : undefined;
    if (late && event.type !== "approval.decided") this.tally(event, late);
    else this.tell(event);
  }

  note(line: string): void {
    this.progress.print(line);
  }

  stop(): void {
    this.progress.stop();
  }

  private tell(event: WorkflowEvent): void {
    const { progress } = this;
    const { bold, dim, yellow } = this.colours;
    switch (event.type) {
      case "run.started":
        progress.print(`${bold(plain(event.workflow))} ${dim(`(run ${event.run_id})`)}`);
        break;
      case "run.resumed":
        this.isResumed = true;
        progress.print(`${bold("resuming")} ${dim(`(run ${event.run_id})`)}`);
        break;
      case "run.warned":
        progress.print(`${yellow("!")} ${plain(event.message)}`);
        break;
      case "workspace.opened":
        if (event.branch) progress.print(dim(`on the ${this.isResumed ? "" : "new "}branch ${event.branch}`));
        break;
      case "setup.started":
        progress.begin(SETUP);
        break;
      case "setup.finished":
        this.end(SETUP, event.passed ? "passed" : "failed", event.duration_ms);
        break;
      case "baseline.started":
        progress.begin(BASELINE);
        break;
      case "baseline.finished":
        progress.end(
          BASELINE,
          dim(`  Noted how the checks stand before any change (${formatDuration(event.duration_ms)}).`),
        );
        break;
      case "step.started":
        progress.begin(labelOf(event.step));
        break;
      case "activity":
        this.showActivity(event);
        break;
      case "approval.requested":
        progress.print(`  ${labelOf(event.step)} asks: ${headline(plain(event.message), 200)}`);
        break;
      case "approval.decided": {
        const comment = event.comment ? `: ${headline(plain(event.comment), 200)}` : "";
        progress.print(`  ${labelOf(event.step)} ${event.decision} by ${plain(event.by)}${comment}`);
        break;
      }
      case "step.finished": {
        const begunAt = this.begunAt.get(event.step);
        const durationMs = begunAt === undefined ? event.duration_ms : Math.round(performance.now() - begunAt);
        this.end(event.step, event.status, durationMs, event.error);
        break;
      }
    }
  }

  /** Each clean checkout is set up too, and saying so again would bury the checks. */
  private showActivity(event: Extract<WorkflowEvent, { type: "activity" }>): void {
    const { progress, setupCommands } = this;
    const label = event.step ? labelOf(event.step) : progress.latest;
    if (event.kind === "command" && label === SETUP) setupCommands.add(event.text);
    const isRepeat = event.kind === "command" && label !== SETUP && setupCommands.has(event.text);
    if (isRepeat) progress.update(label, SETUP);
    else progress.show(label, event, event.total_cost_usd);
  }

  private end(path: string, status: StepStatus, durationMs: number, error?: string): void {
    const label = labelOf(path);
    const tally = this.tallies.get(path);
    if (tally) this.progress.print(this.colours.dim(`  ${label}: ${describe(tally)}`));
    const time = this.colours.dim(`(${formatDuration(durationMs)})`);
    const why = error ? `: ${plain(error)}` : "";
    this.progress.end(label, `${statusMark(status, this.colours)} ${label} ${status} ${time}${why}`);
  }

  private noteStart(path: string): void {
    for (const { index } of path.matchAll(/[[/]/g)) {
      const whole = path.slice(0, index);
      if (!this.begunAt.has(whole)) this.begunAt.set(whole, performance.now());
    }
  }

  private tally(event: WorkflowEvent, { list, item, isWhole }: NonNullable<ReturnType<typeof lateItemOf>>): void {
    const { progress, colours } = this;
    const label = labelOf(list);
    let tally = this.tallies.get(list);
    if (!tally) {
      tally = { ended: new Set(), failures: 0, printedAt: performance.now() };
      this.tallies.set(list, tally);
      progress.print(colours.dim(`  ${label}: further items are only counted; \`gatework logs\` has them`));
    }
    if (event.type === "activity") progress.costUsd = event.total_cost_usd;
    if (event.type === "step.finished" && isWhole) {
      tally.ended.add(item);
      if (hasFailed(event.status) && ++tally.failures <= MAX_ITEMS_SHOWN) this.tell(event);
    }
    progress.update(label, describe(tally));
    if (performance.now() - tally.printedAt < TALLY_EVERY_MS) return;
    tally.printedAt = performance.now();
    progress.print(colours.dim(`  ${label}: ${describe(tally)}`));
  }
}

function describe({ ended, failures }: Tally): string {
  return `${count(ended.size, "more item")} ended${failures > 0 ? `, with ${count(failures, "failure")}` : ""}`;
}
