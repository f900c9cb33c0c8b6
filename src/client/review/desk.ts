import { resolvePlace } from "../../agent/setup.js";
import { Deadline } from "../../core/deadline.js";
import { childEnvironment } from "../../core/environment.js";
import { ConfigurationError, messageOf } from "../../core/errors.js";
import type { Registry } from "../../definitions/registry/registry.js";
import type { DefinitionType } from "../../review/definition.js";
import { SubmissionError } from "../../review/errors.js";
import { agentResultsOf, type ReviewResult } from "../../review/result.js";
import { defaultProject } from "../../review/tracking/default-project.js";
import type { Tracker } from "../../review/tracking/tracker.js";
import type { Submission } from "../../review/tracking/types.js";
import { openRegistry } from "../registry/open-registry.js";
import { type ExecutionInput, type ExecutionOptions, requestOf } from "./call.js";
import type { SettledConfig } from "./config.js";
import { throwIfFaulty } from "./faults.js";
import { openTracker } from "./open-tracker.js";
import type { ReviewHandle, Sequel } from "./request.js";
import { startAgent } from "./start-agent.js";
import { startFlow } from "./start-flow.js";

/** With tracking on, a result says what it did to the project's findings. */
export type Tracked<Result> = Result & Pick<Submission, "dashboardUrl"> & { readonly tracking?: Submission };

/** What is behind a client, loaded by its first call. */
export class Desk {
  readonly registry: Registry;
  private readonly config: SettledConfig;

  constructor(config: SettledConfig) {
    this.config = config;
    this.registry = openRegistry({ ...config.run, ...config.run.reviewers });
  }

  /** The result is as the engine gave it: neither tracked nor checked for a crash. */
  async begin(
    ref: string,
    types: readonly DefinitionType[] | undefined,
    input: string | ExecutionInput,
    options: ExecutionOptions,
    flags?: Sequel["flags"],
  ): Promise<ReviewHandle> {
    if (typeof ref !== "string" || !ref.trim())
      throw new ConfigurationError('The first argument must name a definition, as in "code-validator".');
    const request = requestOf(input, options, this.config);
    const { expectedHash, expectedPromptHash } = options;
    const definition = await this.registry.resolve(ref, { types, expectedHash, expectedPromptHash });
    const { abortController: outer } = this.config.run;

    const abortController = new AbortController();
    const links = [outer, options.abortController].map((each) => new Deadline(each?.signal));
    for (const { signal } of links) {
      if (signal.aborted) abortController.abort();
      signal.addEventListener("abort", () => abortController.abort());
    }
    const unlink = (): void => links.forEach((link) => void link.dispose());
    const run = { ...this.config.run, abortController };
    const { reviewer, warnings } = definition;
    const sequel: Sequel = {
      isTracking: options.trackResults ?? this.config.isTracking,
      hasServer: this.config.hasServer,
      project: options.project ?? this.config.project,
      flags,
    };
    const starting: Promise<ReviewHandle> = reviewer
      ? startAgent({ ...reviewer, warnings: [...new Set([...reviewer.warnings, ...warnings])] }, request, run, sequel)
      : startFlow(definition, request, this.registry.resolve, run, sequel);
    const handle = await starting.catch((error: unknown) => {
      unlink();
      // The step that it names is of our making.
      throw error instanceof ConfigurationError && error.cause instanceof ConfigurationError ? error.cause : error;
    });
    void handle.wait().then(unlink, unlink);
    if (this.config.isDebugging) void debug(handle);
    return handle;
  }

  async start(...call: Parameters<Desk["begin"]>): Promise<ReviewHandle<Tracked<ReviewResult>>> {
    const [, , , options] = call;
    const handle = await this.begin(...call);
    // Tracked when it ends, whether or not anybody waits for it.
    const done = handle.wait().then((result) => {
      throwIfFaulty(result, options);
      return this.track(result, options);
    });
    done.catch(() => {});
    return { ...handle, wait: () => done, cancel: () => handle.cancel().then(() => done) };
  }

  /** A review that is paid for is not lost because it could not be tracked. */
  async track(result: ReviewResult, options: ExecutionOptions): Promise<Tracked<ReviewResult>> {
    if (!(options.trackResults ?? this.config.isTracking)) return result;
    try {
      const project = await this.projectOf(result, options);
      const tracking = await (await this.tracker()).submit(project, result.name, result);
      return { ...result, tracking, ...(tracking.dashboardUrl && { dashboardUrl: tracking.dashboardUrl }) };
    } catch (error) {
      const later = error instanceof SubmissionError ? "" : ` To try again: gatework findings submit ${result.runId}`;
      const warning = `The findings could not be tracked: ${messageOf(error)}${later}`;
      return { ...result, warnings: [...result.warnings, warning] };
    }
  }

  async projectOf(result: ReviewResult, { project }: ExecutionOptions): Promise<string> {
    const { run } = this.config;
    const folder = agentResultsOf(result)[0]?.scope.folder ?? run.cwd;
    return project ?? this.config.project ?? defaultProject(folder, childEnvironment(resolvePlace(run).env));
  }

  tracker(): Promise<Tracker> {
    return openTracker(this.config.run, this.config.dashboardUrl);
  }
}

async function debug(handle: ReviewHandle): Promise<void> {
  try {
    for await (const event of handle.events()) process.stderr.write(`gatework: ${JSON.stringify(event)}\n`);
  } catch {
    // Whoever waits for the result is told.
  }
}
