export type { AgentRunResult, QueryResult, ResultSubtype, SDKMessage, SDKResultMessage } from "./agent/events.js";
export type { AgentGate } from "./agent/gate-options.js";
export type { HookConfig, HookEvent, HookInput, HookOutput, HookRegistry } from "./agent/hooks/hooks.js";
export type { SelfImprovementConfig, SelfImprovementResult } from "./agent/improvement/options.js";
export type { AgentJobCompletion, AgentJobKind, AgentJobRecord, AgentJobStatus } from "./agent/jobs/jobs.js";
export type { AgentJobSummary } from "./agent/jobs/summary.js";
export type { ListMemoriesOptions, MemoryInput, MemoryQuery } from "./agent/memory/inputs.js";
export type { MemoryConfig } from "./agent/memory/options.js";
export type { AgentOptions, PlaceOptions, SettingSource } from "./agent/options.js";
export type { AutonomyMode, CanUseTool, PermissionMode, PermissionResult } from "./agent/permissions.js";
export type { RuntimeProfile, WorkflowMode } from "./agent/profiles/table.js";
export type { Prompt } from "./agent/prompt.js";
export type { OnPlan, OnQuestion, Plan, PlanDecision, Question } from "./agent/session-tools/options.js";
export type { ForkSessionOptions, ListSessionsOptions, SessionInfo } from "./agent/sessions.js";
export type { SkillOptions } from "./agent/skills/get-skills.js";
export type { Skill, SkillDefinition } from "./agent/skills/skill.js";
export type { OutputFormat } from "./agent/structured-output.js";
export type { AgentDefinition } from "./agent/subagents/definitions.js";
export type { ToolsetName } from "./agent/toolbox/toolsets.js";
export type { AgentRunTrace } from "./agent/trace.js";
export type { Agent, PromptOptions, RunInput } from "./client/agent.js";
export type { DirectToolContext } from "./client/base-tools.js";
export type { BenchmarkOptions, BenchmarkReport } from "./client/benchmarks/benchmarks.js";
export type { CustomAgentContext, CustomAgentHandler } from "./client/define-agent.js";
export type { DoctorCheck, DoctorReport } from "./client/doctor/check.js";
export type { FixOptions } from "./client/fix/fix.js";
export type { Issue, IssueSource } from "./client/issues/normalize-issue.js";
export type { IssueWorkflowInput, IssueWorkflowOptions } from "./client/issues/options.js";
export type { IssueFinding, IssueWorkflowRun } from "./client/issues/record.js";
export type { AgentJobStoreOptions, CreateAgentJobInput, ListAgentJobsOptions } from "./client/jobs/jobs.js";
export type { DelegationOptions } from "./client/jobs/without-agent.js";
export type { Recording } from "./client/replay/recording.js";
export type { Divergence } from "./client/replay/referee.js";
export type { ReplayOptions } from "./client/replay/replay.js";
export type { ReplayReport } from "./client/replay/run-replay.js";
export type { ImprovementCandidate } from "./client/retro/lessons.js";
export type {
  RetroAttempt,
  RetroCycleInput,
  RetroEvaluationInput,
  RetroLoopInput,
  RetroVerificationInput,
} from "./client/retro/options.js";
export type { SkillRetroEvaluatorOptions } from "./client/retro/skill-evaluator.js";
export type { ExecutionInput, ExecutionOptions } from "./client/review/call.js";
export type { PipelineHandle, ReviewClient } from "./client/review/client.js";
export type { ClientConfig } from "./client/review/config.js";
export type { WorkflowEvent } from "./client/runs/events.js";
export type { WorkflowHandle } from "./client/runs/handle.js";
export type { ApprovalDecision, ResumeOptions, WorkflowOptions } from "./client/runs/options.js";
export type { RunReport, StepReport } from "./client/runs/report.js";
export type { ProofVerification, VerifyOptions } from "./client/verify-proof.js";
export type { WorkerHandle, WorkerOptions } from "./client/worker/options.js";
export type {
  Action as ConnectorAction,
  Connector,
  ConnectorContext,
  Delivered as ConnectorDelivered,
  Fetched as ConnectorFetched,
  Http as ConnectorHttp,
  HttpRequest as ConnectorRequest,
  HttpResponse as ConnectorResponse,
  Notice as ConnectorNotice,
  WriteContext as ConnectorWriteContext,
} from "./connectors/frame/connector.js";
export type {
  ApiType,
  AssistantMessage,
  ImageBlock,
  Message,
  TextBlock,
  ThinkingBlock,
  ToolResultBlock,
  ToolUseBlock,
  UserMessage,
} from "./core/messages.js";
export type { Evidence, QualityGate, QualityGatePolicy, QualityGateResult } from "./core/quality-gates.js";
export type {
  RetroAction,
  RetroComparison,
  RetroCycleResult,
  RetroEvaluator,
  RetroEvaluatorContext,
  RetroFinding,
  RetroFindingInput,
  RetroGate,
  RetroLoopResult,
  RetroPolicy,
  RetroRunResult,
  RetroScores,
  RetroTarget,
  RetroVerificationResult,
  RetroWorkstream,
} from "./core/retro.js";
export type { Usage } from "./core/spend.js";
export type { WorkflowServiceConfig } from "./definitions/contract/config.js";
export type { WorkflowContract } from "./definitions/contract/contract.js";
export type { DispatchIssue, Selection as DispatchSelection } from "./definitions/contract/policy.js";
export type { ContractProblem } from "./definitions/contract/section.js";
export type { DefinitionSummary } from "./definitions/registry/summary.js";
export type { ReviewerDefinition } from "./definitions/udl/agent/schema.js";
export type { CommandDefinition } from "./definitions/udl/flows/command.js";
export type { PipelineDefinition } from "./definitions/udl/flows/pipeline.js";
export type { WorkflowDefinition } from "./definitions/udl/flows/workflow.js";
export type {
  CreateMessageParams,
  CreateMessageResponse,
  LLMProvider,
  ProviderOptions,
} from "./models/create-provider.js";
export type { ModelInfo } from "./models/describe-model.js";
export type { ListModelsOptions, ModelAlias } from "./models/list-models.js";
export type { CatalogEntry, Effort, ModelChoice, ModelOptions, ThinkingConfig } from "./models/model.js";
export type { ProofOfWork } from "./proof/attest/proof-of-work.js";
export type { ProofOfWorkInput } from "./proof/attest/proof-of-work-input.js";
export type { ProofStatement } from "./proof/attest/statement.js";
export type { GateEvidence } from "./proof/evidence.js";
export type { DecisionVocabularyMap } from "./review/decisions.js";
export type { AgentType, DefinitionType, ResolvedDefinition, Thresholds } from "./review/definition.js";
export type {
  AgentResult,
  AnalysisSummary,
  CommandResult,
  Completeness,
  DecisionCategory,
  DegradationMarker,
  DegradationPhase,
  DegradationSeverity,
  ExecutionMetrics,
  PhaseResult,
  PipelineResult,
  Recommendation,
  ReviewResult,
  StageResult,
  WorkflowResult,
} from "./review/result.js";
export type { RetroActionInput } from "./review/retro/decide.js";
export type {
  FindingState,
  HistoryEntry,
  Submission,
  SubmissionPreview,
  TrackedFinding,
  TrackedRun,
} from "./review/tracking/types.js";
export type { Runner, RunnerContext } from "./steps/uses-step.js";
export type { CustomAgentRequest, CustomAgentResult } from "./steps/workers/custom/protocol.js";
export type { MemoryEntry, MemoryScope, MemoryType } from "./store/memory/entry.js";
export type { StoreOptions } from "./store/store-options.js";
export type { ToolConfig } from "./tools/define-tool.js";
export type { LanguageServerConfig } from "./tools/lsp/options.js";
export type {
  McpHttpServerConfig,
  McpSdkServerConfig,
  McpServerConfig,
  McpStdioServerConfig,
} from "./tools/mcp/config.js";
export type { ToolContext, ToolDefinition, ToolResult, ToolSafety } from "./tools/tool.js";
export type { WebFetchSettings, WebSearchSettings } from "./tools/web/options.js";
export type { CallToolResult, ToolExtras } from "./tools/zod-tool.js";
export type { ProofStatus, RunStatus } from "./workflow/run-events.js";
export type { Workflow } from "./workflow/schema.js";
export type { Handoff, StepStatus } from "./workflow/step.js";
export type { SandboxSettings } from "./workspace/sandbox/sandbox.js";
