// The canvas and the pointer. A deep graph scrolls within its frame, while the canvas stays in place.
import type { RefObject } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { followWheel, panned, type Range, type Show } from "../canvas/range";
import { type Pixel, Tip } from "../canvas/Tip";
import { useDrawing } from "../canvas/useDrawing";
import { useWidth } from "../canvas/useWidth";
import { usePalette } from "../charts/usePalette";
import { shorten } from "../report/units";
import type { Command } from "../shell/commands";
import { Menu } from "../shell/Menu";
import { drawFlame, ROW, type Scene } from "./draw";
import { type Frame, frameAt } from "./layout";

const LEAST_ROWS = 26;
/** The pixels of the window that the header and the card's own lines take. */
const SURROUNDINGS = 370;
const SLACK = 4;

interface Props {
  scene: Omit<Scene, "top" | "palette">;
  stage: RefObject<HTMLDivElement | null>;
  /** If the selected frame's menu is open, what it offers. */
  menu?: Command[];
  show: Show;
  describe(frame: Frame): string[];
  onSelect(frame?: Frame, hasMenu?: boolean): void;
  onCloseMenu(): void;
  onFit(frame?: Frame): void;
}

export function Stage({ scene, stage, menu, show, describe, onSelect, onCloseMenu, onFit }: Props) {
  const { frames, range, selected } = scene;
  const [root] = frames;
  const canvas = useRef<HTMLCanvasElement>(null);
  const palette = usePalette();
  const width = useWidth(stage);
  const [scroll, setScroll] = useState(0);
  const [pointer, setPointer] = useState<Pixel>();
  const drag = useRef<{ x: number; range: Range; hasMoved: boolean } | undefined>(undefined);

  const rowHeight = ROW * palette.scale;
  const depth = useMemo(() => frames.reduce((deepest, frame) => Math.max(deepest, frame.depth), 0) + 1, [frames]);
  const height = rowHeight * Math.min(depth, Math.max(LEAST_ROWS, Math.floor((innerHeight - SURROUNDINGS) / ROW)));
  const top = scroll / rowHeight;
  useDrawing(canvas, (element) => drawFlame(element, { ...scene, top, palette }), [
    ...Object.values(scene),
    top,
    palette,
  ]);

  useLayoutEffect(() => {
    if (!selected || !stage.current) return;
    const y = selected.depth * rowHeight;
    if (y < scroll || y + rowHeight > scroll + height) stage.current.scrollTop = y - height / 2;
  }, [selected]);

  const pixelOf = ({ offsetX, offsetY }: MouseEvent) => ({ x: offsetX, y: offsetY });
  const shareAt = (x: number) => range.from + ((range.to - range.from) * x) / width;
  const under = ({ x, y }: Pixel) => frameAt(root, shareAt(x) * root.cost, Math.floor(top + y / rowHeight));
  const hovered = pointer && !menu && !drag.current?.hasMoved ? under(pointer) : undefined;
  const menuPlace = ({ start, depth }: Frame) => ({
    x: pointer?.x ?? Math.max(0, (start / root.cost - range.from) / (range.to - range.from)) * width,
    y: (depth + 1 - top) * rowHeight,
  });

  const onPointerMove = (event: PointerEvent) => {
    if (menu) return;
    setPointer(pixelOf(event));
    const began = drag.current;
    if (!began || (!began.hasMoved && Math.abs(event.offsetX - began.x) <= SLACK)) return;
    began.hasMoved = true;
    show(panned(began.range, (began.x - event.offsetX) / width));
  };
  const onPointerUp = (event: PointerEvent) => {
    if (drag.current?.hasMoved === false) onSelect(under(pixelOf(event)));
    drag.current = undefined;
  };

  return (
    <div class="canvas-stage">
      <div
        ref={stage}
        class="canvas-scroller"
        style={{ height: `${height}px` }}
        onScroll={({ currentTarget }) => setScroll(currentTarget.scrollTop)}
      >
        <div style={{ height: `${depth * rowHeight}px` }}>
          <canvas
            ref={canvas}
            tabIndex={0}
            style={{ height: `${height}px` }}
            aria-label="Flame graph. The arrows walk it, Enter zooms to a frame, 0 shows everything, and M offers to focus, fold or drop. The Table button shows its numbers."
            onWheel={(event) => followWheel(event, shareAt(event.offsetX), width, show)}
            onPointerDown={(event) => {
              if (event.button !== 0) return;
              event.currentTarget.setPointerCapture(event.pointerId);
              drag.current = { x: event.offsetX, range, hasMoved: false };
            }}
            onPointerMove={onPointerMove}
            onPointerUp={onPointerUp}
            onLostPointerCapture={() => {
              drag.current = undefined;
            }}
            onPointerLeave={() => menu || setPointer(undefined)}
            onDblClick={(event) => onFit(under(pixelOf(event)))}
            onContextMenu={(event) => {
              event.preventDefault();
              drag.current = undefined;
              const frame = under(pixelOf(event));
              if (frame?.parent && !menu) onSelect(frame, true);
            }}
          />
        </div>
      </div>
      {hovered && pointer && (
        <Tip at={pointer} width={width}>
          <strong>{shorten(hovered.name, 200)}</strong>
          {describe(hovered).map((line) => (
            <p key={line}>{line}</p>
          ))}
        </Tip>
      )}
      {menu && selected && (
        <Menu
          {...menuPlace(selected)}
          title={selected.name}
          items={menu}
          onClose={() => {
            setPointer(undefined);
            onCloseMenu();
          }}
        />
      )}
    </div>
  );
}
