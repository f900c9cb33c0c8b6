// Does one kind of run again and again, and prints the process's memory after each count of `marks`.
import { setTimeout as sleep } from "node:timers/promises";
import { getHeapSpaceStatistics, setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { runWorkflow } from "../dist/index.js";
import { prepare } from "./contenders/gatework.mjs";
import { API_KEY, MODEL, promptFor, resultFor } from "./work.mjs";

const { kind, url, marks } = JSON.parse(process.argv[2]);
setFlagsFromString("--expose-gc");
const collect = runInNewContext("gc");
Object.assign(process.env, { GATEWORK_MODEL: MODEL, GATEWORK_API_KEY: API_KEY, GATEWORK_BASE_URL: url });

const RUNS = {
  // A new tool and schema each time, as in a service that builds them for each request.
  agent: () => prepare({ api: "messages", url, lookup: ({ record }) => resultFor(record) })(promptFor(1), 2),
  async workflow(serial) {
    const steps = [
      { id: "note", uses: "note", with: { serial } },
      { id: "ask", needs: ["note"], if: `steps.note.text == "${serial}"`, prompt: promptFor(0) },
    ];
    const runners = { note: (input) => ({ text: String(input.serial) }) };
    const report = await runWorkflow({ workflow: { name: `flow-${serial}`, steps }, runners });
    if (report.steps.some(({ status }) => status !== "passed")) throw new Error(JSON.stringify(report));
  },
};

const figures = [];
let done = 0;
for (const mark of marks) {
  for (; done < mark; done++) await RUNS[kind](done);
  // Buffers are freed a moment after the collection that finds them.
  collect();
  await sleep(100);
  collect();
  const { heapUsed, external, rss } = process.memoryUsage();
  const young = getHeapSpaceStatistics().find((space) => space.space_name === "new_space").physical_space_size;
  figures.push({ live: heapUsed + external, rssLessYoung: rss - young, rss });
}
console.log(JSON.stringify(figures));
