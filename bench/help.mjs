import { join } from "node:path";
import { withNode } from "./measure.mjs";
import { median, table } from "./report.mjs";

const LIMIT = 2;
/** A start is so short that one says little. */
const STARTS_A_PASS = 10;

export async function benchHelp({ passes }) {
  const [empty, help] = [[], []];
  for (let start = 0; start < passes * STARTS_A_PASS; start++) {
    await withNode(["-e", ""], {}, ({ wallMs }) => empty.push(wallMs));
    await withNode([join(import.meta.dirname, "../dist/cli.js"), "--help"], {}, ({ wallMs, stdout }) => {
      if (!stdout.startsWith("Usage: gatework")) throw new Error(`The help was: ${stdout}`);
      help.push(wallMs);
    });
  }
  const [own, other] = [median(help), median(empty)];
  const cells = ["Wall time", `${own.toFixed(0)} ms`, `${other.toFixed(0)} ms`, `${(own / other).toFixed(2)}x`];
  return {
    markdown: table(["", "`gatework --help`", "`node -e ''`", "Ratio", "Limit"], [[...cells, `${LIMIT}x`]]),
    misses: own / other > LIMIT ? ["gatework --help"] : [],
  };
}
