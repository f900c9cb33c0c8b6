/** JSON that vendors accept: they refuse the escape of a lone surrogate, which a cut through an emoji leaves behind. */
export function toJson(value: unknown): string {
  const json = JSON.stringify(value);
  if (!json.includes("\\ud")) return json;
  return json.replace(/\\(?:\\|ud[89a-f]..)/g, (found) => (found === "\\\\" ? found : "\uFFFD"));
}

/** An object's JSON, left open inside a last field that is an array: `{"a":1,"field":[`. */
export function openJson(fields: object, arrayField: string): string {
  return toJson({ ...fields, [arrayField]: [] }).slice(0, -"]}".length);
}

const MIN_BLOCK_BYTES = 8192;

/** Bytes that only grow and never move, so a view of them stays valid while a socket is still sending it. */
export class ByteLog {
  private readonly full: Buffer[] = [];
  private block: Buffer = Buffer.alloc(0);
  private used = 0;
  private total = 0;

  get length(): number {
    return this.total;
  }

  append(text: string): void {
    const bytes = Buffer.byteLength(text);
    if (this.used + bytes > this.block.length) {
      if (this.used > 0) this.full.push(this.block.subarray(0, this.used));
      this.block = Buffer.allocUnsafeSlow(Math.max(bytes, this.total >> 1, MIN_BLOCK_BYTES));
      this.used = 0;
    }
    this.used += this.block.write(text, this.used);
    this.total += bytes;
  }

  views(start = 0, end: number = this.total): Buffer[] {
    const all = [...this.full, this.block.subarray(0, this.used)];
    if (start === 0 && end === this.total) return all;
    let next = 0;
    return all.flatMap((block) => {
      const offset = next;
      next += block.length;
      return next > start && offset < end ? [block.subarray(Math.max(0, start - offset), end - offset)] : [];
    });
  }
}

const LIST_ENDING = Buffer.from("]}");

/** A JSON object whose last field is a list that grows. Each entry is serialised once. */
export class OpenList<Entry> {
  private readonly log = new ByteLog();
  private separator = "";

  constructor(fields: object, listField: string) {
    this.log.append(openJson(fields, listField));
  }

  push(entries: readonly Entry[]): void {
    for (const entry of entries) {
      this.log.append(this.separator + toJson(entry));
      this.separator = ",";
    }
  }

  /** The whole object as it is now. */
  closed(): Buffer[] {
    return [...this.log.views(), LIST_ENDING];
  }
}
