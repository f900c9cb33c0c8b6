import * as z from "zod";
import { chat, historyOf } from "../../chat/chat.js";
import { type Route, route } from "../route.js";
import { text } from "../schemas.js";

export const chatRoutes: readonly Route[] = [
  route({
    method: "POST",
    path: "/api/chat",
    operationId: "sendChatMessage",
    summary: "Send a message to an agent in the server's project, and stream what it does",
    body: z.strictObject({
      message: text,
      session_id: z.string().optional().describe("The chat to continue."),
    }),
    answers: "text/event-stream",
    handle: ({ body, request }, service) => chat(service, body.message, body.session_id, request.signal),
  }),
  route({
    method: "GET",
    path: "/api/chat/:id",
    operationId: "getChat",
    summary: "Read a chat's history",
    answers: z.looseObject({
      session_id: z.string(),
      is_running: z.boolean(),
      events: z.array(z.looseObject({ type: z.string() })),
    }),
    handle: ({ params }, service) => historyOf(service, params.id ?? ""),
  }),
];
