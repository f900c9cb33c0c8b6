import { type IssueChange, labelsOf, type RawIssue } from "../../../connectors/git/github.js";
import { foldName, isAmong } from "../../../definitions/contract/policy.js";
import type { Tracker } from "./tracker.js";

type Labelled = Pick<RawIssue, "state" | "labels">;

const PREFIX = /^(?:status|state)\s*[:/]\s*(?=\S)/i;
const BUILT_IN = ["open", "closed"];
const GIVEN_UP = ["cancelled", "canceled", "duplicate", "wontfix", "not planned"];

/** A GitHub issue is only open or closed. Its other states are labels: one that names a state, or `status: <any>`. */
export class LabelStates {
  private readonly active: readonly string[];
  private readonly terminal: readonly string[];

  constructor({ activeStates, terminalStates }: Tracker["defaults"]) {
    this.active = activeStates;
    this.terminal = terminalStates;
  }

  /** Of several labels, one that keeps an agent away counts first, and then the latest of the active states. */
  of(issue: Labelled): string {
    const held = labelsOf(issue).flatMap((label) => this.named(label) ?? []);
    const ended = this.terminal.find((state) => isAmong(state, held));
    if (issue.state === "closed") return ended ?? this.ofClosed();
    const parked = held.find((state) => !isAmong(state, this.active));
    return ended ?? parked ?? this.active.findLast((state) => isAmong(state, held)) ?? "open";
  }

  /** The issues that may be in these states. */
  toList(states: readonly string[]): "open" | "all" {
    return states.some((state) => this.closes(state)) ? "all" : "open";
  }

  /** A terminal state closes the issue, and any other opens it. */
  change(issue: Labelled, state: string): IssueChange {
    const labels = labelsOf(issue);
    const isNamed = isAmong(state, [...this.active, ...this.terminal]);
    const prefix = labels.map((label) => PREFIX.exec(label)?.[0]).find(Boolean) ?? (isNamed ? "" : "status: ");
    const kept = labels.filter((label) => this.named(label) === undefined);
    const next = isAmong(state, BUILT_IN) ? kept : [...kept, prefix + state.trim()];
    if (!this.closes(state)) return { state: "open", labels: next };
    return { state: "closed", state_reason: isAmong(state, GIVEN_UP) ? "not_planned" : "completed", labels: next };
  }

  private closes(state: string): boolean {
    return isAmong(state, ["closed", ...this.terminal]);
  }

  /** A closed issue is over, even for a file that does not list `closed`. */
  private ofClosed(): string {
    return this.terminal.find((state) => foldName(state) === "closed") ?? this.terminal[0] ?? "closed";
  }

  private named(label: string): string | undefined {
    if (isAmong(label.replace(PREFIX, ""), BUILT_IN)) return undefined;
    if (isAmong(label, [...this.active, ...this.terminal])) return label;
    return PREFIX.test(label) ? label.replace(PREFIX, "") : undefined;
  }
}
