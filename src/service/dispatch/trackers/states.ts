import { foldName } from "../../../definitions/contract/policy.js";
import type { Tracker } from "./tracker.js";

export const USUAL_STATES: Tracker["defaults"] = {
  activeStates: ["Todo", "In Progress"],
  terminalStates: ["Closed", "Cancelled", "Canceled", "Duplicate", "Done"],
};

export const foldedSet = (names: readonly string[]): string[] => [...new Set(names.map(foldName))].filter(Boolean);
