// The canvas and the pointer. It stays in place while its frame scrolls, so it is never larger than the screen.
import type { RefObject } from "preact";
import { useContext, useLayoutEffect, useRef, useState } from "preact/hooks";
import { px } from "../canvas/pen";
import { followWheel, type Show } from "../canvas/range";
import { type Pixel, Tip } from "../canvas/Tip";
import { OnPaper } from "../report/paper";
import { formatValue, shorten } from "../report/units";
import type { Box } from "./address";
import { drawTimeline, formatSample, formatSeconds, type Scene } from "./draw";
import type { Mark } from "./marks";
import { AXIS, formatRanks, GUTTER, levelAt, type Place, placeAt, topOf } from "./rows";

const SLACK = 4;

interface Props {
  scene: Scene;
  frame: RefObject<HTMLDivElement | null>;
  width: number;
  height: number;
  isCurrent: boolean;
  show: Show;
  onScroll(top: number): void;
  onPick(place: Place | undefined, mark: Mark | undefined, time: number): void;
  onFit(mark: Mark): void;
  onLabel(place: Place): void;
  onBox(box: Box): void;
}

export function Stage({ scene, frame, width, height, isCurrent, show, ...on }: Props) {
  const { range, layout, scroll, marks } = scene;
  const canvas = useRef<HTMLCanvasElement>(null);
  const drawn = useRef<{ marks: Mark[]; answers: number; next?(): void }>({ marks, answers: 0 }).current;
  const isOnPaper = useContext(OnPaper);
  const [pointer, setPointer] = useState<Pixel>();
  const [drag, setDrag] = useState<Pixel & { from: number; isPan: boolean }>();
  const perPixel = (range.to - range.from) / (width - GUTTER);
  const timeAt = (x: number) => range.from + (Math.max(GUTTER, Math.min(width, x)) - GUTTER) * perPixel;
  const pointOf = (event: MouseEvent) => ({ x: event.offsetX, y: event.offsetY });
  const isDragged = drag && pointer && Math.abs(pointer.x - drag.x) > SLACK;

  const boxOf = (a: Pixel, b: Pixel): Box => {
    const [low = 0, high = 0] = [a.y, b.y].map((y) => y + (y < layout.fixed ? 0 : scroll)).sort((p, q) => p - q);
    const rows = layout.places.filter(({ top, height }) => top + height > low && top <= high).map(({ row }) => row);
    const ranks = a.y < AXIS ? "" : formatRanks(rows);
    return { from: timeAt(Math.min(a.x, b.x)), to: timeAt(Math.max(a.x, b.x)), ranks };
  };
  const box = isDragged && !drag.isPan ? boxOf(drag, pointer) : scene.box;

  useLayoutEffect(() => {
    const element = canvas.current;
    if (!element || width <= GUTTER) return;
    const isAwaited = drawn.next !== undefined;
    drawn.next = () => {
      drawTimeline(element, { ...scene, box });
      if (marks !== drawn.marks) drawn.answers++;
      Object.assign(drawn, { marks, next: undefined });
      Object.assign(element.dataset, { ...range, answers: drawn.answers, current: isCurrent });
    };
    // A key and an answer often come within one frame. Printing does not wait for one.
    if (isOnPaper) drawn.next();
    else if (!isAwaited) requestAnimationFrame(() => drawn.next?.());
  }, [...Object.values({ ...scene, box: JSON.stringify(box) }), width, height, isCurrent]);

  const markAt = ({ x, y }: Pixel): Mark | undefined => {
    const [place, time] = [placeAt(layout, y, scroll), timeAt(x)];
    if (!place || x < GUTTER) return undefined;
    const within = y - topOf(layout, place, scroll);
    const isUnder = ({ kind, row, level }: Mark) => {
      if (layout.mode === "heat") return kind === "heat" && row === Math.floor(((y - AXIS) / (height - AXIS)) * level);
      if (row !== place.row.id) return false;
      if (kind === "wait") return scene.overlays.waits && within >= place.height - 5;
      if (kind === "path") return scene.overlays.path && within < 4;
      return kind === "sample" || (kind === "span" && (layout.mode === "compact" || level === levelAt(layout, within)));
    };
    const near = (slack: number) => marks.findLast((m) => m.from - slack <= time && time <= m.to + slack && isUnder(m));
    return near(0) ?? near(2 * perPixel);
  };
  const explain = ({ kind, name, entity, level, count, value }: Mark, place?: Place): [string, string] => {
    const amount = formatSeconds(value) + (count > 1 ? ` in ${count.toLocaleString("en-US")} blended` : "");
    if (kind === "heat") return [`Around ${place?.row.label}`, `${formatValue(value, "fraction")} at work`];
    if (kind === "sample") return [place?.row.label ?? "", formatSample(value, place?.row.unit ?? "")];
    if (kind === "path") return ["critical path", amount];
    if (kind === "wait") return [name, `${amount}, for ${layout.byId.get(level)?.row.label ?? "a hidden row"}`];
    return [name, entity === name ? amount : `${amount} · ${entity}`];
  };
  const hovered = pointer && !drag ? markAt(pointer) : undefined;
  const hoveredPlace = pointer && !drag ? placeAt(layout, pointer.y, scroll) : undefined;
  const onLabel = pointer && pointer.x < GUTTER && hoveredPlace;
  const labelHint = layout.mode === "heat" ? "Click to see its spans" : "Click to pin or unpin";
  const tip = hovered ? explain(hovered, hoveredPlace) : onLabel && [onLabel.row.label, labelHint];

  const onMove = (event: PointerEvent) => {
    setPointer(pointOf(event));
    if (!drag?.isPan) return;
    const from = drag.from - (event.offsetX - drag.x) * perPixel;
    show({ from, to: from + range.to - range.from });
  };
  const onUp = (event: PointerEvent) => {
    const point = pointOf(event);
    const place = placeAt(layout, point.y, scroll);
    setDrag(undefined);
    if (!drag || drag.isPan) return;
    const dragged = boxOf(drag, point);
    if (Math.abs(point.x - drag.x) > SLACK && dragged.to > dragged.from) on.onBox(dragged);
    else if (place && (point.x < GUTTER || layout.mode === "heat")) on.onLabel(place);
    else on.onPick(place, markAt(point), timeAt(point.x));
  };

  return (
    <div class="canvas-stage">
      <div
        ref={frame}
        class="canvas-scroller timeline-frame"
        style={{ height: px(height) }}
        onScroll={(e) => on.onScroll(e.currentTarget.scrollTop)}
      >
        <div style={{ height: px(Math.max(height, Math.floor(layout.height))) }}>
          <canvas
            ref={canvas}
            tabIndex={0}
            style={{ height: px(height), cursor: onLabel ? "pointer" : undefined }}
            aria-label="Timeline. W and S zoom, A and D pan, and 0 shows everything. The arrows select a span, F fits it, B selects its range and P pins its row."
            onWheel={(event) => followWheel(event, timeAt(event.offsetX), width - GUTTER, show)}
            onPointerDown={(event) => {
              if (event.button > 1) return;
              event.currentTarget.setPointerCapture(event.pointerId);
              setDrag({ ...pointOf(event), from: range.from, isPan: event.shiftKey || event.button === 1 });
            }}
            onPointerMove={onMove}
            onPointerUp={onUp}
            onPointerCancel={() => setDrag(undefined)}
            onPointerLeave={() => setPointer(undefined)}
            onDblClick={(event) => {
              const mark = markAt(pointOf(event));
              if (mark) on.onFit(mark);
            }}
          />
        </div>
      </div>
      {tip && pointer && (
        <Tip at={pointer} width={width}>
          <strong>{shorten(tip[0] ?? "", 70)}</strong>
          <br />
          {shorten(tip[1] ?? "", 80)}
        </Tip>
      )}
    </div>
  );
}
