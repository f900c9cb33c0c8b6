# For each row of docs/limits.md, where its figures come from and what tests it. test/docs-limits.test.ts reads this.
# A figure is a file and the text that its number follows there, then after "=>" any sum that makes the page's of it.
# A test is a file, and perhaps a part of a title in it.
Model calls for one prompt:
  figures:
    - src/agent/setup.ts DEFAULT_MAX_TURNS
  tests:
    - src/agent/authorise.test.ts a Stop hook sends the agent back to work, within its turns
Answers that do not fit `outputFormat`:
  figures:
    - src/agent/decide-next.ts MAX_OUTPUT_FAULTS => n + 1
  tests:
    - src/agent/decide-next.test.ts prose is never success
A conversation's history:
  figures:
    - src/agent/compaction.ts CROWDED
  tests:
    - src/agent/compaction.test.ts a long task never overflows a known window
Model calls in flight in a process:
  figures:
    - src/models/call-limit.ts DEFAULT_LIMIT
  tests:
    - src/models/call-limit.test.ts
Attempts at a model call:
  figures:
    - "src/models/retry.ts rate_limit:"
    - src/models/retry.ts stall
  tests:
    - src/models/retry.test.ts
A wait that a provider asks for:
  figures:
    - src/models/call-limit.ts MAX_RETRY_AFTER_MS
  tests:
    - src/models/ask.test.ts
Silence in a model's reply:
  figures:
    - src/models/candidate.ts DEFAULT_IDLE_TIMEOUT_MS
  tests:
    - src/core/http.test.ts silence ends in a stall
    - src/core/http.test.ts endless keep-alives end in a stall
One response of a built-in model API:
  figures:
    - src/core/http-call.ts MAX_RESPONSE_LENGTH
  tests:
    - src/core/http.test.ts a response that never ends is cut off
Nesting of a model's JSON:
  figures:
    - src/core/values.ts MAX_JSON_DEPTH
  tests:
    - src/models/read-response.test.ts arguments that are nested too deep
An image:
  figures:
    - src/core/image.ts MAX_IMAGE_BYTES
    - src/core/image.ts MAX_SIDE_PIXELS
  tests:
    - src/core/image.test.ts
"`settings.json`, `.mcp.json`":
  figures:
    - src/core/read-json-file.ts MAX_BYTES
  tests:
    - src/agent/settings.test.ts a file that is huge, or never ends
"`AGENTS.md` and its kin":
  figures:
    - src/agent/system-prompt.ts MAX_INSTRUCTION_BYTES
    - src/agent/system-prompt.ts MAX_FILE_BYTES
  tests:
    - src/agent/settings.test.ts long instructions are cut
A hook:
  figures:
    - src/agent/hooks/read-config.ts DEFAULT_TIMEOUT_MS
  tests:
    - src/agent/hooks/hooks.test.ts
"`canUseTool`, `onPlan`":
  figures:
    - src/agent/authorise.ts DEFAULT_PERMISSION_TIMEOUT_MS
  tests:
    - src/agent/authorise.test.ts
    - src/agent/session-tools/plan/plan-mode.test.ts
"`onQuestion`":
  figures:
    - src/agent/session-tools/questions/ask.ts DEFAULT_TIMEOUT_MS
  tests:
    - src/agent/session-tools/questions/ask.test.ts
A `SKILL.md`:
  figures:
    - src/agent/skills/skill-file.ts MAX_FILE_BYTES
  tests:
    - src/agent/skills/catalog.test.ts
Skills listed in the prompt:
  figures:
    - src/agent/skills/listing.ts MAX_LIST_BYTES
  tests:
    - src/agent/skills/listing.test.ts
A memory:
  figures:
    - "src/agent/memory/inputs.ts title: textUpTo("
    - "src/agent/memory/inputs.ts content: textUpTo("
    - src/agent/memory/inputs.ts Array.isArray(value) && value.length
  tests:
    - src/agent/memory/memories.test.ts
Levels of subagents:
  figures:
    - src/agent/subagents/definitions.ts DEFAULT_DEPTH
  tests:
    - test/subagents.test.ts
