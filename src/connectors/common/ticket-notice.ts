import { ConfigurationError } from "../../core/errors.js";
import type { Connector } from "../frame/connector.js";
import { noticeInput } from "./notice-input.js";

const FIELDS = ["ticket", "transition_to", "message", "subject"];

/** A tracker's `notify`: a comment on `ticket`, and then a move if `transition_to` is given. */
export function ticketNotice(title: string): NonNullable<Connector["notify"]> {
  return (given, notice) => {
    const own = noticeInput(title, given, FIELDS);
    const { ticket: ref, transition_to, subject = notice.subject, message = notice.message } = own;
    if (!ref) throw new ConfigurationError(`A ${title} notification needs "ticket", the key of the issue.`);
    const body = String(message).includes(String(subject)) ? String(message) : `${subject}\n\n${message}`;
    return [
      { action: "add_comment", input: { ref, body } },
      ...(transition_to ? [{ action: "transition", input: { ref, transition_to } }] : []),
    ];
  };
}
