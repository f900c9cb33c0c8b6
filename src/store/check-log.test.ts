import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { tempDir } from "../../test/support/files.js";
import { checkLog } from "./check-log.js";
import { readLog } from "./log-frames.js";

// A real writer overtakes three reads in a row about once in 2,000 checks.
vi.mock("./log-frames.js");

/** Checks a log of ten commits, in which each read finds the next of these frames bad. */
function checkWithBad(...numbers: number[]) {
  const path = join(tempDir(), "gatework.db");
  writeFileSync(path, "not empty");
  vi.mocked(readLog).mockImplementation((_, use) => {
    const bad = numbers.shift();
    const frame = { pageNumber: 1, page: Buffer.alloc(0), isCommit: true };
    const frames = Array.from({ length: 10 }, (_, at) => ({ ...frame, isIntact: at + 1 !== bad }));
    return use({ isHeaderIntact: true, frames });
  });
  checkLog(path);
}

test("a bad frame that moves is where another process is writing, and one that stays is damage", () => {
  expect(() => checkWithBad(2, 5, 8)).not.toThrow();
  expect(() => checkWithBad(5, 5, 5)).toThrow(/is damaged at frame 5\..*gatework store recover/);
});
