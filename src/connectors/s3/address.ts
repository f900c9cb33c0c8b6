import { ConnectorError } from "../frame/fault.js";
import { isHttpUrl } from "../frame/http-url.js";

export interface S3Settings {
  readonly access_key_id: string;
  readonly secret_access_key: string;
  readonly session_token?: string;
  readonly region: string;
  readonly endpoint?: string;
  readonly path_style?: boolean;
  readonly part_size_mb: number;
}

export interface S3Object {
  readonly bucket: string;
  readonly key: string;
  readonly url: string;
}

const MAX_KEY_BYTES = 1024;
const HOST_LABEL = /^[a-z0-9]([a-z0-9-]*[a-z0-9])?$/;

/** A key is taken as it is written, never percent-decoded. `fileName` completes a ref that names a folder. */
export function locate(ref: string, settings: S3Settings, fileName: string = ""): S3Object {
  const refuse = (why: string): ConnectorError => new ConnectorError(`S3 cannot use ${JSON.stringify(ref)}: ${why}.`);
  const [, bucket, given = ""] = /^(?:s3:\/\/)?([a-z0-9][\w.-]*)(?:\/(.*))?$/is.exec(ref) ?? [];
  if (!bucket) throw refuse("write it as s3://bucket/key or bucket/key");
  const key = /(^|\/)$/.test(given) ? given + fileName : given;
  if (/(^|\/)$/.test(key)) throw refuse("it names a bucket or a folder. Add the object's name");
  const segments = key.split("/");
  // URLs and many stores fold these away, and would reach another object or bucket.
  if (segments.some((segment) => /^\.{0,2}$/.test(segment)))
    throw refuse('a part of its key is empty, "." or "..", which could reach another object. Take that part out');
  if (!key.isWellFormed() || /\p{Cc}/u.test(key))
    throw refuse("its key has a line break, a control character or half a character. Take that out");
  if (Buffer.byteLength(key) > MAX_KEY_BYTES) throw refuse("its key is over 1,024 bytes. Shorten it");
  return { bucket, key, url: `${bucketUrl(bucket, settings)}/${segments.map(encodeAsSigned).join("/")}` };
}

function bucketUrl(bucket: string, { endpoint, region, path_style }: S3Settings): string {
  const url = new URL(endpoint ?? `https://s3.${region}.amazonaws.com${region.startsWith("cn-") ? ".cn" : ""}`);
  const root = url.pathname.replace(/\/+$/, "");
  // A name with a dot would not match the store's certificate.
  const isInPath = (path_style ?? endpoint !== undefined) || !HOST_LABEL.test(bucket);
  return isInPath ? `${url.origin}${root}/${bucket}` : `${url.protocol}//${bucket}.${url.host}${root}`;
}

/** Some stores check the signature against the path as it was sent. */
function encodeAsSigned(segment: string): string {
  return encodeURIComponent(segment).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
}

export function problemWith({ endpoint, region, path_style, part_size_mb }: S3Settings): string | undefined {
  if (!/^[\w-]+$/.test(region)) return "AWS_REGION must be the name of a region, such as us-east-1.";
  if (!Number.isInteger(part_size_mb) || part_size_mb < 5 || part_size_mb > 1024)
    return "The S3 setting part_size_mb must be a whole number from 5 to 1024.";
  if (endpoint === undefined) return undefined;
  if (!isHttpUrl(endpoint)) return "AWS_ENDPOINT_URL_S3 must be a URL that starts with https:// or http://.";
  if (path_style === false && /^(\[.*|[\d.]+)$/.test(new URL(endpoint).hostname))
    return "A bucket cannot be put in front of an IP address. Take out the S3 setting path_style, or give AWS_ENDPOINT_URL_S3 a host name.";
  return undefined;
}
