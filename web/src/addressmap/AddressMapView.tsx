// The address × time map. With the data open, a zoom asks the core for that window afresh; in a shared
// report it magnifies the cells that came with it.
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { AddressMap } from "../bridge/view";
import { buttonsOf, type Controls, MOVES, MoveButtons, useKeys } from "../canvas/keys";
import { OverviewStrip, type Paint } from "../canvas/OverviewStrip";
import { sidewaysPixels } from "../canvas/range";
import { type Pixel, Tip } from "../canvas/Tip";
import { useDrawing } from "../canvas/useDrawing";
import { usePalette } from "../charts/usePalette";
import { formatValue } from "../report/units";
import type { Result } from "../state/document";
import { hrefTo, type Route, setOptions, withOptions } from "../state/route";
import { BoxTotals } from "./BoxTotals";
import { drawMap, fractionAt, MARGIN, miniature, type RunPart, type Viewport, whole } from "./draw";
import {
  boxed,
  centre,
  columnAt,
  formatBox,
  liveLimits,
  type Point,
  panned,
  parseBox,
  windowOptions,
  within,
  zoomed,
} from "./zoom";

const SETTLE_MS = 250;
const LEAST_DRAG = 5;
const WHOLE_RUN = { from: 0, to: 1 };

const BINDINGS = {
  ...MOVES,
  panLeft: { title: "Earlier", keys: ["A", "ArrowLeft"] },
  panRight: { title: "Later", keys: ["D", "ArrowRight"] },
  up: { title: "Lower addresses", keys: ["ArrowUp"] },
  down: { title: "Higher addresses", keys: ["ArrowDown"] },
  selectRange: { title: "Add up what is on show", keys: ["B"] },
  fit: { title: "Fit the box", keys: ["F"] },
  deselect: { title: "Deselect", keys: ["Escape"] },
};

type Pointer = Point & Pixel;

