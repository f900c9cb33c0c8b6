import type { VNode } from "preact";
import type { HistoryEntry } from "../../../src/review/tracking/types.js";
import { dayName, label } from "../../lib/format.js";
import { Chart, Swatch, seriesOf } from "../../ui/chart.js";
import { Fold } from "../../ui/output.js";
import { Card } from "../../ui/page.js";
import { Status } from "../../ui/status.js";
import { type Column, Table } from "../../ui/table.js";
import { When } from "../../ui/when.js";

export const scoreOf = ({ averageScore }: HistoryEntry): string =>
  averageScore === null ? "none" : String(Math.round(averageScore * 10) / 10);

const COLUMNS: readonly Column<HistoryEntry>[] = [
  {
    name: "Review",
    look: "main",
    cell: ({ runNumber, name, decision }) => (
      <span class="text">
        #{runNumber} {name} <span class="muted">{label(decision.toLowerCase())}</span>
      </span>
    ),
  },
  { name: "When", look: "wide", cell: ({ createdAt }) => <When at={createdAt} /> },
  { name: "New", look: "number wide", cell: ({ correlation }) => correlation.newIssues },
  { name: "Fixed", look: "number wide", cell: ({ correlation }) => correlation.fixedIssues },
  { name: "Score", look: "number", cell: scoreOf },
  { name: "Gates", cell: ({ allGatesPassed }) => <Status of={allGatesPassed ? "passed" : "failed"} isBare /> },
];

/** `reviews` are newest first. Each reviewer has a line of its own, since their scores do not compare. */
export function Scores({ reviews }: { reviews: readonly HistoryEntry[] }): VNode {
  const scored = reviews.filter(({ averageScore }) => averageScore !== null).reverse();
  const names = [...new Set(scored.map(({ name }) => name))];
  const points = scored.map((review, index) => ({
    review,
    x: `${1 + (index / Math.max(1, scored.length - 1)) * 98}%`,
    y: `${100 - (review.averageScore ?? 0)}%`,
  }));
  const legend = (
    <div class="row small muted">
      {names.map((name, rank) => (
        <span key={name} class="text">
          <Swatch rank={rank} /> {name}
        </span>
      ))}
    </div>
  );
  return (
    <Card title="Scores over time" aside={legend}>
      <Chart
        description="Each review's score, oldest first. The list of reviews below has the same figures."
        marks={["100", "50", "0"]}
        ends={[scored[0], scored.at(-1)].map((review) =>
          review ? `#${review.runNumber}, ${dayName(review.createdAt)}` : "",
        )}
      >
        <svg class="lines" aria-hidden="true">
          {names.map((name, rank) => (
            <g key={name} class={seriesOf(rank)}>
              {points
                .filter(({ review }) => review.name === name)
                .map(({ review, x, y }, index, line) => (
                  <g key={review.id}>
                    <line x1={x} y1={y} x2={line[index + 1]?.x ?? x} y2={line[index + 1]?.y ?? y} />
                    <circle cx={x} cy={y} r="4">
                      <title>{`#${review.runNumber} ${name}: ${scoreOf(review)}`}</title>
                    </circle>
                  </g>
                ))}
            </g>
          ))}
        </svg>
      </Chart>
      <Fold summary="List the reviews">
        <Table name="Reviews" columns={COLUMNS} rows={reviews} keyOf={({ id }) => id} />
      </Fold>
    </Card>
  );
}