A team of agents:
  figures:
    - src/agent/subagents/team-tools.ts MAX_MEMBERS
    - src/agent/subagents/team.ts MAX_WAKINGS
  tests:
    - test/agent-teams.test.ts
Background jobs of an agent:
  figures:
    - src/agent/subagents/crew.ts MAX_RUNNING_JOBS
  tests:
    - test/jobs.test.ts an agent has at most 16 jobs running
Background commands of an agent:
  figures:
    - src/agent/session-tools/tasks/commands.ts MAX_RUNNING
  tests:
    - src/agent/session-tools/tasks/commands.test.ts
Schedules that agents make:
  figures:
    - src/agent/automation/cron.ts MAX_SCHEDULES
    - src/agent/automation/cron.ts MIN_GAP_MS
  tests:
    - src/agent/automation/tools.test.ts
Tool calls side by side:
  figures:
    - src/agent/setup.ts DEFAULT_TOOL_CONCURRENCY
  tests:
    - src/agent/authorise.test.ts
A tool's result:
  figures:
    - src/tools/tool.ts MAX_RESULT_BYTES
  tests:
    - src/agent/compaction.test.ts one result cannot fill a small window
Checking a value against a schema's patterns:
  figures:
    - src/tools/validate-input.ts TIMEOUT_MS
  tests:
    - src/tools/runaway.test.ts
"`Read`":
  figures:
    - src/tools/read.ts DEFAULT_LINES
    - src/tools/read.ts MAX_LINE_LENGTH
  tests:
    - src/tools/read.test.ts following the offsets
A file for `Edit` or `NotebookEdit`:
  figures:
    - src/workspace/text-file.ts MAX_EDIT_BYTES
  tests:
    - src/tools/edit.test.ts a file that is too large
"`Glob` and `Grep`":
  figures:
    - src/tools/glob.ts MAX_FILES
    - src/tools/grep.ts MAX_HITS
    - src/tools/ripgrep.ts TIMEOUT_MS
  tests:
    - src/tools/glob.test.ts
    - src/tools/grep.test.ts
Matching a glob:
  figures:
    - src/tools/ripgrep.ts MATCH_TIMEOUT_MS
  tests:
    - src/tools/runaway.test.ts
Time of a `Bash` command:
  figures:
    - src/tools/bash.ts DEFAULT_TIMEOUT_MS
    - src/tools/bash.ts MAX_TIMEOUT_MS
  tests:
    - src/tools/bash.test.ts a timeout says what to try
Output of a `Bash` command:
  figures:
    - src/tools/bash.ts MAX_OUTPUT_BYTES
  tests:
    - src/tools/bash.test.ts a flood of bytes
What the shell guard follows:
  figures:
    - src/tools/shell-guard/rehearsal.ts MAX_STEPS
    - src/tools/shell-guard/braces.ts MAX_FIELDS
    - src/tools/shell-guard/expand.ts MAX_VALUE_LENGTH
    - src/tools/shell-guard/guard.ts TIMEOUT_MS
  tests:
    - src/tools/shell-guard/guard.test.ts ends in a refusal
    - src/tools/runaway.test.ts
"`WebFetch`":
  figures:
    - src/tools/web/download.ts TIMEOUT_MS
    - src/tools/web/download.ts MAX_REDIRECTS
    - src/tools/web/exchange.ts MAX_DOWNLOAD_BYTES
  tests:
    - src/tools/web/download.test.ts
Converting a web page:
  figures:
    - src/tools/web/read-html.ts TIMEOUT_MS
    - src/tools/web/read-html.ts MAX_HEAP_MB => n << 20
    - src/tools/web/html-to-markdown.ts MAX_DEPTH
  tests:
    - src/tools/web/html-to-markdown.test.ts
"`WebSearch`":
  figures:
    - src/tools/web/search/ask-provider.ts TIMEOUT_MS
  tests:
    - src/tools/web/search/search.test.ts a service that is silent
An MCP server:
  figures:
    - src/tools/mcp/connection.ts DEFAULT_START_TIMEOUT_MS
    - src/tools/mcp/connection.ts DEFAULT_CALL_TIMEOUT_MS
  tests:
    - src/tools/mcp/stdio.test.ts
