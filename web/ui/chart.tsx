import type { ComponentChildren, VNode } from "preact";

interface Props {
  /** For those who cannot see it. */
  readonly description: string;
  /** Evenly spaced, from the top down. */
  readonly marks: readonly string[];
  /** The left and right of the horizontal axis. */
  readonly ends: readonly string[];
  readonly children: ComponentChildren;
}

/** Axes around a plot. They are HTML, so that their text keeps its size at any width. */
export function Chart({ description, marks, ends, children }: Props): VNode {
  const spans = (texts: readonly string[]): VNode[] => texts.map((text) => <span key={text}>{text}</span>);
  return (
    <div class="chart" role="img" aria-label={description}>
      <div class="chart-marks">{spans(marks)}</div>
      <div class="chart-plot">{children}</div>
      <div class="chart-ends">{spans([...new Set(ends)])}</div>
    </div>
  );
}

/** Series past these share the last colour. */
const COLOURS = 6;
export const seriesOf = (rank: number): string => `series-${Math.min(rank, COLOURS - 1)}`;

export function Swatch({ rank }: { rank: number }): VNode {
  return <span class={`swatch ${seriesOf(rank)}`} />;
}
