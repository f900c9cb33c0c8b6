import { closeSync, openSync, readSync } from "node:fs";
import { codeOf } from "../core/errors.js";
import { PAGE_BYTES } from "./connection.js";

// SQLite's write-ahead log, as https://www.sqlite.org/fileformat.html#the_write_ahead_log lays it out.

const HEADER_BYTES = 32;
const FRAME_HEADER_BYTES = 24;
const FRAME_BYTES = FRAME_HEADER_BYTES + PAGE_BYTES;
/** Its lowest bit is set where checksums are big-endian. */
const MAGIC = 0x377f0682;

export interface Frame {
  /** Counted from 1. */
  readonly pageNumber: number;
  readonly page: Buffer;
  readonly isCommit: boolean;
  /** Whether its checksum follows from the one that is stored before it. */
  readonly isIntact: boolean;
}

export interface Log {
  readonly isHeaderIntact: boolean;
  /** In order, without those that are left from before the log last started afresh. */
  readonly frames: Iterable<Frame>;
}

type Checksum = readonly [number, number];

const storedAt = (bytes: Buffer, at: number): Checksum => [bytes.readUInt32BE(at), bytes.readUInt32BE(at + 4)];

function addUp([a, b]: Checksum, bytes: Buffer, isLittleEndian: boolean): Checksum {
  const words = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  for (let at = 0; at < bytes.length; at += 8) {
    a = (a + words.getInt32(at, isLittleEndian) + b) | 0;
    b = (b + words.getInt32(at + 4, isLittleEndian) + a) | 0;
  }
  return [a >>> 0, b >>> 0];
}

const agree = (one: Checksum, other: Checksum): boolean => one[0] === other[0] && one[1] === other[1];

function* framesIn(file: number, header: Buffer, isHeaderIntact: boolean): Generator<Frame> {
  const isLittleEndian = header.readUInt32BE(0) !== MAGIC + 1;
  let salt = isHeaderIntact ? header.subarray(16, 24) : undefined;
  let previous = storedAt(header, 24);
  for (let at = HEADER_BYTES; ; at += FRAME_BYTES) {
    const frame = Buffer.allocUnsafe(FRAME_BYTES);
    if (readSync(file, frame, 0, FRAME_BYTES, at) < FRAME_BYTES) return;
    const [pageNumber, page] = [frame.readUInt32BE(0), frame.subarray(FRAME_HEADER_BYTES)];
    const sum = addUp(addUp(previous, frame.subarray(0, 8), isLittleEndian), page, isLittleEndian);
    previous = storedAt(frame, 16);
    // A stretch of zeros adds up too.
    const isIntact = pageNumber > 0 && agree(sum, previous);
    if (isIntact) salt ??= frame.subarray(8, 16);
    if (salt?.equals(frame.subarray(8, 16))) yield { pageNumber, page, isCommit: frame.readUInt32BE(4) > 0, isIntact };
    else if (!isIntact) yield { pageNumber: 0, page, isCommit: false, isIntact };
  }
}

/** Calls `use` unless the log is missing or has nothing in it. Its frames can be read once, during that call. */
export function readLog<T>(path: string, use: (log: Log) => T): T | undefined {
  let file: number;
  try {
    file = openSync(path, "r");
  } catch (error) {
    if (codeOf(error) === "ENOENT") return undefined;
    throw error;
  }
  try {
    const header = Buffer.alloc(HEADER_BYTES);
    if (readSync(file, header, 0, HEADER_BYTES, 0) < HEADER_BYTES) return undefined;
    const magic = header.readUInt32BE(0);
    const sum = addUp([0, 0], header.subarray(0, 24), magic === MAGIC);
    const isHeaderIntact = (magic & ~1) === MAGIC && agree(sum, storedAt(header, 24));
    return use({ isHeaderIntact, frames: framesIn(file, header, isHeaderIntact) });
  } finally {
    closeSync(file);
  }
}