A language server:
  figures:
    - "src/tools/lsp/servers.ts startupTimeoutMs:"
    - "src/tools/lsp/servers.ts requestTimeoutMs:"
    - src/tools/lsp/source.ts MAX_BYTES
  tests:
    - test/integration/lsp-faults.test.ts
    - src/tools/lsp/lsp-tool.test.ts
A message from such a server:
  figures:
    - src/tools/lsp/connection.ts MAX_MESSAGE_MB => n << 20
    - src/tools/mcp/stdio-transport.ts MAX_MESSAGE_MB => n << 20
  tests:
    - src/tools/mcp/stdio.test.ts
    - src/tools/mcp/http.test.ts
    - test/integration/lsp-faults.test.ts
"A workflow, team, review definition, `WORKFLOW.md`, issue file or lockfile; a team's roles together":
  figures:
    - src/definitions/read-text-file.ts MAX_DEFINITION_BYTES
  tests:
    - src/definitions/read-text-file.test.ts a file over 5 MB
What YAML aliases repeat:
  figures:
    - src/definitions/read-text-file.ts MAX_DEFINITION_BYTES
  tests:
    - src/definitions/read-yaml.test.ts an alias explosion
Nesting of a definition, an input or a step's `data`:
  figures:
    - src/workflow/plain-json.ts MAX_DEPTH
  tests:
    - src/definitions/read-yaml.test.ts a million open brackets
    - test/language.test.ts data that is nested too deeply fails its step, and not the engine
Steps of a workflow:
  figures:
    - src/workflow/schema.ts MAX_STEPS
  tests:
    - src/definitions/load-workflow.test.ts 10,001 steps
Nesting of sub-workflows:
  figures:
    - src/definitions/plan-tree.ts MAX_NESTING
  tests:
    - test/language.test.ts nesting past 16
Uses of sub-workflows:
  figures:
    - src/definitions/plan-tree.ts MAX_USES
  tests:
    - test/language.test.ts a 251st use
Retries of a step:
  figures:
    - 'src/workflow/step-schemas.ts "must be 0 or more").max('
  tests:
    - src/definitions/load-workflow.test.ts 101 retries
A duration, such as a timeout:
  figures:
    - src/core/duration.ts MAX_TIMER_MS => n - (n % 864e5)
  tests:
    - src/core/duration.test.ts
Length of an expression:
  figures:
    - src/workflow/cel.ts MAX_LENGTH
  tests:
    - src/workflow/cel.test.ts a long text
Phases of a team:
  figures:
    - src/definitions/team/team-schema.ts MAX_PHASES
  tests:
    - src/definitions/team/read-team.test.ts 501 phases
Phases, stages or references in one list of a review definition:
  figures:
    - src/definitions/udl/flows/schema-parts.ts MAX_ENTRIES
  tests:
    - src/definitions/udl/flows/read-flow.test.ts a list of over 250 entries is refused
A condition in a review definition:
  figures:
    - src/definitions/udl/flows/parse-condition.ts MAX_LENGTH
  tests:
    - src/definitions/udl/flows/parse-condition.test.ts 512
Rendering the prompt of `WORKFLOW.md`:
  figures:
    - src/definitions/contract/prompt.ts renderLimit
    - src/definitions/contract/prompt.ts memoryLimit
  tests:
    - src/definitions/contract/contract.test.ts a prompt that would never end is stopped
A response of an HTTP registry:
  figures:
    - src/definitions/read-text-file.ts MAX_DEFINITION_BYTES
    - src/definitions/registry/http-get.ts TIMEOUT_MS
    - src/definitions/registry/http-get.ts MAX_REDIRECTS
  tests:
    - src/definitions/registry/http-source.test.ts every exchange is bounded
A git registry:
  figures:
    - src/definitions/registry/git-source.ts MAX_TOTAL_BYTES => n * 5e6
    - src/definitions/registry/git-source.ts TIMEOUT_MS
  tests:
    - src/definitions/registry/git-source.test.ts a repository with too much in it is refused
    - src/definitions/registry/git-source.test.ts a server that never answers is given up on
