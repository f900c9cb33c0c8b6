import { expect, onTestFinished, test } from "vitest";
import { MAX_ATTEMPTS, WORKFLOW_TYPE } from "../../src/cluster/protocol.js";
import { temporalSettings } from "../../src/cluster/settings.js";
import { StrangerError } from "../../src/cluster/stranger.js";
import { startPolling, type Try } from "../../src/cluster/worker.js";
import { StoreError } from "../../src/core/errors.js";
import { tempDir } from "../support/files.js";
import { temporalForFile } from "../support/temporal.js";

const temporal = temporalForFile();

test("a try that an outage cut short is not one of a step's twelve", async () => {
  const { address, client } = temporal();
  const graph = { steps: [{ id: "work", needs: [], reads: [] }], maxParallel: 1 };
  const counted: number[] = [];
  const ended = (path: string, status: string) => ({ completion: { path, status }, order: 0 });
  let status = "failed";
  const handlers = {
    begin: async () => ({ graph, order: 0, known: [], knownCount: 0 }),
    async perform(now: Try, _lease, { path }) {
      counted.push(now.counted);
      if (counted.length === 1) throw new StoreError("The store is away.");
      // It is the one fault that is tried again with no long pause.
      if (counted.length <= MAX_ATTEMPTS) throw new StrangerError("run");
      status = "passed";
      return ended(path, status);
    },
    abandon: async (_now, _lease, { path }) => ended(path, "failed"),
    conclude: async () => ({ status }),
  };
  const polling = await startPolling({
    ...{ settings: temporalSettings({ GATEWORK_TEMPORAL_ADDRESS: address }), home: tempDir() },
    ...{ queues: ["tries"], maxSteps: 1, handlers, log: () => {} },
    explain: () => ({ message: "", fate: "retry" }),
  });
  onTestFinished(() => polling.stop(0));
  const args = [{ namespace: "default", id: "run", wanted: 1 }];
  expect(await client.workflow.execute(WORKFLOW_TYPE, { workflowId: "run", taskQueue: "tries", args })).toBe("passed");
  expect(counted.slice(0, 3)).toEqual([1, 1, 2]);
});
