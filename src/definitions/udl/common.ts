import * as z from "zod";

const NUMBER = "(0|[1-9]\\d{0,14})";
const LABELS = "[0-9A-Za-z-]+(\\.[0-9A-Za-z-]+)*";
const VERSION = new RegExp(`^${NUMBER}\\.${NUMBER}\\.${NUMBER}(-${LABELS})?(\\+${LABELS})?$`);
const NOT_A_VERSION = "must be a version of three numbers, such as 1.0.0";

export const textSchema = z.string().trim().min(1, "cannot be empty");

export const score = z.number().min(0, "must be from 0 to 100").max(100, "must be from 0 to 100");

/** What every kind of definition has. It drops other keys, such as `author`, which only describe the file. */
export const interfaceSchema = z.object({
  name: z.string().regex(/^[a-z0-9]+(-[a-z0-9]+)*$/, "must be lower-case words joined by hyphens, such as style-check"),
  version: z
    .string({ error: ({ input }) => (typeof input === "number" ? NOT_A_VERSION : undefined) })
    .regex(VERSION, NOT_A_VERSION),
  displayName: textSchema,
  description: textSchema,
  domain: textSchema,
  tags: z.array(textSchema).optional(),
});
