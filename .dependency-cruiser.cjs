// The house of docs/architecture.md: each folder, and the folders that it may import.
const ground = ["core", "store", "telemetry", "workspace"];
const agentWing = ["agent", "tools", "models"];
const workflowWing = ["definitions", "workflow", "proof", "review", "connectors"];
const belowClient = ["cluster", "steps", ...agentWing, ...workflowWing, ...ground];

const mayImport = {
  cli: ["service", "client", "testing", ...belowClient],
  service: ["client", ...belowClient],
  client: ["testing", ...belowClient],
  cluster: ["workflow", ...ground],
  steps: [...agentWing, ...workflowWing, ...ground],
  agent: ["tools", "models", ...ground],
  tools: ground,
  models: ["core"],
  definitions: ["workflow", "review", "connectors", ...ground],
  review: ground,
  connectors: ground,
  proof: ["workflow", ...ground],
  workflow: ground,
  workspace: ["core"],
  store: ["core", "telemetry"],
  telemetry: ["core"],
  testing: ["core"],
  core: [],
};

const interpreter = "^src/workflow/(interpreter|dispatcher|schedule|host|replaying-host|step|step-path)\\.ts$";

module.exports = {
  forbidden: [
    ...Object.entries(mayImport).map(([folder, allowed]) => ({
      name: `${folder}-imports-down`,
      severity: "error",
      from: { path: `^src/${folder}/` },
      to: {
        path: "^src/",
        pathNot: `^src/(${[folder, ...allowed].join("|")})/`,
        // Spans are a view of the journals, so they are written against the types of every wing's events.
        ...(folder === "telemetry" && { dependencyTypesNot: ["type-only"] }),
      },
    })),
    {
      name: "every-folder-has-a-place",
      severity: "error",
      from: { path: "^src/[^/]+/", pathNot: `^src/(${Object.keys(mayImport).join("|")})/` },
      to: {},
    },
    {
      name: "interpreter-is-pure",
      severity: "error",
      from: { path: interpreter },
      to: { pathNot: interpreter, dependencyTypesNot: ["type-only"] },
    },
    {
      name: "no-cycles",
      severity: "error",
      from: {},
      to: { circular: true, viaOnly: { dependencyTypesNot: ["type-only"] } },
    },
    {
      name: "no-dev-dependencies",
      severity: "error",
      from: {},
      to: {
        dependencyTypes: ["npm-dev"],
        dependencyTypesNot: ["type-only", "npm-peer"],
        // The build bundles these.
        pathNot: [
          "node_modules/(@modelcontextprotocol/(client|server)|@agentclientprotocol/sdk)/",
          "node_modules/(@cfworker/json-schema|@pydantic/genai-prices|commander|eventsource-parser)/",
        ],
      },
    },
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    exclude: { path: "\\.test\\.ts$" },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: "tsconfig.json" },
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "node", "default"] },
  },
};
