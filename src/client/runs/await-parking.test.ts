import { expect, onTestFinished, test, vi } from "vitest";
import { writeFiles } from "../../../test/support/files.js";
import { place, statuses } from "../../../test/support/runs.js";
import { resumeWorkflow, startWorkflow } from "../../index.js";
import { SqliteStore } from "../../store/sqlite-store.js";
import { awaitParking } from "./await-parking.js";

test("an approval that waits is not taken for the next round, after another has rejected this one", async () => {
  const where = place();
  const { store } = where;
  const steps = [
    { id: "slow", run: "until test -e go; do sleep 0.05; done" },
    { id: "work", run: "true" },
    { id: "ok", needs: "work", approval: {}, on_fail: { back_to: "work" } },
  ];
  const handle = startWorkflow({ ...where, workflow: { steps } });
  await vi.waitFor(async () => expect(statuses(await handle.status()).ok).toBe("waiting"), 30_000);

  // The rejection falls between two of the approver's looks at the run.
  const get = vi.spyOn(SqliteStore.prototype, "get");
  onTestFinished(() => get.mockRestore());
  const onWait = () =>
    get.mockImplementationOnce(async function (this: SqliteStore, key) {
      writeFiles(where.cwd, { go: "" });
      await handle.wait();
      await resumeWorkflow(handle.id, { store, approval: { decision: "rejected", comment: "Again." } }).wait();
      return this.get(key);
    });
  const approved = awaitParking(handle.id, { decision: "approved" }, { store, onWait }).then(
    async (approval) => (await resumeWorkflow(handle.id, { store, approval }).wait()).status,
  );
  await expect(approved).rejects.toThrow('The step "ok" was decided meanwhile');
  expect(statuses(await handle.status()).ok).toBe("waiting");
});
