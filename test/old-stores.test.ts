import { expect, test } from "vitest";
import { expectAsRecorded, expectToGoOn } from "./old-stores/open.js";
import { canHoldRoot, holdRoot, unpack } from "./old-stores/place.js";
import { fixtures, missingFrom } from "./old-stores/record.js";

test.runIf(canHoldRoot).for(fixtures("embedded"))(
  "the store that $version wrote opens whole, and its work goes on",
  { timeout: 600_000 },
  async ({ file, record }) => {
    await holdRoot();
    unpack(file("tar.gz"));
    await expectAsRecorded("embedded", record);
    await expectToGoOn(record);
  },
);

test.for(["embedded", "postgres"] as const)("some %s fixture holds each table, kind of journal and event", (kind) => {
  expect(missingFrom(fixtures(kind).map(({ record }) => record)), "See docs/compatibility.md").toEqual([]);
  expect(missingFrom([])).toEqual(expect.arrayContaining(["table blobs", "journal run", "event turn.finished"]));
});
