import { untilAbandoned } from "../core/deadline.js";
import { messageOf } from "../core/errors.js";
import type { ToolUseBlock } from "../core/messages.js";
import type { Errand } from "../core/ports.js";
import { suggest } from "../core/suggest.js";
import { MAX_JSON_DEPTH } from "../core/values.js";
import { failure } from "../tools/built-in-tool.js";
import type { ToolDefinition, ToolResult } from "../tools/tool.js";
import { inputProblems } from "../tools/validate-input.js";
import { authorise } from "./authorise.js";
import type { QueryContext } from "./context.js";
import type { OpenCall, QueryState } from "./session-state.js";
import { withCallKey } from "./toolbox/agent-tool.js";
import type { PolicyDecision } from "./trace.js";

const OUTCOME_UNKNOWN = failure("This call was interrupted, outcome unknown. Check what it did before you repeat it.");
const INTERRUPTED = failure("Not run: the run was interrupted first.");

/** Checks, authorises and runs one call. Every ending is a result; it throws only if the journal cannot be written. */
export async function performCall(
  open: OpenCall,
  context: QueryContext,
): Promise<{ result: ToolResult; decision?: PolicyDecision }> {
  const { session, signal, fire } = context;
  const { tools, deferred } = context.toolbox;
  const { call } = open;
  const tool = tools.get(call.name);
  if (open.wasStarted && !tool?.isReadOnly?.(call.input) && !tool?.isResumable) return { result: OUTCOME_UNKNOWN };
  if (!tool) return { result: failure(`There is no tool "${call.name}". ${suggest(call.name, tools.keys())}`) };
  const flaw = flawOf(call, session.state.query);
  if (flaw !== undefined) return { result: failure(flaw) };
  const problems = await inputProblems(tool, call.input);
  if (problems !== undefined) {
    const hint = deferred.has(tool.name) ? ` Its arguments: ${JSON.stringify(tool.inputSchema)}` : "";
    return { result: failure(problems + hint) };
  }
  if (signal.aborted) return { result: INTERRUPTED };

  const { decision, input } = await authorise(tool, call, context);
  if (signal.aborted) return { result: INTERRUPTED };
  const about = { toolName: tool.name, toolInput: input, toolUseId: call.id };
  if (decision.behavior === "deny") {
    await fire({ event: "PermissionDenied", ...about, message: decision.reason });
    return { result: failure(`Permission denied. ${decision.reason}`), decision };
  }

  await session.record({ type: "tool.started", call: open.index });
  const changed: string[] = [];
  const run = (): Promise<ToolResult> => invoke(tool, { ...open, call: { ...call, input } }, context, changed);
  const result = context.setup.redact(await (session.spans?.withinCall(open.index, run) ?? run()));
  const notes: string[] = [];
  for (const filePath of changed) notes.push(...(await fire({ event: "FileChanged", ...about, filePath })).messages);
  const after = result.is_error
    ? ({ event: "PostToolUseFailure", error: result.content } as const)
    : ({ event: "PostToolUse" } as const);
  notes.push(...(await fire({ ...after, ...about, toolOutput: result.content })).messages);
  return {
    result: notes.length > 0 ? { ...result, content: [result.content, ...notes].join("\n\n") } : result,
    decision,
  };
}

function flawOf({ unparsed }: ToolUseBlock, { lastTurn, wrapUp }: QueryState): string | undefined {
  if (wrapUp) return "Not run: the budget is used up.";
  if (lastTurn?.stopReason === "refusal") return "Not run: the reply was withdrawn.";
  if (unparsed === undefined) return undefined;
  return lastTurn?.stopReason === "max_tokens"
    ? "Not run: the output limit cut off this call. Send it again in smaller pieces."
    : `Not run: the arguments were not a valid JSON object, nested at most ${MAX_JSON_DEPTH} deep. If they were cut off, send smaller pieces.`;
}

async function invoke(
  tool: ToolDefinition,
  { index, call: { id, input } }: OpenCall,
  context: QueryContext,
  changed: string[],
): Promise<ToolResult> {
  const { signal } = context;
  const key = `${context.session.state.turnCount}.${index}`;
  let spawned = 0;
  const toolContext = Object.assign(withCallKey(context.toolContext(), key), {
    toolUseId: id,
    async spawn(errand: Errand) {
      // One call may start several, and a key that was used before would give that one's answer again.
      const own = spawned++ === 0 ? key : `${key}.${spawned}`;
      return (await context.crew()).spawn(errand, own, id);
    },
    onFileChanged: (path: string) => void changed.push(path),
  });
  try {
    // A copy, because the original is part of the history and must not change.
    const result: ToolResult | undefined = await untilAbandoned(tool.call(structuredClone(input), toolContext), signal);
    // A hand-written tool can return anything, and one bad entry would spoil every later request.
    if (typeof result?.content !== "string") throw new Error("it must return { content: string }. Use defineTool.");
    return result;
  } catch (error) {
    return signal.aborted ? OUTCOME_UNKNOWN : failure(`${tool.name} failed: ${messageOf(error)}`);
  }
}