Time of a step:
  figures:
    - src/workflow/perform-task.ts DEFAULT_TIMEOUT
  tests:
    - test/language.test.ts 16 deep runs, and a step's timeout holds for all that is inside it
Model calls of the built-in agent in one round of a step:
  figures:
    - src/steps/built-in-options.ts DEFAULT_MAX_TURNS
  tests:
    - src/client/workflow.test.ts an agent that runs out of turns fails its step
Answers that do not fit `output_schema`:
  figures:
    - src/steps/assignment.ts MAX_OUTPUT_FAULTS => n + 1
  tests:
    - test/language.test.ts fail if the answer does not fit the schema in three tries
Items of a `for_each`:
  figures:
    - src/workflow/compose.ts DEFAULT_MAX_ITEMS
  tests:
    - test/language.test.ts is bounded in items at once and in all
Time of an expression with a pattern or a loop:
  figures:
    - src/workflow/cel.ts TIMEOUT_MS
  tests:
    - src/workflow/cel.test.ts a pattern that runs away on what was sent
Wait for an approval:
  figures:
    - src/steps/approval-step.ts DEFAULT_TIMEOUT
  tests:
    - test/resume.test.ts a timeout rejects, even if an approval comes after it
Output of a `run` step:
  figures:
    - src/steps/run-step.ts MAX_HANDOFF_BYTES
  tests:
    - src/client/workflow.test.ts output of over 16 MB is cut with a warning
"`$GATEWORK_OUTPUT`":
  figures:
    - src/steps/run-step.ts MAX_HANDOFF_BYTES
  tests:
    - src/client/workflow.test.ts data of over 16 MB
A step's text or data, in the next step's prompt:
  figures:
    - src/steps/briefing.ts MAX_HANDOFF_BYTES
  tests:
    - src/client/workflow.test.ts output of over 16 MB is cut with a warning, and a prompt gets both its ends
Output of any other command:
  figures:
    - src/workspace/process.ts maxOutputBytes =
  tests:
    - src/workspace/process.test.ts endless output keeps its start and end
What Gatework reads from one git command, such as one file:
  figures:
    - src/workspace/git/run-git.ts MAX_OUTPUT_BYTES
  tests:
    - src/workspace/git/run-git.test.ts
A custom agent's manifest:
  figures:
    - src/steps/workers/custom/manifest.ts MAX_BYTES
  tests:
    - src/steps/workers/custom/custom-worker.test.ts a manifest of over 1 MiB is refused
A line from a custom agent:
  figures:
    - src/steps/workers/custom/run-agent.ts MAX_LINE_BYTES
  tests:
    - src/steps/workers/custom/custom-worker.test.ts %s ends as %s
An event from a coding CLI:
  figures:
    - src/steps/workers/cli/run-cli.ts MAX_LINE_BYTES
  tests:
    - src/steps/workers/cli/driver.test.ts an event of over 32 MiB is dropped
Gemini CLI's answer:
  figures:
    - src/steps/workers/cli/gemini.ts MAX_ANSWER_LENGTH
  tests:
    - src/steps/workers/cli/read-events.test.ts an answer that never ends is cut
A replay file:
  figures:
    - src/client/replay/recording.ts MAX_BYTES
  tests:
    - test/replay.test.ts a damaged or newer file is refused
Time of a gate's baseline:
  figures:
    - src/proof/gate/baseline.ts DEFAULT_TIMEOUT_MS
  tests:
    - src/proof/gate/limits.test.ts a check that never ends on the base is stopped, and the run may go on
Comparing one changed test or manifest:
  figures:
    - src/proof/protect/in-time.ts TIMEOUT_MS
  tests:
    - src/proof/protect/in-time.test.ts a file that is too slow or too deep to read is held against the work, by name
Output of a check:
  figures:
    - src/proof/gate/commands.ts MAX_OUTPUT_BYTES
    - src/proof/gate/commands.ts MAX_LOG_BYTES
    - src/proof/gate/commands.ts MAX_FEEDBACK_BYTES
  tests:
    - test/integration/slow-limits.test.ts a check that prints 70 MiB
