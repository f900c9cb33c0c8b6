import * as z from "zod";
import { readSpend, type SpendReport } from "../../../client/spend/read-spend.js";
import { type Route, route } from "../route.js";
import { usageSchema } from "../schemas.js";

function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat("en-US", { timeZone }));
  } catch {
    return false;
  }
}

const total = z.object({
  cost_usd: z.number().nullable().describe("Null if any of the calls has no known price."),
  known_cost_usd: z.number().describe("What the calls with a known price cost."),
  calls: z.number(),
  unpriced_calls: z.number(),
  tokens: z.number(),
  usage: usageSchema,
});
const byModel = total.extend({ models: z.array(total.extend({ model: z.string() })) });

export const spendRoutes: readonly Route[] = [
  route({
    method: "GET",
    path: "/api/spend",
    operationId: "getSpend",
    summary: "Read the cost and tokens of all runs and sessions, by day and model",
    query: z.strictObject({
      days: z.coerce.number().int().min(1).max(366).default(30).describe("How many days, ending today."),
      timezone: z.string().refine(isTimeZone, "must be a time zone, such as Europe/Paris").default("UTC"),
    }),
    answers: byModel.extend({
      timezone: z.string(),
      days: z.array(byModel.extend({ date: z.iso.date() })),
    }) satisfies z.ZodType<SpendReport>,
    handle: ({ query }, { runs }) => readSpend(runs, query.days, query.timezone),
  }),
];
