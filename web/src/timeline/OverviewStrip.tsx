// The whole run, as the share of threads at work. Dragging picks the range below, or moves it.
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Range } from "../canvas/range";
import type { Palette } from "../charts/palette";
import { penFor } from "./draw";
import type { Mark } from "./marks";
import { GUTTER, px } from "./rows";

const GRIP = 5;

interface Props {
  marks: Mark[];
  whole: Range;
  range: Range;
  width: number;
  palette: Palette;
  show(range: Range): void;
}

export function OverviewStrip({ marks, whole, range, width, palette, show }: Props) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const dragged = useRef<((time: number) => Range) | undefined>(undefined);
  const room = Math.max(1, width - GUTTER);
  const x = (time: number) => Math.max(0, Math.min(room, ((time - whole.from) / (whole.to - whole.from)) * room));
  const timeAt = ({ offsetX }: PointerEvent) => whole.from + (offsetX / room) * (whole.to - whole.from);

  useLayoutEffect(() => {
    const pen = canvas.current && penFor(canvas.current, palette);
    if (!pen || !canvas.current) return;
    const shares = new Float64Array(Math.ceil(room));
    for (const { kind, from, to, value, level } of marks) {
      if (kind !== "heat") continue;
      for (let i = Math.round(x(from)); i < Math.round(x(to)); i++) shares[i] = (shares[i] ?? 0) + value / level;
    }
    const height = canvas.current.clientHeight;
    pen.fillStyle = palette.heat[2] ?? palette.text;
    for (const [i, share] of shares.entries()) pen.fillRect(i, height, 1, -Math.ceil(share * height));
  }, [marks, width, palette]);

  const begin = (event: PointerEvent) => {
    const [at, start] = [event.offsetX, timeAt(event)];
    const between = (fixed: number) => (time: number) => ({ from: Math.min(fixed, time), to: Math.max(fixed, time) });
    const [left, right] = [x(range.from), x(range.to)];
    const isNarrow = right - left < 4 * GRIP;
    if (!isNarrow && Math.abs(at - left) < GRIP) dragged.current = between(range.to);
    else if (!isNarrow && Math.abs(at - right) < GRIP) dragged.current = between(range.from);
    else if (at < left - GRIP || at > right + GRIP || right - left > room - 1) dragged.current = between(start);
    else dragged.current = (time) => ({ from: range.from + time - start, to: range.to + time - start });
    canvas.current?.setPointerCapture(event.pointerId);
  };
  const drag = (event: PointerEvent) => {
    const next = event.buttons ? dragged.current?.(timeAt(event)) : undefined;
    if (next && next.to > next.from) show(next);
  };

  return (
    <div class="timeline-overview" title="The share of time in spans other than MPI. Drag to pick a range.">
      <span class="muted" style={{ width: px(GUTTER) }}>
        Whole run: at work
      </span>
      <div style={{ width: px(room) }}>
        <canvas
          ref={canvas}
          onPointerDown={begin}
          onPointerMove={drag}
          onLostPointerCapture={() => {
            dragged.current = undefined;
          }}
        />
        <div class="timeline-range" style={{ left: px(x(range.from)), width: px(x(range.to) - x(range.from)) }} />
      </div>
    </div>
  );
}