JUnit files of one check:
  figures:
    - src/proof/gate/junit-files.ts MAX_REPORT_BYTES
  tests:
    - src/proof/gate/junit-files.test.ts a report that is too large is refused, and not passed over for the others
Hidden tests:
  figures:
    - src/proof/gate/hidden-tests.ts MAX_BYTES
  tests:
    - src/proof/gate/limits.test.ts hidden tests of over 100 MB are refused
A judge's replies with no verdict:
  figures:
    - src/steps/judge.ts MAX_ASKS
  tests:
    - test/language.test.ts that only mentions a verdict has given none
A proof or a key for `gatework verify`:
  figures:
    - src/client/verify-files.ts MAX_FILE_BYTES
  tests:
    - test/cli-verify.test.ts a file of over 64 MB is not read
    - src/client/verify-files.test.ts a file of over 64 MB is not read as a proof
A gate under `verify --rerun`:
  figures:
    - src/proof/gate/rerun.ts TIMEOUT_MS
  tests:
    - src/proof/gate/limits.test.ts a gate that never ends when it is repeated fails
Model calls of a reviewer:
  figures:
    - src/review/constants.ts DEFAULT_MAX_STEPS
  tests:
    - test/review-client.test.ts a review that steps or money cut short is partial
Time of a reviewer:
  figures:
    - src/steps/reviewer/options.ts DEFAULT_TIMEOUT_MS
  tests:
    - src/client/review/start-workflow.test.ts no review that is negative, crashed, unreadable or out of time passes
A reviewer's reply:
  figures:
    - src/review/constants.ts DEFAULT_MAX_TOKENS
  tests:
    - src/review/extract.test.ts no cut of a reply is trusted
Diff shown to a reviewer:
  figures:
    - src/review/target/change.ts MAX_DIFF_BYTES
  tests:
    - src/review/target/prepare.test.ts a long diff keeps its small files whole
Findings of one reviewer:
  figures:
    - src/review/judge/findings.ts MAX_FINDINGS
  tests:
    - src/review/judge-review.test.ts a flood keeps its most severe findings
Parts of a review (commands, workflows, phases, stages):
  figures:
    - src/definitions/plan-tree.ts MAX_USES
  tests:
    - src/client/review/start-pipeline.test.ts more than 250 parts are refused
A review sent to a server:
  figures:
    - src/core/server-call.ts MAX_REQUEST_BYTES
  tests:
    - test/team-findings.test.ts a review too large for a server says so
Fixed findings remembered for a project:
  figures:
    - src/review/tracking/ledger.ts MAX_FIXED
  tests:
    - src/review/tracking/correlate.test.ts a ledger forgets only its oldest fixed findings
An answer from a team's server:
  figures:
    - src/core/http-call.ts MAX_RESPONSE_LENGTH
    - src/core/server-call.ts TIMEOUT_MS
  tests:
    - src/core/server-call.test.ts
A retro's evaluator:
  figures:
    - src/client/retro/evaluate.ts DEFAULT_TIMEOUT_MS
  tests:
    - src/client/retro/retro.test.ts an evaluator that throws, hangs or returns nonsense is a finding
Attempts of a retro's loop:
  figures:
    - src/review/retro/decide.ts DEFAULT_MAX_ATTEMPTS
    - src/client/retro/loop.ts DEFAULT_ATTEMPT_TIMEOUT_MS
  tests:
    - src/client/retro/loop.test.ts a verification that keeps failing ends within maxAttempts
    - src/client/retro/loop.test.ts an attempt that throws, runs out of time or is cancelled ends the loop
A connector's answer, other than a download:
  figures:
    - src/connectors/frame/http.ts MAX_BODY_BYTES
  tests:
    - "src/connectors/frame/http.test.ts fault %# names the service"
Pages of a connector's or tracker's list:
  figures:
    - src/connectors/frame/http.ts MAX_PAGES
  tests:
    - src/connectors/frame/http.test.ts paging stops after 200 pages
A connector's retries:
  figures:
    - src/connectors/frame/http.ts MAX_RETRIES
    - src/connectors/frame/http.ts MAX_WAIT_MS
  tests:
    - src/connectors/frame/http.test.ts three times at most
    - "src/connectors/frame/http.test.ts fault %#"
