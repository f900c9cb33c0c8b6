import type { VNode } from "preact";
import type { ModelSpend, SpendReport, SpendTotal } from "../../../src/client/spend/read-spend.js";
import { withQuery } from "../../lib/api.js";
import { compact, counted, dayName, dollars } from "../../lib/format.js";
import { useLoad } from "../../lib/use-load.js";
import { Swatch } from "../../ui/chart.js";
import { Card, Choices, Facts, PageHead } from "../../ui/page.js";
import { Empty, Loaded, Notice } from "../../ui/states.js";
import { type Column, Table } from "../../ui/table.js";
import { DayChart } from "./day-chart.js";

const SPANS = ["7", "30", "90"];

function costOf({ cost_usd, known_cost_usd }: SpendTotal): string {
  return cost_usd === null && known_cost_usd > 0 ? `≥ ${dollars(known_cost_usd)}` : dollars(cost_usd);
}

const TOTALS: readonly Column<SpendTotal>[] = [
  { name: "Calls", look: "number wide", cell: ({ calls }) => compact(calls) },
  { name: "Tokens", look: "number", cell: ({ tokens }) => compact(tokens) },
  { name: "Cost", look: "number", cell: costOf },
];

const nameOf = ({ model }: ModelSpend): string => model || "(not named)";

export function SpendPage({ query }: { query: URLSearchParams }): VNode {
  const days = query.get("days") ?? "30";
  const timezone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const spend = useLoad<SpendReport>(withQuery("/api/spend", { days, timezone }), { everyMs: 30_000 });
  const spans = SPANS.map((span) => ({ text: `${span} days`, href: `/spend?days=${span}`, isCurrent: span === days }));
  return (
    <>
      <PageHead
        title="Spend"
        below={`What runs, reviews and chats have cost. Days are in ${timezone}.`}
        actions={<Choices name="Period" look="segments" of={spans} />}
      />
      <Loaded from={spend}>
        {(report) =>
          report.calls > 0 ? (
            <Report report={report} />
          ) : (
            <Empty icon="chart" title={`Nothing spent in the last ${days} days`}>
              <p>Each model call is counted here, by day and by model, as soon as it ends.</p>
              <a href="/runs?start">Start a run</a>
            </Empty>
          )
        }
      </Loaded>
    </>
  );
}

function Report({ report }: { report: SpendReport }): VNode {
  const models = report.models.map(({ model }) => model);
  const today = report.days.at(-1);
  const figures = {
    Total: costOf(report),
    Today: today && costOf(today),
    "Model calls": compact(report.calls),
    Tokens: compact(report.tokens),
  };
  return (
    <>
      <Facts look="figures" of={figures} />
      {report.unpriced_calls > 0 && (
        <Notice tone="warn">
          No price is known for {counted(report.unpriced_calls, "call")}, so the true cost may be higher than is shown.
        </Notice>
      )}
      <Card title="Cost by day">
        <DayChart days={report.days} models={models} />
      </Card>
      <Card title="By model">
        <Table
          name="Spend by model"
          rows={report.models}
          keyOf={nameOf}
          columns={[
            {
              name: "Model",
              look: "main",
              cell: (row) => (
                <span class="text">
                  <Swatch rank={models.indexOf(row.model)} /> {nameOf(row)}
                </span>
              ),
            },
            ...TOTALS,
          ]}
        />
      </Card>
      <Card title="By day">
        <Table
          name="Spend by day"
          rows={report.days.filter(({ calls }) => calls > 0).reverse()}
          keyOf={({ date }) => date}
          columns={[
            { name: "Day", cell: ({ date }) => dayName(date) },
            {
              name: "Models",
              look: "main",
              cell: (day) => (
                <span class="muted small text">
                  {day.models.map((row) => `${nameOf(row)}: ${costOf(row)}`).join("\n")}
                </span>
              ),
            },
            ...TOTALS,
          ]}
        />
      </Card>
    </>
  );
}
