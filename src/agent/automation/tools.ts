import type { ToolDefinition } from "../../tools/tool.js";
import type { QueryContext } from "../context.js";
import { agentTool, callKeyOf } from "../toolbox/agent-tool.js";
import { namedIn } from "../toolbox/tool-choice.js";
import type { CronRequest } from "./cron.js";
import type { TriggerRequest } from "./remote-trigger.js";

/** What these start outlasts the agent, so it has them only if somebody asked for them. */
const isNamed =
  (name: string) =>
  ({ setup }: QueryContext): boolean =>
    [setup.options, ...setup.toolLimits].some((choice) => namedIn(choice)?.includes(name));

const CronListTool = agentTool<object>({
  name: "CronList",
  description: "List the schedules that agents have made for this folder, with their next and last firing.",
  properties: {},
  required: [],
  isReadOnly: true,
  isOffered: isNamed("CronList"),
  call: async (_, agent) => (await import("./cron.js")).listCrons(agent),
});

const CronDeleteTool = agentTool<{ id: string }>({
  name: "CronDelete",
  description: "Delete a schedule that CronList shows. A run that it has started goes on.",
  properties: { id: { type: "string" } },
  required: ["id"],
  safety: { externalState: true },
  isOffered: isNamed("CronDelete"),
  call: async ({ id }, agent) => (await import("./cron.js")).deleteCron(id, agent),
});

const RemoteTriggerTool = agentTool<TriggerRequest>({
  name: "RemoteTrigger",
  description: "Start a workflow, by name, on the configured Gatework server. Returns the run's id without waiting.",
  properties: {
    workflow: { type: "string" },
    inputs: { type: "object" },
    message: { type: "string", description: "A task that every agent of the run is given" },
  },
  required: ["workflow"],
  safety: { network: true, externalState: true },
  isOffered: isNamed("RemoteTrigger"),
  call: async (request, agent, { abortSignal }) =>
    (await import("./remote-trigger.js")).triggerRun(request, agent, abortSignal),
});

/** A scheduled agent can have the `others` and see or end schedules. It can start nothing that outlasts it. */
export function automationTools(others: readonly ToolDefinition[]): ToolDefinition[] {
  const heritable = [...others, CronListTool, CronDeleteTool];
  const create = agentTool<CronRequest>({
    name: "CronCreate",
    description:
      "Schedule a prompt. Each firing is a new agent in this folder, with at most your permissions and none of this " +
      "conversation. It fires only while `gatework serve` is running in this folder: tell the user so.",
    properties: {
      cron: { type: "string", description: "Minute, hour, day, month, weekday. At most every 5 minutes" },
      prompt: { type: "string", maxLength: 20_000, description: "The whole task" },
      timezone: { type: "string", description: "An IANA name. Default: this machine's" },
      once: { type: "boolean", description: "Fire only at the next match" },
    },
    required: ["cron", "prompt"],
    safety: { externalState: true },
    isOffered: isNamed("CronCreate"),
    call: async (request, agent, context) =>
      (await import("./cron.js")).createCron(request, agent, callKeyOf(context), heritable),
  });
  return [create, CronListTool, CronDeleteTool, RemoteTriggerTool];
}
