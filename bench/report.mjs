import { availableParallelism, cpus, totalmem } from "node:os";
import { CONTENDERS } from "./figures.mjs";
import manifest from "./package.json" with { type: "json" };

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** A row's median for each contender. The ratio is `undefined` unless Gatework and a peer both ran. */
export function summarise(row, contenders, samples) {
  const medianOf = (name) =>
    median(samples.filter((run) => run.job === row.job && run.contender === name).map((run) => run[row.figure]));
  const peers = contenders.filter((name) => CONTENDERS[name].peer).map(medianOf);
  const isComparable = peers.length > 0 && contenders.includes("gatework");
  const ratio = isComparable ? medianOf("gatework") / Math.min(...peers) : undefined;
  return { ...row, medians: contenders.map(medianOf), ratio };
}

export function table(header, body) {
  const rule = header.map((_, index) => (index === 0 ? "---" : "---:"));
  return [header, rule, ...body].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

export function markdown(rows, { contenders, api }) {
  const titles = contenders
    .map((name) => CONTENDERS[name])
    .map(({ title, peer }) => (peer ? `${title} ${manifest.dependencies[peer]}` : title));
  const header = [
    api === "chat" ? "Chat Completions" : "Anthropic Messages",
    ...titles,
    "Ratio to the faster peer",
    "Limit",
  ];
  const body = rows.map(({ title, medians, unit, digits, ratio, limit }) => [
    title,
    ...medians.map((value) => `${value.toFixed(digits)} ${unit}`),
    ratio === undefined ? "not measured" : `${ratio.toFixed(2)}x`,
    `${limit}x`,
  ]);
  return table(header, body);
}

export function conditions({ passes }) {
  const machine = `${cpus()[0]?.model}, ${availableParallelism()} cores, ${Math.round(totalmem() / 2 ** 30)} GiB`;
  const method = passes === 1 ? "One pass" : `Medians of ${passes} passes`;
  return `${method}. Node ${process.versions.node} on ${process.platform} ${process.arch}; ${machine}.`;
}
