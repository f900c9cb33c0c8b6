import { type FileHandle, open } from "node:fs/promises";
import { messageOf } from "../../core/errors.js";
import type { ConnectorContext, HttpResponse } from "../frame/connector.js";
import { ConnectorError } from "../frame/fault.js";
import type { S3Settings } from "./address.js";
import { element, escapeXml, explain, notS3, type S3Request, signed, versionOf } from "./protocol.js";

const MB = 1 << 20;
const MAX_PARTS = 10_000;
const MAX_AT_ONCE = 4;
const BUFFER_BUDGET_BYTES = 32 * MB;
const ABORT_TIMEOUT_MS = 10_000;

export interface Upload {
  readonly url: string;
  readonly file: { readonly path: string; readonly size: number };
  readonly headers: Readonly<Record<string, string>>;
}

export interface Stored {
  readonly etag: string;
  readonly version: string;
}

type Context = ConnectorContext<S3Settings>;

export const partBytesFor = (size: number, partSizeMb: number): number =>
  Math.max(partSizeMb, Math.ceil(size / MAX_PARTS / MB)) * MB;

const send = async (request: S3Request, { http, settings }: Context): Promise<HttpResponse> =>
  http.send(await signed(request, settings));

export async function putObject(upload: Upload, context: Context): Promise<Stored> {
  const { url, file, headers } = upload;
  const partBytes = partBytesFor(file.size, context.settings.part_size_mb);
  const handle = await open(file.path);
  try {
    if (file.size > partBytes) return await putInParts(upload, handle, partBytes, context);
    const body = await fill(Buffer.allocUnsafe(file.size), handle, 0);
    const response = await send({ method: "PUT", path: url, headers, body }, context);
    return { etag: etagOf(response), version: versionOf(response) };
  } finally {
    await handle.close();
  }
}

async function putInParts(upload: Upload, handle: FileHandle, partBytes: number, context: Context): Promise<Stored> {
  const { url: path, file, headers } = upload;
  const begun = await send(
    { method: "POST", path, query: { uploads: "" }, headers, body: "", isRepeatable: true },
    context,
  );
  const uploadId = element(begun.text, "UploadId");
  if (!uploadId) throw notS3(begun, "upload id");

  const total = Math.ceil(file.size / partBytes);
  const parts: string[] = [];
  const faults: unknown[] = [];
  let taken = 0;
  // Each sender fills one buffer again and again, so memory does not grow with the file.
  async function sendParts(): Promise<void> {
    const buffer = Buffer.allocUnsafe(partBytes);
    while (taken < total && faults.length === 0) {
      const at = taken++;
      const body = await fill(buffer.subarray(0, file.size - at * partBytes), handle, at * partBytes);
      const query = { partNumber: String(at + 1), uploadId: String(uploadId) };
      const etag = etagOf(await send({ method: "PUT", path, query, body, isRepeatable: true }, context));
      parts[at] = `<Part><PartNumber>${at + 1}</PartNumber><ETag>${escapeXml(etag)}</ETag></Part>`;
    }
  }

  try {
    const length = Math.min(MAX_AT_ONCE, total, Math.ceil(BUFFER_BUDGET_BYTES / partBytes));
    // All must have stopped before the abort: a part that lands after it may be kept.
    await Promise.all(Array.from({ length }, () => sendParts().catch((fault: unknown) => faults.push(fault))));
    if (faults.length > 0) throw faults[0];
    return await complete(path, uploadId, parts, context);
  } catch (error) {
    await abort(path, uploadId, context);
    throw error;
  }
}

async function complete(path: string, uploadId: string, parts: string[], context: Context): Promise<Stored> {
  const body = `<CompleteMultipartUpload xmlns="http://s3.amazonaws.com/doc/2006-03-01/">${parts.join("")}</CompleteMultipartUpload>`;
  const headers = { "content-type": "application/xml" };
  const response = await send(
    { method: "POST", path, query: { uploadId }, headers, body, idleTimeoutMs: 600_000 },
    context,
  );
  const etag = element(response.text, "ETag");
  if (etag) return { etag, version: versionOf(response) };
  // The status is sent before the parts are joined, so a 200 can hold a failure.
  throw new ConnectorError(`S3 did not join the parts: ${explain(response) ?? "its answer has no ETag"}.`, {
    mayHaveHappened: true,
  });
}

/** With a signal of its own, since a cancelled step must clean up too. */
async function abort(path: string, uploadId: string, context: Context): Promise<void> {
  const signal = AbortSignal.timeout(ABORT_TIMEOUT_MS);
  try {
    await send({ method: "DELETE", path, query: { uploadId }, isRepeatable: true, accept: [404], signal }, context);
  } catch (error) {
    context.progress(`The parts of upload ${uploadId} stay in the bucket until you abort it. ${messageOf(error)}`);
  }
}

function etagOf(response: HttpResponse): string {
  if (!response.headers.etag) throw notS3(response, "ETag");
  return response.headers.etag;
}

async function fill(buffer: Buffer, handle: FileHandle, position: number): Promise<Buffer> {
  for (let filled = 0; filled < buffer.length; ) {
    const { bytesRead } = await handle.read(buffer, filled, buffer.length - filled, position + filled);
    if (bytesRead === 0)
      throw new ConnectorError("The file shrank while it was sent to S3. Send it after the step that writes it.");
    filled += bytesRead;
  }
  return buffer;
}
