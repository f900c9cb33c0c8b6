export { createHookRegistry } from "./agent/hooks/hooks.js";
export { deleteMemory, getMemory, listMemories, queryMemories, saveMemory } from "./agent/memory/memories.js";
export { applyRuntimeProfile, getAllRuntimeProfiles, getRuntimeProfile } from "./agent/profiles/profiles.js";
export { forkSession, getSessionMessages, listSessions } from "./agent/sessions.js";
export { getAllSkills, getSkill } from "./agent/skills/get-skills.js";
export { registerSkill, unregisterSkill } from "./agent/skills/registry.js";
export { clearAgents, registerAgents } from "./agent/subagents/definitions.js";
export { getToolsetTools, isToolsetName, TOOLSET_NAMES } from "./agent/toolbox/toolsets.js";
export { createAgent, query, run } from "./client/agent.js";
export {
  AgentJobGetTool,
  AgentJobListTool,
  AgentJobStopTool,
  AgentTool,
  getAllBaseTools,
  SkillTool,
} from "./client/base-tools.js";
export { runBenchmarks } from "./client/benchmarks/benchmarks.js";
export { defineAgent } from "./client/define-agent.js";
export { doctor } from "./client/doctor.js";
export { fix } from "./client/fix/fix.js";
export {
  createIssueWorkflowRun,
  listIssueWorkflowRuns,
  loadIssueWorkflowRun,
  runIssueWorkflow,
  stopIssueWorkflowRun,
} from "./client/issues/issue-workflow.js";
export { normalizeIssueInput } from "./client/issues/normalize-issue.js";
export {
  clearAgentJobs,
  createAgentJob,
  getAgentJob,
  listAgentJobs,
  resumeAgentJob,
  stopAgentJob,
  summarizeAgentJobs,
  waitForAgentJob,
} from "./client/jobs/jobs.js";
export { exportReplay, replayWorkflow } from "./client/replay/replay.js";
export { createDefaultRetroEvaluators } from "./client/retro/default-evaluators.js";
export {
  loadRetroCycle,
  loadRetroRun,
  runRetroCycle,
  runRetroEvaluation,
  runRetroLoop,
  runRetroVerification,
  saveRetroCycle,
  saveRetroRun,
} from "./client/retro/retro.js";
export { extractRunImprovementCandidates, runSelfImprovement } from "./client/retro/self-improvement.js";
export { createSkillRetroEvaluator } from "./client/retro/skill-evaluator.js";
export { createClient } from "./client/review/client.js";
export { verifyProof } from "./client/verify.js";
export { startWorker } from "./client/worker.js";
export { cancelWorkflow, getWorkflowRun, resumeWorkflow, runWorkflow, startWorkflow } from "./client/workflow.js";
export { defineConnector } from "./connectors/frame/shape.js";
export { resolveWorkflowServiceConfig } from "./definitions/contract/config.js";
export { loadWorkflowDefinition } from "./definitions/contract/contract.js";
export {
  calculateRetryDelayMs,
  selectDispatchCandidates,
  shouldReleaseIssueForState,
} from "./definitions/contract/policy.js";
export { renderWorkflowPrompt } from "./definitions/contract/prompt.js";
export { validateWorkflowDispatchConfig } from "./definitions/contract/validate.js";
export { splitRef as parseRef } from "./definitions/registry/split-ref.js";
export * from "./errors.js";
export { setMaxConcurrentCalls } from "./models/call-limit.js";
export { createProvider } from "./models/create-provider.js";
export { describeModel } from "./models/describe-model.js";
export { listAliases, listModels } from "./models/list-models.js";
export { createProofOfWork } from "./proof/attest/proof-of-work.js";
export {
  DEFAULT_GATE_THRESHOLD,
  DEFAULT_MAX_STEPS,
  DEFAULT_MAX_TOKENS,
  DEFAULT_PASS_THRESHOLD,
  DEFAULT_WARN_THRESHOLD,
  STARTER_DEFINITIONS_DIR,
} from "./review/constants.js";
export { buildVocabularyMap, classifyDecision } from "./review/decisions.js";
export { deriveCompleteness, resolutionMarkersFromLegacy } from "./review/markers.js";
export { compareRetroRuns } from "./review/retro/compare.js";
export { decideRetroAction } from "./review/retro/decide.js";
export { normalizeFindings, planUpgrades, scoreFindings } from "./review/retro/findings.js";
export { BashTool } from "./tools/bash.js";
export { defineTool } from "./tools/define-tool.js";
export { EditTool } from "./tools/edit.js";
export { GlobTool } from "./tools/glob.js";
export { GrepTool } from "./tools/grep.js";
export { LSPTool } from "./tools/lsp/lsp-tool.js";
export { createSdkMcpServer } from "./tools/mcp/config.js";
export { NotebookEditTool } from "./tools/notebook/notebook-edit.js";
export { ReadTool } from "./tools/read.js";
export { WebFetchTool, WebSearchTool } from "./tools/web/web-tools.js";
export { WriteTool } from "./tools/write.js";
export { tool } from "./tools/zod-tool.js";
export type * from "./types.js";
