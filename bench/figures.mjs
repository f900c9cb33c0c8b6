export const CONTENDERS = {
  bare: { title: "Bare `node:http` loop" },
  pi: { title: "pi-agent-core", peer: "@earendil-works/pi-agent-core" },
  "ai-sdk": { title: "AI SDK", peer: "ai" },
  gatework: { title: "Gatework, journal on" },
};

const crowd = { agents: 200, turns: 10, warmUp: true };
const cpu = { figure: "cpuMsPerTurn", unit: "ms", digits: 2 };
const alone = (turns, more) => ({ agents: 1, turns, warmUp: true, ...more });

/** Rows with the same job object share its runs. `limit` is the most that Gatework may cost, against the faster peer. */
export const ROWS = {
  start: {
    title: "Whole process, one turn",
    job: alone(1, { warmUp: false }),
    figure: "wallMs",
    unit: "ms",
    digits: 0,
    limit: 0.5,
  },
  "cpu-50": { title: "CPU a turn, 50 turns", job: alone(50), ...cpu, limit: 0.5 },
  "cpu-500": { title: "CPU a turn, 500 turns", job: alone(500), ...cpu, limit: 0.25 },
  "agents-cpu": { title: "200 agents: CPU a turn", job: crowd, ...cpu, limit: 0.5 },
  "agents-rss": { title: "200 agents: peak RSS", job: crowd, figure: "rssMb", unit: "MB", digits: 0, limit: 0.5 },
  paced: { title: "Paced stream: CPU a turn, 50 turns", job: alone(50, { isPaced: true }), ...cpu, limit: 1 },
};
