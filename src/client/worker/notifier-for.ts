import type { Notifier } from "../runs/notifier.js";
import type { Sitting } from "../runs/sitting.js";

/** Its code is loaded only for a run that has notifications. */
export async function notifierFor(sitting: Sitting): Promise<Notifier | undefined> {
  const { notifies } = sitting.equipment;
  return notifies && new (await import("../runs/notifier.js")).Notifier(sitting, notifies);
}