A connector's redirects:
  figures:
    - src/connectors/frame/route.ts MAX_REDIRECTS
  tests:
    - src/connectors/frame/http.test.ts a loop ends
Tries at a write whose answer is lost:
  figures:
    - src/connectors/frame/write-once.ts MAX_TRIES
  tests:
    - src/connectors/frame/write-once.test.ts
Converting a service's HTML or Markdown:
  figures:
    - src/connectors/common/try-converting.ts TIMEOUT_MS
  tests:
    - src/connectors/common/try-converting.test.ts
    - src/connectors/common/note-html.test.ts
A file that a connector sends as text:
  figures:
    - src/steps/connector/deliver.ts MAX_TEXT_BYTES
  tests:
    - test/connector-steps.test.ts a file of over 16 MB is not sent as text
A `curl.get` body:
  figures:
    - "src/connectors/curl/curl.ts minimum: 1, default:"
    - src/connectors/curl/download.ts MAX_TEXT_BYTES
  tests:
    - src/connectors/curl/curl.test.ts a body that is too large
Files sent to an A2A agent:
  figures:
    - src/connectors/mesh/sources.ts MAX_BYTES
  tests:
    - test/integration/connectors/mesh.test.ts
The text of a write to Slack, GitHub or Bitbucket:
  figures:
    - src/connectors/slack/mrkdwn.ts MAX_LENGTH
    - src/connectors/git/github.ts maxBodyLength
    - src/connectors/git/bitbucket.ts maxBodyLength
  tests:
    - src/connectors/slack/mrkdwn.test.ts
    - test/integration/connectors/git.test.ts
A Zendesk comment:
  figures:
    - src/connectors/zendesk/comments.ts MAX_BYTES
  tests:
    - test/integration/connectors/zendesk.test.ts
A HubSpot note:
  figures:
    - src/connectors/hubspot/notes.ts MAX_LENGTH
  tests:
    - test/integration/connectors/hubspot.test.ts
A Datadog event:
  figures:
    - src/connectors/datadog/event-text.ts MAX_LENGTH => n - 10
  tests:
    - src/connectors/datadog/event-text.test.ts
A ticket's runs:
  figures:
    - "src/service/dispatch/terms/own-keys.ts max_attempts:"
    - src/service/dispatch/attempt.ts ROUNDS => n * 3
  tests:
    - src/service/dispatch/dispatch.test.ts a ticket that passed and stays active
A ticket's file:
  figures:
    - src/service/dispatch/trackers/folder.ts MAX_FILE_BYTES
  tests:
    - src/service/dispatch/trackers/folder.test.ts a file over 4 MB
A request's body, webhooks included:
  figures:
    - src/core/server-call.ts MAX_REQUEST_BYTES
  tests:
    - src/service/http/app.test.ts a body over 1 MB gets a 413
Nesting of a request's JSON:
  figures:
    - src/service/http/read-input.ts MAX_DEPTH
  tests:
    - src/service/http/app.test.ts malformed input is a 400
Time for a request to arrive:
  figures:
    - src/service/http/listen.ts headersTimeout
    - src/service/http/listen.ts requestTimeout
  tests:
    - test/integration/slow-limits.test.ts whose headers never end
A server's runs at once:
  figures:
    - 'src/cli/commands/serve.ts "--max-runs <n>"'
  tests:
    - src/service/runs/supervisor.test.ts runs queue in order
A server's queue:
  figures:
    - 'src/cli/commands/serve.ts "--max-queued <n>"'
  tests:
    - src/service/http/app.test.ts a full queue and a server that drains
Runs at once under `gatework mcp`:
  figures:
    - 'src/cli/commands/mcp.ts "--max-runs <n>"'
  tests:
    - test/cli-mcp.test.ts within the limit
Open event streams:
  figures:
    - src/service/http/routes/events.ts MAX_STREAMS
  tests:
    - src/service/http/routes/events.test.ts streams are limited
Chats being answered:
  figures:
    - src/service/chat/chat.ts MAX_CHATS
  tests:
    - src/service/chat/chat.test.ts only so many are answered at once
