// All that a view could show, in small. Dragging picks the range below, or moves it.
import { useRef } from "preact/hooks";
import type { Palette } from "../charts/palette";
import { usePalette } from "../charts/usePalette";
import { type Pen, penFor, px } from "./pen";
import type { Range } from "./range";
import { useDrawing } from "./useDrawing";

const GRIP = 5;

export type Paint = (pen: Pen, width: number, height: number, palette: Palette) => void;

interface Props {
  label?: string;
  hint: string;
  /** The pixels to its left and right, so that it lines up with the view. The label stands in the former. */
  margins: [left: number, right: number];
  /** It is painted again when this changes. */
  paint: Paint;
  whole: Range;
  range: Range;
  show(range: Range): void;
  onRelease?(): void;
}

export function OverviewStrip({ label, hint, margins, paint, whole, range, show, onRelease }: Props) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const dragged = useRef<((at: number) => Range) | undefined>(undefined);
  const palette = usePalette();
  const room = () => canvas.current?.clientWidth || 1;
  const shareOf = (at: number) => Math.max(0, Math.min(1, (at - whole.from) / (whole.to - whole.from)));
  const under = ({ offsetX }: PointerEvent) => whole.from + (offsetX / room()) * (whole.to - whole.from);

  useDrawing(
    canvas,
    (element) => {
      const pen = penFor(element, palette);
      if (pen) paint(pen, element.clientWidth, element.clientHeight, palette);
    },
    [paint, palette],
  );

  const begin = (event: PointerEvent) => {
    const [x, start] = [event.offsetX, under(event)];
    const between = (fixed: number) => (at: number) => ({ from: Math.min(fixed, at), to: Math.max(fixed, at) });
    const [left, right] = [shareOf(range.from) * room(), shareOf(range.to) * room()];
    const isNarrow = right - left < 4 * GRIP;
    if (!isNarrow && Math.abs(x - left) < GRIP) dragged.current = between(range.to);
    else if (!isNarrow && Math.abs(x - right) < GRIP) dragged.current = between(range.from);
    else if (x < left - GRIP || x > right + GRIP || right - left > room() - 1) dragged.current = between(start);
    else dragged.current = (at) => ({ from: range.from + at - start, to: range.to + at - start });
    canvas.current?.setPointerCapture(event.pointerId);
  };
  const drag = (event: PointerEvent) => {
    const next = event.buttons ? dragged.current?.(under(event)) : undefined;
    if (next && next.to > next.from) show(next);
  };
  const percent = (share: number) => `${share * 100}%`;

  return (
    <div class="overview-strip" title={`${hint} Drag to pick a range.`} style={{ marginRight: px(margins[1]) }}>
      <span class="muted" hidden={!label} style={{ width: px(margins[0]) }}>
        {label}
      </span>
      <div>
        <canvas
          ref={canvas}
          onPointerDown={begin}
          onPointerMove={drag}
          onLostPointerCapture={() => {
            dragged.current = undefined;
            onRelease?.();
          }}
        />
        <div
          class="overview-range"
          style={{ left: percent(shareOf(range.from)), width: percent(shareOf(range.to) - shareOf(range.from)) }}
        />
      </div>
    </div>
  );
}
