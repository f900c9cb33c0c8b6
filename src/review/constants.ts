import { builtinPath } from "../core/package.js";

export const DEFAULT_PASS_THRESHOLD = 75;
export const DEFAULT_WARN_THRESHOLD = 50;
/** For a phase's or a stage's gate. */
export const DEFAULT_GATE_THRESHOLD = 70;
/** Model calls of one reviewer. */
export const DEFAULT_MAX_STEPS = 50;
/** Output in one model call. */
export const DEFAULT_MAX_TOKENS = 16_384;
/** The lowest confidence in an extraction at which a reply counts as read in full. */
export const MIN_CONFIDENCE = 0.7;
export const STARTER_DEFINITIONS_DIR: string = builtinPath("reviews");