export function AddressMapView({ map, result, route }: { map: AddressMap; result: Result; route: Route }) {
  const { analysis, options } = result.section;
  const live = result.analysis !== undefined;
  const part = { from: Number(options.from ?? 0), to: Number(options.to ?? 1) };
  const canvas = useRef<HTMLCanvasElement>(null);
  const [moved, setMoved] = useState<{ map: AddressMap; viewport: Viewport }>();
  const [pointer, setPointer] = useState<Pointer>();
  const [anchor, setAnchor] = useState<Pointer>();
  const viewport = moved?.map === map ? moved.viewport : whole(map);
  const palette = usePalette();

  const boxText = route.options[`${analysis}.box`] ?? "";
  const box = parseBox(boxText, map);
  const select = (next?: Viewport) => formatBox(next) !== boxText && setOptions(analysis, { box: formatBox(next) });

  useDrawing(canvas, (element) => drawMap(element, { map, viewport, part, box, palette }), [
    map,
    moved,
    boxText,
    palette,
  ]);

  const paint = useMiniature(map, part, `${result.section.subject} ${options.object}`, Boolean(options.addresses));

  const windowOf = (some: Viewport) => windowOptions(map, part, some, options.addresses ?? "");
  useEffect(() => {
    if (!live || moved?.map !== map) return;
    const timer = setTimeout(() => setOptions(analysis, { ...windowOf(moved.viewport), box: "" }), SETTLE_MS);
    return () => clearTimeout(timer);
  }, [moved]);

  const move = (next: Viewport) =>
    setMoved({ map, viewport: within(next, live ? liveLimits(map, part, Boolean(options.addresses)) : whole(map)) });
  const showAll = () => {
    setMoved(undefined);
    if (live) setOptions(analysis, { from: "", to: "", addresses: "", box: "" });
  };
  const controls: Controls<keyof typeof BINDINGS> = {
    title: "Address map",
    bindings: BINDINGS,
    actions: {
      zoomIn: () => move(zoomed(viewport, 0.5, centre(viewport))),
      zoomOut: () => move(zoomed(viewport, 2, centre(viewport))),
      panLeft: () => move(panned(viewport, -0.25, 0)),
      panRight: () => move(panned(viewport, 0.25, 0)),
      up: () => move(panned(viewport, 0, -0.25)),
      down: () => move(panned(viewport, 0, 0.25)),
      showAll,
      selectRange: () => {
        const { left, right, top, bottom } = within(viewport, whole(map));
        select(boxed({ column: left, row: top }, { column: right, row: bottom }));
      },
      fit: () => box && move(box),
      deselect: () => select(),
    },
  };
  useKeys(controls, canvas, route.view === analysis);
  const button = buttonsOf(controls);

  const locate = ({ offsetX: x, offsetY: y }: MouseEvent): Pointer => {
    const { clientWidth = 1, clientHeight = 1 } = canvas.current ?? {};
    const across = (x / palette.scale - MARGIN.left) / (clientWidth / palette.scale - MARGIN.left - MARGIN.right);
    const down = (y / palette.scale - MARGIN.top) / (clientHeight / palette.scale - MARGIN.top - MARGIN.bottom);
    const between = (low: number, high: number, share: number) =>
      low + (high - low) * Math.min(0.9999, Math.max(0, share));
    return {
      x,
      y,
      column: between(viewport.left, viewport.right, across),
      row: between(viewport.top, viewport.bottom, down),
    };
  };
  const endDrag = (event: PointerEvent) => {
    const end = locate(event);
    if (anchor && Math.abs(end.x - anchor.x) > LEAST_DRAG) select(parseBox(formatBox(boxed(anchor, end)), map));
    setAnchor(undefined);
  };
  const onWheel = (event: WheelEvent) => {
    const sideways = sidewaysPixels(event);
    if (event.ctrlKey || event.metaKey) move(zoomed(viewport, event.deltaY < 0 ? 0.8 : 1.25, locate(event)));
    else if (sideways) move(panned(viewport, sideways / (canvas.current?.clientWidth ?? 1), 0));
    else return;
    event.preventDefault();
  };

  return (
    <div class="canvas-view">
      <div class="buttons">
        <MoveButtons controls={controls} />
        {button("Totals", "selectRange")}
        <span class="muted hint">
          Drag a box for its totals; double-click or Ctrl+scroll to zoom.
          {!live && " This report holds one summary, so cells only grow."}
        </span>
      </div>
      <OverviewStrip
        label="Whole run"
        hint="The map of the whole run."
        margins={[MARGIN.left * palette.scale, MARGIN.right * palette.scale]}
        paint={paint}
        whole={WHOLE_RUN}
        range={{ from: fractionAt(map, part, viewport.left), to: fractionAt(map, part, viewport.right) }}
        show={({ from, to }) => move({ ...viewport, left: columnAt(map, part, from), right: columnAt(map, part, to) })}
      />
      <div class="canvas-stage map-frame">
        <canvas
          ref={canvas}
          tabIndex={0}
          aria-label="Map of address against time. W and S zoom, A, D and the arrows pan, 0 shows everything and B adds up what is on show. The Table button shows its numbers."
          onWheel={onWheel}
          onDblClick={(event) => move(zoomed(viewport, 0.25, locate(event)))}
          onPointerDown={(event) => {
            event.currentTarget.setPointerCapture(event.pointerId);
            setAnchor(locate(event));
          }}
          onPointerMove={(event) => setPointer(locate(event))}
          onPointerUp={endDrag}
          onPointerLeave={() => setPointer(undefined)}
        />
        {anchor && pointer && <div class="map-box" style={boxStyle(anchor, pointer)} />}
        {!anchor && pointer && <CellTip map={map} at={pointer} width={canvas.current?.clientWidth ?? 0} />}
      </div>
      {box && (
        <BoxTotals map={map} part={part} box={box}>
          {live && (
            <a href={hrefTo({ view: "placement", options: withOptions("placement", windowOf(box)) })}>
              Place only these
            </a>
          )}
          {button("Zoom to it", "fit")}
          {button("Clear", "deselect")}
        </BoxTotals>
      )}
    </div>
  );
}

/** A zoom replaces the map, so the strip keeps the last one of the whole run. Without one, it has only the window. */
function useMiniature(map: AddressMap, part: RunPart, subject: string, isNarrowed: boolean): Paint {
  const own = useMemo(() => miniature(map, part), [map]);
  const ofWholeRun = useRef<{ subject: string; paint: Paint } | undefined>(undefined);
  if (part.from === 0 && part.to === 1 && !isNarrowed) ofWholeRun.current = { subject, paint: own };
  return ofWholeRun.current?.subject === subject ? ofWholeRun.current.paint : own;
}

function boxStyle(a: Pointer, b: Pointer) {
  const px = (value: number) => `${Math.abs(value)}px`;
  return { left: px(Math.min(a.x, b.x)), top: px(Math.min(a.y, b.y)), width: px(a.x - b.x), height: px(a.y - b.y) };
}

function CellTip({ map, at, width }: { map: AddressMap; at: Pointer; width: number }) {
  const row = map.rows[Math.floor(at.row)];
  const cell = map.cells.find(([x, y]) => x === Math.floor(at.column) && y === Math.floor(at.row));
  if (!row) return null;
  const [, , thread = 0, own = 0, matched = 0, accesses = 0] = cell ?? [];
  return (
    <Tip at={at} width={width}>
      <strong>{row.object || "Unnamed data"}</strong>
      <div class="mono">
        {row.first} – {row.last}
      </div>
      <div>
        {cell
          ? `${formatValue(accesses, "count")} accesses, ${formatValue(own / accesses, "fraction")} by thread ${thread}`
          : "No accesses"}
      </div>
      {matched > 0 && <div>{formatValue(matched, "count")} in the pattern</div>}
    </Tip>
  );
}
