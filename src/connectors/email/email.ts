import { suggest } from "../../core/suggest.js";
import { count, headline } from "../../core/text.js";
import { noticeInput } from "../common/notice-input.js";
import type { Connector, Delivered, WriteContext } from "../frame/connector.js";
import { ConnectorError } from "../frame/fault.js";
import { type Mailbox, mailboxOf } from "./addresses.js";
import { channelsOf, check, type Settings, settings } from "./settings.js";
import { deliver } from "./smtp.js";

interface Mail {
  readonly channel?: string;
  readonly to?: string | readonly string[];
  readonly subject?: string;
  readonly message: string;
}

function mailbox(given: unknown): Mailbox {
  const found = mailboxOf(given);
  if (found) return found;
  throw new ConnectorError(
    `Email cannot use ${headline(JSON.stringify(given), 100)}, which is not one address. Give several as a list.`,
  );
}

function recipientsOf({ channel, to }: Pick<Mail, "channel" | "to">, given: Settings): Mailbox[] {
  if (to !== undefined && channel !== undefined) throw new ConnectorError('Email takes "to" or "channel", not both.');
  const channels = channelsOf(given);
  const name = channel ?? "default";
  const entries = to === undefined ? channels.get(name) : [to].flat();
  if (!entries) throw new ConnectorError(`Email has no channel "${name}". ${suggest(name, [...channels.keys()])}`);
  return entries.map(mailbox);
}

async function send(mail: Mail, context: WriteContext<Settings>): Promise<Delivered> {
  const from = mailbox(context.settings.from_address);
  const to = recipientsOf(mail, context.settings);
  const subject = (mail.subject || headline(mail.message, 78)).replace(/[\s\p{Cc}]+/gu, " ").trim();
  if (!subject) throw new ConnectorError("The email is empty. Give it a subject, a message or a file with text.");

  const { default: MailComposer } = await import("nodemailer/lib/mail-composer");
  const { encodeWord } = await import("nodemailer/lib/mime-funcs");
  const composed = new MailComposer({
    from,
    to,
    // Text that looks like an encoded word would be decoded by the reader.
    subject: subject.includes("=?") ? encodeWord(subject, "B", 52) : subject,
    text: mail.message.replace(/\r\n?/g, "\n"),
    // The same for each try, so that a receiver can drop a copy that "resend" made.
    messageId: `<${context.key}@gatework.invalid>`,
    // Keeps out-of-office replies away.
    headers: { "Auto-Submitted": "auto-generated" },
  }).compile();
  const envelope = composed.getEnvelope();
  const letter = { from: envelope.from || from.address, to: envelope.to, bytes: await composed.build() };
  const { accepted, rejected, rejectedErrors = [] } = await deliver(letter, context);

  // Failing here would invite a retry, and the others would get it twice.
  const reasons = rejected.map((address, at) => `${address} (${headline(rejectedErrors[at]?.response ?? "", 200)})`);
  const refusal = rejected.length > 0 ? ` The server refused ${reasons.join(", ")}.` : "";
  const text = `Sent "${headline(subject, 100)}" to ${count(accepted.length, "recipient")}.${refusal}`;
  if (refusal) context.progress(text);
  return { fields: { message_id: composed.messageId(), accepted, rejected }, text };
}

const email: Connector<Settings> = {
  title: "Email",
  description: "Sends plain-text mail over SMTP, as a step or a `notify` entry.",
  testedAgainst: "A real SMTP server (the `smtp-server` package) on loopback, with a login, STARTTLS and implicit TLS.",
  settings,
  check,
  async preflight(_, { channel }, here) {
    if (typeof channel === "string") recipientsOf({ channel }, here.settings);
  },
  actions: {
    send: {
      description:
        "Sends one mail. It fails if every recipient is refused; if only some are, they are in `rejected`. When the connection breaks after the text has gone, the outcome is reported as unknown and nothing is sent again.",
      input: {
        channel: { type: "string", description: "A name from the `channels` setting. Default: `default`." },
        to: {
          type: ["string", "array"],
          items: { type: "string" },
          minItems: 1,
          description: "In place of a channel: one address, or a list of them.",
        },
        subject: { type: "string", description: "Default: the message's first line." },
        message: { type: "string", description: "The text.", required: true },
      },
      content: "message",
      outputs: ["message_id", "accepted", "rejected"],
      write: send,
    },
  },
  defaults: { target: "send" },
  notify: (given, { subject, message }) => [
    {
      action: "send",
      input: { subject, message, ...noticeInput("email", given, ["channel", "to", "subject", "message"]) },
    },
  ],
};

export default email;
