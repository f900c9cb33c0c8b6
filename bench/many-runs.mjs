import { inNewProcess, startServer } from "./measure.mjs";
import { table } from "./report.mjs";

const MARKS = [2000, 10_000];
const KINDS = { agent: "`run()`", workflow: "`runWorkflow()`" };
/** V8 enlarges its young generation in any busy process, up to a fixed size, so the whole RSS has no limit. */
const FIGURES = {
  live: { name: "live memory", limit: 1.1 },
  rssLessYoung: { name: "RSS less V8's young generation", limit: 1.25 },
  rss: { name: "RSS" },
};

export async function benchManyRuns({ profile }) {
  const server = await startServer();
  const rows = [];
  try {
    for (const [kind, title] of Object.entries(KINDS)) {
      console.error(`Many runs: ${kind}`);
      const argument = JSON.stringify({ kind, url: server.url, marks: MARKS });
      const options = { profile, name: `many-${kind}`, timeout: 1_200_000 };
      const [early, late] = await inNewProcess("many-runs-engine.mjs", argument, options, ({ printed }) => printed);
      for (const [figure, { name, limit }] of Object.entries(FIGURES))
        rows.push({ title: `${title}: ${name}`, sizes: [early[figure], late[figure]], limit });
    }
  } finally {
    server.stop();
  }
  const ratioOf = ({ sizes: [early, late] }) => late / early;
  return {
    markdown: table(
      ["In one process", ...MARKS.map((mark) => `After ${mark.toLocaleString("en-US")} runs`), "Ratio", "Limit"],
      rows.map((row) => [
        row.title,
        ...row.sizes.map((size) => `${(size / 2 ** 20).toFixed(1)} MB`),
        `${ratioOf(row).toFixed(2)}x`,
        row.limit ? `${row.limit}x` : "",
      ]),
    ),
    misses: rows.filter((row) => row.limit && ratioOf(row) > row.limit).map(({ title }) => title),
  };
}
