import type { VNode } from "preact";
import type { RunSummary } from "../../../src/client/runs/report.js";
import { go } from "../../lib/address.js";
import { withQuery } from "../../lib/api.js";
import { dollars, label } from "../../lib/format.js";
import { useLoad } from "../../lib/use-load.js";
import { Command } from "../../ui/copy.js";
import { Icon } from "../../ui/icon.js";
import { Choices, PageHead } from "../../ui/page.js";
import { Empty, Loaded } from "../../ui/states.js";
import { Status, statusOfRun } from "../../ui/status.js";
import { type Column, Table } from "../../ui/table.js";
import { When } from "../../ui/when.js";
import { StartRun } from "./start-run.js";

const PAGE_SIZE = 25;
const STATUSES = ["running", "waiting", "passed", "failed", "cancelled"];

const COLUMNS: readonly Column<RunSummary>[] = [
  { name: "Status", cell: (run) => <Status of={statusOfRun(run)} /> },
  {
    name: "Run",
    look: "main",
    cell: (run) => (
      <>
        <a class="row-link text" href={`/runs/${run.id}`}>
          {run.title || run.workflow}
        </a>
        <span class="muted small clip">
          {run.workflow}{" "}
          <span class="wide" title={run.cwd}>
            in {run.cwd.split("/").at(-1) || "/"}
          </span>{" "}
          · <code class="wide">{run.id}</code>
          <span class="narrow">
            <When at={run.started_at} />
          </span>
        </span>
      </>
    ),
  },
  { name: "Started by", look: "wide", cell: (run) => <span class="muted">{starterOf(run)}</span> },
  { name: "Started", look: "wide", cell: (run) => <When at={run.started_at} /> },
  {
    name: "Cost",
    look: "number",
    cell: (run) => (run.status === "running" ? <span class="muted">counting</span> : dollars(run.total_cost_usd)),
  },
];

function starterOf({ trigger }: RunSummary): string {
  if (!trigger) return "CLI or library";
  return trigger.kind === "api" || trigger.kind === "mcp" ? trigger.kind.toUpperCase() : label(trigger.kind);
}

export function RunsPage({ query }: { query: URLSearchParams }): VNode {
  const [status, after] = [query.get("status"), query.get("after")];
  // One more than is shown tells whether there is another page.
  const runs = useLoad<RunSummary[]>(withQuery("/api/runs", { limit: PAGE_SIZE + 1, status, after }), {
    everyMs: 2000,
  });
  const filters = [null, ...STATUSES].map((choice) => ({
    text: label(choice ?? "all"),
    href: withQuery("/runs", { status: choice }),
    isCurrent: choice === status,
  }));
  const start = (
    <a class="button primary" href="/runs?start">
      <Icon name="plus" />
      Start a run
    </a>
  );
  return (
    <>
      <PageHead title="Runs" below="What your agents are doing, and what the gates made of it." actions={start} />
      <Choices name="Status" look="segments" of={filters} />
      <Loaded from={runs}>
        {(rows) => (
          <>
            {rows.length === 0 ? (
              <NoRuns status={status} isPaged={after !== null} />
            ) : (
              <div class="card">
                <Table name="Runs" columns={COLUMNS} rows={rows.slice(0, PAGE_SIZE)} keyOf={(run) => run.id} />
              </div>
            )}
            <div class="row end">
              {after && (
                <a class="button" href={withQuery("/runs", { status })}>
                  Newest
                </a>
              )}
              {rows.length > PAGE_SIZE && (
                <a class="button" href={withQuery("/runs", { status, after: rows[PAGE_SIZE - 1]?.id })}>
                  Older
                  <Icon name="chevron" />
                </a>
              )}
            </div>
          </>
        )}
      </Loaded>
      {query.has("start") && <StartRun first={query.get("start")} onClose={() => go("/runs", { replace: true })} />}
    </>
  );
}

function NoRuns({ status, isPaged }: { status: string | null; isPaged: boolean }): VNode {
  if (status || isPaged)
    return (
      <Empty icon="runs" title={`No ${isPaged ? "older" : status} runs`}>
        <a href="/runs">Show all runs</a>
      </Empty>
    );
  return (
    <Empty icon="runs" title="No runs yet">
      <p>Start a workflow here, or run one in a terminal. Both show up in this list as they happen.</p>
      <Command>gatework fix "Make the failing test pass"</Command>
    </Empty>
  );
}
