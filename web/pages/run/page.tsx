import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import { ApiError } from "../../lib/api.js";
import { compact, dollars, duration, label } from "../../lib/format.js";
import { Choices, Facts, PageHead } from "../../ui/page.js";
import { Loaded, Notice } from "../../ui/states.js";
import { Status, statusOfRun } from "../../ui/status.js";
import { When } from "../../ui/when.js";
import { RunActions } from "./actions.js";
import { Approval } from "./approval.js";
import { Diff } from "./diff.js";
import { Gates } from "./gates.js";
import { Overview } from "./overview.js";
import { Proof } from "./proof.js";
import { Transcript } from "./transcript.js";
import { type RunView, useLiveRun } from "./use-live-run.js";

const TABS = new Map<string, (view: RunView) => VNode>([
  ["overview", Overview],
  ["transcript", Transcript],
  ["gates", Gates],
  ["diff", Diff],
  ["proof", Proof],
]);

export function RunPage({ id, tab = "", query }: { id: string; tab?: string; query: URLSearchParams }): VNode {
  const live = useLiveRun(id);
  const { data: run } = live;
  const status = useRef<HTMLSpanElement>(null);
  const current = TABS.has(tab) ? tab : "overview";
  const Tab = TABS.get(current) ?? Overview;
  // The button that had the focus is about to go.
  const onActed = (): void => {
    status.current?.focus();
    live.reload();
  };
  const back = (
    <a class="small back" href="/runs">
      All runs
    </a>
  );
  if (live.error instanceof ApiError && live.error.status === 404)
    return (
      <PageHead title="There is no such run" above={back} below="Check the link. An old run may have been pruned." />
    );
  const about = run && (
    <>
      <span ref={status} role="status" tabIndex={-1} class="run-status">
        <Status of={statusOfRun(run)} />
      </span>
      <span class="text">{run.workflow}</span>
      <code class="text">{run.id}</code>
      <When at={run.started_at} />
    </>
  );
  return (
    <>
      <PageHead
        title={run ? run.title || run.workflow : "Run"}
        above={back}
        below={about}
        actions={run && <RunActions run={run} onActed={onActed} />}
      />
      <Loaded from={live}>
        {(run) => (
          <>
            {run.waiting.map((waiter) =>
              waiter.reason === "approval" ? (
                <Approval key={waiter.step} runId={run.id} waiter={waiter} onActed={onActed} />
              ) : (
                <Notice key={waiter.step} tone="warn">
                  {waiter.step} waits for quota. Resume the run once there is more. {waiter.message}
                </Notice>
              ),
            )}
            {run.errors.length > 0 && <Notice tone="bad">{run.errors.join("\n")}</Notice>}
            <Facts
              look="figures"
              of={{
                Cost: dollars(run.total_cost_usd),
                "Time at work": duration(run.duration_ms),
                Tokens: compact(Object.values(run.usage).reduce((sum, count) => sum + count, 0)),
                Proof: label(run.proof_status ?? (["running", "waiting"].includes(run.status) ? "pending" : "none")),
              }}
            />
            <Choices
              name="Parts of the run"
              look="tabs"
              of={[...TABS.keys()].map((name) => ({
                text: label(name),
                href: name === "overview" ? `/runs/${id}` : `/runs/${id}/${name}`,
                isCurrent: name === current,
              }))}
            />
            <Tab run={run} version={live.version} query={query} />
          </>
        )}
      </Loaded>
    </>
  );
}
