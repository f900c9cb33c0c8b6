// Writes the report of the public surface to api/, and prints what changed. With --check it writes nothing, and fails
// if anything did.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { describeChanges } from "./api/compare.mjs";
import { buildReport } from "./api/report.mjs";

const { values } = parseArgs({ options: { check: { type: "boolean" } } });
process.chdir(fileURLToPath(new URL("..", import.meta.url)));

let changes = "";
for (const [name, lines] of Object.entries(await buildReport())) {
  const file = join("api", name);
  const before = existsSync(file) ? readFileSync(file, "utf8").split(/\r?\n/).filter(Boolean) : [];
  changes += describeChanges(file, before, lines);
  if (!values.check) writeFileSync(file, `${lines.join("\n")}\n`);
}
console.log(changes.trimEnd() || "The public surface is as reported.");
if (values.check && changes) {
  console.log("\nUndo what breaks, and then run `npm run api`. See docs/compatibility.md.");
  process.exitCode = 1;
}
