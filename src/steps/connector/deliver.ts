import { readFile } from "node:fs/promises";
import { credentialsIn } from "../../connectors/curl/headers.js";
import type {
  ConnectorContext,
  Delivered,
  Fields,
  WriteAction,
  WriteContext,
} from "../../connectors/frame/connector.js";
import { keysOf, type Ledger, type WriteRecord, writeOnce } from "../../connectors/frame/write-once.js";
import { clip, decodeText } from "../../core/text.js";
import type { RunLog } from "../../workflow/run-log.js";
import { fileError } from "../../workspace/confine.js";
import type { Call } from "./calls.js";
import { fileToSend } from "./files.js";
import type { Line } from "./switchboard.js";

const MAX_TEXT_BYTES = 16 << 20;
const MAX_SHOWN_BYTES = 4000;

/** A write that is ready to go. */
export interface Parcel {
  readonly call: Call;
  readonly input: Fields;
  readonly file?: WriteContext["file"];
}

export async function pack(call: Call, cwd: string): Promise<Parcel> {
  const { content = "file" } = call.action as WriteAction;
  if (call.file === undefined) return { call, input: call.input };
  const file = await fileToSend(cwd, call.file);
  if (content === "file") return { call, input: call.input, file };
  if (file.size > MAX_TEXT_BYTES) throw fileError(`${call.file} is over 16 MB, which is too much to send as text.`);
  return { call, input: { ...call.input, [content]: decodeText(await readFile(file.path)) } };
}

export interface Sender {
  readonly line: Line;
  readonly context: ConnectorContext;
  readonly log: RunLog;
  /** For a dry run's note, such as `Step "post"`. */
  readonly label: string;
}

/** Sends a write, once for each `identity`. A dry run only shows it. */
export async function deliver(
  { call, input, file }: Parcel,
  identity: string,
  { line, context, log, label }: Sender,
): Promise<Delivered> {
  const action = call.action as WriteAction;
  if (log.state.charter.isDryRun) {
    // The action would have hidden these itself.
    for (const secret of credentialsIn(input.headers)) context.hide(secret);
    const url = line.name === "curl" && { url: `${URL.parse(String(input.url))?.origin ?? ""}/…` };
    const shown = { ...input, ...url, ...(file && { file: call.file, size: file.size }) };
    const text = `Dry run: ${label} would send ${line.name}.${call.actionName} ${JSON.stringify(shown)}`;
    await log.record({ type: "run.warned", message: clip(text, MAX_SHOWN_BYTES) });
    const empty = Object.fromEntries(action.outputs.map((name) => [name, ""]));
    return { text, fields: { ...empty, dry_run: true } };
  }

  const { key, uuid } = keysOf(identity);
  const ledger: Ledger = {
    read: () => log.recall<WriteRecord>(`write ${key}`),
    write: (record) => log.keep(`write ${key}`, record),
  };
  const { title } = line.connector;
  const { mayResend } = call;
  return writeOnce(
    { title, action, mayResend, input: input as never, context: { ...context, key, uuid, file } },
    ledger,
  );
}
