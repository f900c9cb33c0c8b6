import { withinTime } from "../../core/within-time.js";

const TIMEOUT_MS = 10_000;

/** For patterns that read what the agent wrote, which may make one run away. Throws `RangeError`. */
export function inTime<T>(read: () => T, name = "it"): T {
  return withinTime(`reading ${name}`, TIMEOUT_MS, read);
}
