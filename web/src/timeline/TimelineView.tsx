// The timeline. It draws the last picture that it has at once, and asks its source for a better one.
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Timeline } from "../bridge/view";
import { buttonsOf, type Controls, MoveButtons, useKeys } from "../canvas/keys";
import { around, formatPosition, panned, useRange, zoomed } from "../canvas/range";
import { useKept } from "../canvas/useKept";
import { useWidth } from "../canvas/useWidth";
import { usePalette } from "../charts/usePalette";
import { callersOf } from "../report/cellLinks";
import type { Result } from "../state/document";
import { isRegion, selectRegion } from "../state/region";
import { hrefTo, type Route } from "../state/route";
import { changeSettings, selectBox, selectedBox, setting, VIEW } from "./address";
import { Choice, ColourChoice, HeatLegend, Legend } from "./Controls";
import { BoxDetails, SpanDetails } from "./Drawer";
import { useAnswer, usePicture } from "./hooks";
import { BINDINGS } from "./keys";
import { extentOf, legendOf, summaryOf } from "./marks";
import { RunStrip } from "./RunStrip";
import { formatRanks, GUTTER, layOut, MODES, ORDERS, type Place, parseRanks, placesInSight, toRows } from "./rows";
import { Stage } from "./Stage";
import { coreSource, type Span, summarySource } from "./source";

const HEAT_FROM_THREADS = 1000;
const COMPACT_FROM_THREADS = 64;
const CELL_PIXELS = { nested: 2, compact: 5, heat: 4 };
const OVERSCAN = 20;
const OVERLAYS = { messages: "Messages", waits: "Waits", path: "Critical path" };

const oneOf = <K extends string>(choices: Record<K, string>, text: string) =>
  Object.hasOwn(choices, text) ? (text as K) : undefined;