One chat message:
  figures:
    - src/service/chat/chat.ts maxTurns
    - src/service/chat/chat.ts maxBudgetTokens
    - src/service/chat/chat.ts maxDurationMs
  tests:
    - src/service/chat/chat.test.ts an agent that would never stop is stopped
Deaths of a server's run with no progress:
  figures:
    - src/service/runs/chores.ts MAX_DEATHS_IN_PLACE
  tests:
    - src/service/runs/supervisor.test.ts a run whose server keeps dying
Runs that start one another with `RemoteTrigger`:
  figures:
    - src/service/http/routes/runs.ts MAX_TRIGGER_DEPTH
  tests:
    - src/agent/automation/tools.test.ts stopped five runs deep
A run's diff view:
  figures:
    - src/service/views/diff.ts MAX_FILES
    - src/service/views/diff.ts MAX_PATCH_BYTES
    - src/service/views/diff.ts MAX_TOTAL_LENGTH
  tests:
    - src/service/views/views.test.ts a diff is bounded
Lateness of a schedule's tick:
  figures:
    - src/service/schedules/timer.ts GRACE_MS
  tests:
    - src/service/schedules/timer.test.ts after downtime only the latest tick fires
One firing of an agent's schedule:
  figures:
    - "src/service/schedules/prompt-run.ts { usd:"
    - "src/service/schedules/prompt-run.ts , tokens:"
    - "src/service/schedules/prompt-run.ts , timeMs:"
  tests:
    - src/agent/automation/tools.test.ts a firing gets the lesser of each limit
Age of a Linear or Standard Webhooks delivery:
  figures:
    - src/service/webhooks/signatures.ts MAX_SKEW_MS
  tests:
    - src/service/webhooks/receive.test.ts altered, stale, fresh and retried
Memory of a webhook delivery:
  figures:
    - src/client/prune/survey.ts REDELIVERY_MS
  tests:
    - src/client/prune/prune.test.ts a webhook delivery is remembered
Wait for another process's lock on the embedded store:
  figures:
    - src/store/connection.ts BUSY_TIMEOUT_MS
  tests:
    - test/integration/many-processes.test.ts a write gives up on a lock
Silence of a run's owner on another host, or a stopped one:
  figures:
    - src/store/store.ts LEASE_MS
  tests:
    - test/support/store-contract.ts an owner whose lease ran out
Wait for PostgreSQL:
  figures:
    - src/store/postgres/pool.ts CONNECT_TIMEOUT_MS
    - src/store/postgres/pool.ts ANSWER_TIMEOUT_MS
    - src/store/postgres/database.ts PATIENCE_MS
  tests:
    - test/integration/postgres-faults.test.ts a server that stays away
One value in PostgreSQL, such as a step's result:
  figures:
    - src/store/postgres/postgres-store.ts MAX_BLOB_BYTES
  tests:
    - test/integration/stores-agree.test.ts
Tries at a cluster's step:
  figures:
    - src/cluster/protocol.ts MAX_ATTEMPTS
A cluster run's tasks at once:
  figures:
    - src/client/worker/begin.ts MAX_PARALLEL
Spans that wait for a collector:
  figures:
    - src/telemetry/otlp-sender.ts MAX_QUEUE_BYTES
  tests:
    - src/telemetry/otlp-sender.test.ts the queue drops
The disk is full at the start:
  tests:
    - test/integration/disk-faults.test.ts
The disk fills during a run:
  tests:
    - test/integration/disk-faults.test.ts
The home is read-only:
  tests:
    - test/integration/disk-faults.test.ts
The database is cut short or damaged, or its log (`gatework.db-wal`) is damaged or missing:
  tests:
    - test/integration/damaged-store.test.ts
    - src/store/recover/recover-store.test.ts
The database is of a newer format:
  tests:
    - src/store/open-store.test.ts
"Paths with spaces, accents, quotes, `#`, `%` or `?`":
  tests:
    - test/integration/odd-paths.test.ts
8 processes on one store, some killed:
  tests:
    - test/integration/many-processes.test.ts
