import { parseArgs } from "node:util";
import { CLUSTER_ROWS } from "./cluster/rows.mjs";
import { CONTENDERS, ROWS } from "./figures.mjs";
import { benchFirstRequest } from "./first-request.mjs";
import { benchHelp } from "./help.mjs";
import { benchManyRuns } from "./many-runs.mjs";
import { measure, startServer } from "./measure.mjs";
import { benchMemory, MEMORY_ROWS } from "./memory/rows.mjs";
import { conditions, markdown, summarise } from "./report.mjs";
import { benchReview, REVIEW_ROWS } from "./review-rows.mjs";
import { benchS3Memory } from "./s3-memory.mjs";
import { SERVE_ROWS } from "./serve/rows.mjs";
import { benchSteps, STEP_ROWS } from "./steps/rows.mjs";

/** Rows that each make a table of their own. */
const LONE_ROWS = {
  help: benchHelp,
  "many-runs": benchManyRuns,
  ...SERVE_ROWS,
  ...CLUSTER_ROWS,
  "first-request": benchFirstRequest,
  "s3-memory": benchS3Memory,
};
const ALL_ROWS = { ...ROWS, ...STEP_ROWS, ...MEMORY_ROWS, ...REVIEW_ROWS, ...LONE_ROWS };

const OPTIONS = {
  api: { type: "string", default: "messages" },
  rows: { type: "string", default: Object.keys(ALL_ROWS).join() },
  contenders: { type: "string", default: Object.keys(CONTENDERS).join() },
  passes: { type: "string", default: "3" },
  profile: { type: "string" },
  help: { type: "boolean" },
};

const USAGE = `Usage: npm run bench -- [options]
  --api NAME          messages (default) or chat
  --rows LIST         any of ${OPTIONS.rows.default}
  --contenders LIST   any of ${OPTIONS.contenders.default}
  --passes N          default 3
  --profile DIR       write a CPU profile of each process there`;

function choose(option, name, known) {
  if (known.includes(name)) return name;
  throw new Error(`--${option} takes ${known.join(", ")}; not "${name}".`);
}

function readSettings(values) {
  const list = (option, table) =>
    [...new Set(values[option].split(","))].map((name) => choose(option, name, Object.keys(table)));
  if (!/^[1-9]\d*$/.test(values.passes))
    throw new Error(`--passes takes a whole number from 1; not "${values.passes}".`);
  const rows = list("rows", ALL_ROWS);
  return {
    api: choose("api", values.api, ["messages", "chat"]),
    rows: rows.flatMap((name) => ROWS[name] ?? []),
    stepRows: rows.flatMap((name) => STEP_ROWS[name] ?? []),
    memoryRow: rows.includes("memory") ? MEMORY_ROWS.memory : undefined,
    reviewRows: rows.filter((name) => name in REVIEW_ROWS),
    loneRows: rows.flatMap((name) => LONE_ROWS[name] ?? []),
    contenders: list("contenders", CONTENDERS),
    passes: Number(values.passes),
    profile: values.profile,
  };
}

/** Contenders take turns and the first place rotates, so a slow spell of the machine falls on all of them. */
async function collect({ rows, contenders, passes, api, profile }) {
  const server = await startServer();
  const samples = [];
  try {
    for (let pass = 0; pass < passes; pass++) {
      console.error(`Pass ${pass + 1} of ${passes}`);
      const order = contenders.map((_, index) => contenders[(index + pass) % contenders.length]);
      for (const job of new Set(rows.map((row) => row.job))) {
        for (const contender of order) {
          samples.push({ job, contender, ...(await measure(contender, job, { server, api, profile })) });
        }
      }
    }
    return samples;
  } finally {
    server.stop();
  }
}

async function benchAgents(settings) {
  const samples = await collect(settings);
  const rows = settings.rows.map((row) => summarise(row, settings.contenders, samples));
  return {
    markdown: markdown(rows, settings),
    misses: rows.filter((row) => row.ratio > row.limit).map((row) => row.title),
  };
}

async function bench(settings) {
  const parts = [];
  if (settings.rows.length > 0) parts.push(await benchAgents(settings));
  if (settings.stepRows.length > 0) parts.push(await benchSteps(settings.stepRows, settings));
  if (settings.memoryRow) parts.push(await benchMemory(settings.memoryRow, settings));
  for (const name of settings.reviewRows) parts.push(await benchReview(name, settings));
  for (const benchRow of settings.loneRows) parts.push(await benchRow(settings));
  console.log([...parts.map((part) => part.markdown), conditions(settings)].join("\n\n"));
  const misses = parts.flatMap((part) => part.misses);
  for (const title of misses) console.error(`Over its limit: ${title}.`);
  return misses.length > 0 ? 1 : 0;
}

try {
  const { values } = parseArgs({ options: OPTIONS });
  if (values.help) console.log(USAGE);
  else process.exitCode = await bench(readSettings(values));
} catch (error) {
  console.error(error.message);
  process.exitCode = 2;
}
