import { hasImages } from "../models/images.js";
import { ModelError } from "../models/model.js";
import { compact } from "./compaction.js";
import type { QueryContext } from "./context.js";

/** The second compaction keeps none of the recent turns. */
const MAX_COMPACTIONS = 2;

/** Mends a history that the provider refused, so that it can be sent again. Throws the error if that cannot help. */
export async function repairHistory(error: unknown, context: QueryContext): Promise<undefined> {
  if (!(error instanceof ModelError)) throw error;
  const { session } = context;
  const { query, messages } = session.state;

  if (error.kind === "context_overflow") {
    const compactions = query.repairs.filter((repair) => repair === "compaction").length;
    const outcome = compactions < MAX_COMPACTIONS && (await compact(context, { keepsRecent: compactions === 0 }));
    if (!outcome) throw error;
    return undefined;
  }

  const isImage = error.kind === "image_rejected" && messages.some(hasImages);
  const dropped = isImage ? "images" : error.kind === "thinking_rejected" ? "thinking" : undefined;
  if (!dropped || query.repairs.includes(dropped)) throw error;
  await session.record({ type: "history.repaired", dropped });
  await context.warn(
    `The provider refused the ${dropped} in the history, so the run goes on without. ${error.message}`,
  );
  return undefined;
}