export function TimelineView({ timeline, result, route }: { timeline: Timeline; result: Result; route: Route }) {
  const summary = useMemo(() => summaryOf(timeline), [timeline]);
  const { askTimeline } = result;
  const source = useMemo(() => (askTimeline ? coreSource(askTimeline) : summarySource(timeline, summary)), [summary]);
  const cells = useAnswer(() => source.rows(), [source]) ?? timeline.rows;
  const rows = useMemo(() => toRows(cells), [cells]);
  const whole = useMemo(() => extentOf(summary.marks), [summary]);
  const palette = usePalette();
  const isOnShow = route.view === VIEW;

  const frame = useRef<HTMLDivElement>(null);
  const width = useWidth(frame);
  const [scroll, setScroll] = useState(0);
  const [range, show] = useRange(route, VIEW, whole, isOnShow);
  const [selected, setSelected] = useState<Span>();
  const [problem, setProblem] = useState("");

  const threads = useMemo(() => rows.filter((row) => !row.isCounter).length, [rows]);
  const usual = threads >= HEAT_FROM_THREADS ? "heat" : threads >= COMPACT_FROM_THREADS ? "compact" : "nested";
  const mode = oneOf(MODES, setting(route, "mode")) ?? usual;
  const order = oneOf(ORDERS, setting(route, "order")) ?? "rank";
  const [filter = "", pins = "", hidden = ""] = ["rows", "pin", "hide"].map((name) => setting(route, name));
  const room = Math.max(300, innerHeight - 330);
  const layout = useMemo(
    () => layOut(rows, mode, order, filter, pins.split("_").filter(Boolean).map(Number), room, palette.scale),
    [rows, mode, order, filter, pins, room, palette.scale],
  );
  const height = Math.max(80, Math.min(room, Math.round(layout.height)));
  const overlays = useMemo(
    () => ({
      messages: !hidden.includes("messages"),
      waits: !hidden.includes("waits"),
      path: !hidden.includes("path"),
    }),
    [hidden],
  );
  const toggled = (list: string, item: string) => {
    const items = list.split("_").filter(Boolean);
    return (items.includes(item) ? items.filter((other) => other !== item) : [...items, item]).join("_");
  };

  const inSight = useMemo(
    () => placesInSight(layout, scroll - OVERSCAN, height + 2 * OVERSCAN).map(({ row }) => row.id),
    [layout, scroll, height],
  );
  const cellCount = Math.floor((width - GUTTER) / CELL_PIXELS[mode]);
  const viewport = { ask: mode === "heat" ? "heat" : "picture", ...range, rows: inSight, cells: cellCount } as const;
  const { picture, isCurrent } = usePicture(source, viewport, summary, setProblem);
  useEffect(() => setProblem(""), [picture]);

  const box = selectedBox(route, whole);
  const totals = useAnswer(() => {
    const hasRank = parseRanks(box?.ranks ?? "");
    const chosen = rows.filter(({ rank }) => !hasRank || hasRank(rank)).map(({ id }) => id);
    return box && source.totals(box, chosen);
  }, [source, rows, JSON.stringify(box)]);

  // A row is scrolled to once it has been laid out, which may take a change of mode.
  const [wantedRow, setWantedRow] = useState<{ id?: number }>();
  const linkedRank = setting(route, "rank");
  useEffect(() => {
    if (linkedRank) setWantedRow({ id: rows.find(({ rank }) => rank === Number(linkedRank))?.id });
  }, [linkedRank, rows.length]);
  useLayoutEffect(() => {
    const place = layout.byId.get(wantedRow?.id ?? -1);
    if (!place || !frame.current || place.top < layout.fixed) return;
    if (place.top < scroll + layout.fixed || place.top + Math.min(place.height, height / 2) > scroll + height)
      frame.current.scrollTop = place.top - height / 3;
  }, [wantedRow, mode]);

  const reveal = (span: Span | null) => {
    if (!span) return;
    setSelected(span);
    setWantedRow({ id: span.row });
    show((now) => {
      const half = (now.to - now.from) / 2;
      return span.end < now.from || span.start > now.to ? { from: span.start - half, to: span.start + half } : now;
    });
  };
  const pick = (span: Span | null) => {
    reveal(span);
    if (span) selectRegion(span.entity);
  };
  const go = (answer: Promise<Span | null>, arrive = pick) => void answer.then(arrive, () => {});
  const deselect = () => {
    setSelected(undefined);
    selectRegion("");
  };
  useEffect(
    () => setSelected((span) => (span && isRegion(route.region)(span.entity) ? span : undefined)),
    [route.region],
  );

  const whereabouts = selected
    ? [selected.row, selected.depth, formatPosition((selected.start + selected.end) / 2)]
    : [];
  useKept(route, [VIEW, "span"], isOnShow ? whereabouts.join("_") : undefined, (address) => {
    const [row = Number.NaN, depth = Number.NaN, time = Number.NaN] = address.split("_").map(Number);
    if (Number.isFinite(row + depth + time)) go(source.spanAt(row, depth, time), reveal);
    else setSelected(undefined);
  });

  const find = route.find.trim();
  const [search, setSearch] = useState({ find, match: 0 });
  const match = search.find === find ? search.match : 0;
  const found = useAnswer(() => (find ? source.find(find, match) : undefined), [source, find, match]);
  useEffect(() => reveal(found?.span ?? null), [found]);
  const stepMatch = (by: number) =>
    found?.count && setSearch({ find, match: (match + by + found.count) % found.count });

  const middle = (range.from + range.to) / 2;
  const zoom = (factor: number) =>
    show((now) => {
      const isInSight = selected && selected.start > now.from && selected.end < now.to;
      return zoomed(now, factor, isInSight ? (selected.start + selected.end) / 2 : undefined);
    });
  const pan = (by: number) => show((now) => panned(now, by));
  const fit = () => (selected ? show(around(selected.start, selected.end)) : box && show(around(box.from, box.to)));
  const threadPlaces = () => layout.places.filter(({ row }) => !row.isCounter);
  const stepSpan = (by: number) => {
    const first = threadPlaces().find(({ top }) => top >= scroll);
    if (selected) go(source.neighbour(selected, by));
    else if (first) go(source.spanAt(first.row.id, -1, middle));
  };
  const stepLevel = (by: number) => {
    if (!selected) return stepSpan(0);
    const places = threadPlaces();
    const at = places.findIndex(({ row }) => row.id === selected.row);
    const [depth, time] = [selected.depth + by, (selected.start + selected.end) / 2];
    const next = places[at + by]?.row;
    if (mode === "nested" && depth >= 0 && depth < (places[at]?.row.levels ?? 0))
      go(source.spanAt(selected.row, depth, time));
    else if (next) go(source.spanAt(next.id, mode === "nested" && by > 0 ? 0 : -1, time));
  };
  const pin = (row?: number) => row !== undefined && changeSettings({ pin: toggled(pins, String(row)) });
  const selectRange = () => {
    const ranks = formatRanks(rows.filter(({ id }) => id === selected?.row));
    selectBox(
      selected && selected.end > selected.start
        ? { from: selected.start, to: selected.end, ranks }
        : { ...range, ranks },
    );
  };
  const onLabel = ({ row }: Place) => {
    if (mode !== "heat") return void pin(row.id);
    changeSettings({ mode: "nested" }, "push");
    setWantedRow({ id: row.id });
  };

  const actions = {
    zoomIn: () => zoom(1 / 1.5),
    zoomOut: () => zoom(1.5),
    panLeft: () => pan(-0.15),
    panRight: () => pan(0.15),
    showAll: () => show(whole),
    fit,
    previous: () => stepSpan(-1),
    next: () => stepSpan(1),
    up: () => stepLevel(-1),
    down: () => stepLevel(1),
    selectRange,
    pin: () => pin(selected?.row),
    deselect: () => (selected || route.region ? deselect() : box && selectBox()),
    previousMatch: () => stepMatch(-1),
    nextMatch: () => stepMatch(1),
  };
  const controls: Controls<keyof typeof BINDINGS> = { title: "Timeline", bindings: BINDINGS, actions };
  useKeys(controls, frame, isOnShow);
  const button = buttonsOf(controls);

  const legend = useMemo(() => legendOf(picture, range), [picture]);
  const kinds = useMemo(() => new Set(picture.marks.map(({ kind }) => kind)), [picture]);
  const rowsNote = result.section.tables.find(({ name }) => name === "rows")?.note ?? "";

  return (
    <div class="canvas-view timeline">
      <div class="buttons">
        <MoveButtons controls={controls} />
        {askTimeline && <ColourChoice route={route} />}
        <Choice name="mode" label="Rows" value={mode} choices={MODES} choose={(mode) => changeSettings({ mode })} />
        <Choice
          name="order"
          label="Order"
          value={order}
          choices={ORDERS}
          choose={(order) => changeSettings({ order })}
        />
        <input
          type="search"
          name="rows"
          aria-label="Filter rows by rank or name"
          placeholder="Rows, such as 0,4-7"
          value={filter}
          onInput={(event) => changeSettings({ rows: event.currentTarget.value })}
        />
        {Object.entries(OVERLAYS).map(([key, label]) => (
          <label key={key}>
            <input
              type="checkbox"
              checked={!hidden.includes(key)}
              onChange={() => changeSettings({ hide: toggled(hidden, key) })}
            />
            {label}
          </label>
        ))}
        {found && (
          <span class="buttons">
            <span role="status">
              {found.count
                ? `${(found.match + 1).toLocaleString("en-US")} of ${found.count.toLocaleString("en-US")}`
                : "No span matches"}
            </span>
            {button("‹", "previousMatch")}
            {button("›", "nextMatch")}
          </span>
        )}
      </div>
      <RunStrip marks={summary.marks} whole={whole} range={range} show={show} />
      <Stage
        scene={{
          marks: picture.marks,
          range,
          layout,
          scroll,
          overlays,
          find,
          region: route.region,
          selected,
          box,
          palette,
        }}
        frame={frame}
        width={width}
        height={height}
        isCurrent={isCurrent}
        show={show}
        onScroll={setScroll}
        onPick={(place, mark, time) =>
          place && mark && mark.kind !== "sample"
            ? go(source.spanAt(place.row.id, mark.kind === "span" ? mark.level : -1, time))
            : deselect()
        }
        onFit={(mark) => show(around(mark.from, mark.to))}
        onLabel={onLabel}
        onBox={selectBox}
      />
      {mode === "heat" ? <HeatLegend palette={palette} /> : <Legend names={legend} find={find} kinds={kinds} />}
      <p class="muted hint">
        {problem && <strong role="alert">{problem} </strong>}
        {layout.places.length === 0 && "No row matches. "}
        {!askTimeline && `This is a summary: open the trace itself to see every span. ${rowsNote} `}
        Drag to select; Shift+drag to pan; Ctrl+scroll to zoom.
        {picture.thinned && overlays.messages && " Only some messages are drawn: zoom in for all."}
      </p>
      {(selected || box) && (
        <div class="drawer" aria-live="polite">
          {selected && (
            <SpanDetails
              span={selected}
              labelOf={(id) => rows.find((row) => row.id === id)?.label ?? ""}
              follow={(link) => go(source.spanAt(link.row, -1, link.time))}
            >
              {askTimeline && <a href={hrefTo(callersOf(selected.entity))}>Callers and callees</a>}
              {button("‹", "previous")}
              {button("›", "next")}
              {button("Fit", "fit")}
              {button("Select its range", "selectRange")}
              {button("Close", "deselect")}
            </SpanDetails>
          )}
          {box && (
            <BoxDetails box={box} totals={totals}>
              {button("Zoom to it", "fit", { run: () => show(around(box.from, box.to)) })}
              {button("Clear", "deselect", { run: () => selectBox() })}
            </BoxDetails>
          )}
        </div>
      )}
    </div>
  );
}
