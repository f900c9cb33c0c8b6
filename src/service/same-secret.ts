import { hash, timingSafeEqual } from "node:crypto";

/** How long it takes says nothing of either, their lengths included. */
export const isSameSecret = (one: string, other: string): boolean =>
  timingSafeEqual(hash("sha256", one, "buffer"), hash("sha256", other, "buffer"));
