import { suggest } from "../../core/suggest.js";
import { isRecord } from "../../core/values.js";
import { noticeInput } from "../common/notice-input.js";
import type { Connector, Delivered, Fields, WriteContext } from "../frame/connector.js";
import { wordsOf } from "../frame/explain.js";
import { ConnectorError } from "../frame/fault.js";
import { isHttpUrl } from "../frame/http-url.js";
import { escaped, toMrkdwn } from "./mrkdwn.js";

interface Settings {
  readonly webhook_url?: string;
  readonly channels?: Fields;
}

interface Post {
  readonly channel: string;
  readonly subject?: string;
  readonly message: string;
  readonly format: "markdown" | "mrkdwn" | "plain";
}

function webhooksOf({ webhook_url, channels }: Settings): Map<string, unknown> {
  const named = Object.entries(channels ?? {});
  const webhooks = new Map(named.map(([name, channel]) => [name, isRecord(channel) ? channel.webhook_url : undefined]));
  return webhook_url ? webhooks.set("default", webhook_url) : webhooks;
}

const isWebhook = (url: unknown): url is string => typeof url === "string" && isHttpUrl(url);

function check(settings: Settings): string | undefined {
  const webhooks = webhooksOf(settings);
  if (!webhooks.has("default"))
    return "Slack has no default channel. Set SLACK_WEBHOOK_URL or agents.slack.channels.default.webhook_url in settings.json.";
  const [name] = [...webhooks].find(([, url]) => !isWebhook(url)) ?? [];
  if (name === undefined) return undefined;
  const isShort = name === "default" && settings.webhook_url;
  return `${isShort ? "SLACK_WEBHOOK_URL" : `agents.slack.channels.${name}.webhook_url`} must be the URL of a Slack incoming webhook.`;
}

function webhookOf(channel: string, settings: Settings): string {
  const webhooks = webhooksOf(settings);
  const url = webhooks.get(channel) ?? webhooks.get(channel.replace(/^#/, ""));
  if (!isWebhook(url)) {
    const name = channel.includes("://") ? "that is a URL" : `"${channel}"`;
    throw new ConnectorError(
      `Slack has no channel ${name}. ${suggest(channel, [...webhooks.keys()])} Channels are named in agents.slack.channels.`,
    );
  }
  return url;
}

async function post({ channel, subject, message, format }: Post, context: WriteContext<Settings>): Promise<Delivered> {
  const url = webhookOf(channel, context.settings);
  const title = subject?.replace(/\s+/g, " ").trim();
  const body = format === "markdown" ? await toMrkdwn(message) : message;
  const { text, isCut } = escaped(
    [title && (format === "plain" ? title : `*${title}*`), body].filter(Boolean).join("\n"),
  );
  if (!text.trim()) throw new ConnectorError("The message for Slack is empty. Give it a message or a file with text.");

  // Blocks are not used, since there a bare @here is a mention. A preview would make Slack fetch whatever the text names.
  const json = { text, mrkdwn: format !== "plain", unfurl_links: false, unfurl_media: false };
  try {
    const response = await context.http.send({ path: url, json });
    if (response.text.trim() !== "ok")
      throw new ConnectorError(
        `Slack answered HTTP ${response.status} without "ok", but with ${wordsOf({ ...response, json: undefined }) || "an empty body"}.`,
        { status: response.status, mayHaveHappened: true },
      );
  } catch (error) {
    throw error instanceof ConnectorError ? new ConnectorError(without(url, error.message), error) : error;
  }
  return {
    fields: { channel, truncated: isCut },
    text: `Posted to the Slack channel "${channel}"${isCut ? ", cut to Slack's limit" : ""}.`,
  };
}

/** An error page may quote the path alone, which the masking of the whole URL would miss. */
function without(url: string, message: string): string {
  const { pathname, searchParams } = new URL(url);
  const parts = [url, pathname, ...pathname.split("/"), ...searchParams.values()].filter((part) => part.length > 8);
  return parts.reduce((text, part) => text.replaceAll(part, "[webhook]"), message);
}

const withoutFirstLine = (text: string, line: string): string =>
  text.startsWith(`${line}\n`) ? text.slice(line.length + 1) : text;

const slack: Connector<Settings> = {
  title: "Slack",
  description:
    "Posts to Slack through incoming webhooks, as a step or a `notify` entry. Text cannot mention anyone or hide a link behind a label.",
  testedAgainst: "A local server that checks each payload against a schema derived from Slack's SDK types.",
  settings: {
    webhook_url: {
      description: "The incoming webhook of the `default` channel. It outranks the one in `channels`.",
      env: ["SLACK_WEBHOOK_URL"],
      secret: true,
    },
    channels: {
      description: 'Webhooks by name, such as `{"default": {"webhook_url": "…"}, "ops": {"webhook_url": "…"}}`.',
      env: ["SLACK_CHANNELS"],
      type: "object",
      secret: true,
    },
  },
  check,
  async preflight(_, { channel }, { settings }) {
    if (typeof channel === "string") webhookOf(channel, settings);
  },
  actions: {
    post_message: {
      description:
        "Posts a message. A webhook cannot be asked what arrived, so after a lost answer the outcome is reported as unknown and nothing is sent again.",
      input: {
        channel: { type: "string", description: "A name from the `channels` setting.", default: "default" },
        subject: { type: "string", description: "A first line, in bold." },
        message: { type: "string", description: "The text. It is cut at 40,000 characters.", required: true },
        format: {
          type: "string",
          enum: ["markdown", "mrkdwn", "plain"],
          description:
            "`markdown` is converted, `mrkdwn` keeps Slack's own `*bold*` and `_italic_`, and `plain` has no formatting. A `notify` entry defaults to `mrkdwn`.",
          default: "markdown",
        },
      },
      content: "message",
      outputs: ["channel", "truncated"],
      write: post,
    },
  },
  defaults: { target: "post_message" },
  notify(given, { subject, message }) {
    const own = noticeInput("Slack", given, ["channel", "subject", "message", "format"]);
    const told = own.message === undefined && { subject, message: withoutFirstLine(message, subject) };
    return [{ action: "post_message", input: { channel: "default", format: "mrkdwn", ...told, ...own } }];
  },
};

export default slack;
