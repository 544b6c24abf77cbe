// The whole run, as the share of threads at work.
import { useMemo, useState } from "preact/hooks";
import type { Timeline } from "../bridge/view";
import { OverviewStrip, type Paint } from "../canvas/OverviewStrip";
import { clamped, type Range } from "../canvas/range";
import { navigate, type Route } from "../state/route";
import { selectBox, selectedBox } from "./address";
import { extentOf, type Mark, summaryOf } from "./marks";
import { GUTTER } from "./rows";

function workPainter(marks: Mark[], whole: Range): Paint {
  return (pen, width, height, palette) => {
    const x = (time: number) => Math.round(((time - whole.from) / (whole.to - whole.from)) * width);
    const shares = new Float64Array(width);
    for (const { kind, from, to, value, level } of marks) {
      if (kind !== "heat") continue;
      for (let i = x(from); i < x(to); i++) shares[i] = (shares[i] ?? 0) + value / level;
    }
    pen.fillStyle = palette.heat[2] ?? palette.text;
    for (const [i, share] of shares.entries()) pen.fillRect(i, height, 1, -Math.ceil(share * height));
  };
}

interface Props {
  marks: Mark[];
  whole: Range;
  range: Range;
  show(range: Range): void;
  onRelease?(): void;
}

export function RunStrip({ marks, whole, ...rest }: Props) {
  const paint = useMemo(() => workPainter(marks, whole), [marks]);
  const hint = "The share of time in spans other than MPI.";
  return <OverviewStrip label="Whole run: at work" margins={[GUTTER, 0]} {...{ hint, paint, whole }} {...rest} />;
}

/** Above a view that counts a range of time, it sets --from and --to. It keeps its room until the timeline comes. */
export function RangePicker({ timeline, route }: { timeline?: Timeline | null; route: Route }) {
  const marks = useMemo(() => (timeline ? summaryOf(timeline).marks : []), [timeline]);
  const whole = useMemo(() => extentOf(marks), [marks]);
  const [dragged, setDragged] = useState<Range>();
  const box = selectedBox(route, whole);
  const select = () => {
    if (dragged && timeline) selectBox({ ...dragged, ranks: box?.ranks ?? "" }, navigate);
    setDragged(undefined);
  };
  const show = (range: Range) => setDragged(clamped(range, whole));
  return (
    <div class="card range-picker">
      <RunStrip {...{ marks, whole, show }} range={dragged ?? box ?? whole} onRelease={select} />
    </div>
  );
}
