import type { VNode } from "preact";
import type { DaySpend } from "../../../src/client/spend/read-spend.js";
import { dayName, dollars } from "../../lib/format.js";
import { Chart, seriesOf } from "../../ui/chart.js";

/** The least round number that is no less. */
function roundedUp(value: number): number {
  const unit = 10 ** Math.floor(Math.log10(value));
  return unit * ([1, 2, 4, 6, 8].find((times) => unit * times >= value) ?? 10);
}

export function DayChart({ days, models }: { days: readonly DaySpend[]; models: readonly string[] }): VNode {
  const top = roundedUp(Math.max(0.001, ...days.map((day) => day.known_cost_usd)));
  return (
    <Chart
      description="Cost by day and model. The tables below have the same figures."
      marks={[top, top / 2, 0].map(dollars)}
      ends={[days[0], days.at(-1)].map((day) => (day ? dayName(day.date) : ""))}
    >
      <div class="bars">
        {days.map((day) => (
          <div key={day.date} title={`${dayName(day.date)}: ${dollars(day.known_cost_usd)}`}>
            {day.models.map(({ model, known_cost_usd }) => (
              <span
                key={model}
                class={seriesOf(models.indexOf(model))}
                style={{ height: `${(known_cost_usd / top) * 100}%`, order: models.indexOf(model) }}
                title={`${dayName(day.date)}, ${model}: ${dollars(known_cost_usd)}`}
              />
            ))}
          </div>
        ))}
      </div>
    </Chart>
  );
}
