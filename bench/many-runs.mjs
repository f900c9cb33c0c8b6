import { inNewProcess, startServer } from "./measure.mjs";
import { table } from "./report.mjs";

const MARKS = [2000, 10_000];
const KINDS = { agent: "`run()`", workflow: "`runWorkflow()`" };
/** The resident size also holds room that V8 has taken and does not use, so it is allowed more. */
const FIGURES = { liveMb: { name: "live memory", limit: 1.1 }, rssMb: { name: "RSS", limit: 1.25 } };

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
        ...row.sizes.map((size) => `${size.toFixed(1)} MB`),
        `${ratioOf(row).toFixed(2)}x`,
        `${row.limit}x`,
      ]),
    ),
    misses: rows.filter((row) => ratioOf(row) > row.limit).map(({ title }) => title),
  };
}
