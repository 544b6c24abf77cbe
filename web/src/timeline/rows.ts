// Which rows are on show, in what order, and where.
import type { TimelineRow } from "../bridge/view";
import { contains } from "./marks";

export const AXIS = 22;
export const GUTTER = 150;
const LEVEL = 17;
const COMPACT = 12;
const COUNTER = 38;
/** Above and below a row's spans, where the critical path and the waits are drawn. */
const MARGIN = 4;
const MOST_LEVELS = 64;

export const MODES = { nested: "Nested spans", compact: "One line a thread", heat: "Heat map" };
export const ORDERS = { rank: "By rank", work: "Most work first", waiting: "Most waiting first" };
export type Mode = keyof typeof MODES;
export type Order = keyof typeof ORDERS;

export interface Row {
  id: number;
  isCounter: boolean;
  rank: number | null;
  label: string;
  unit: string;
  levels: number;
  work: number;
  waiting: number;
}

export function toRows(cells: TimelineRow[]): Row[] {
  const isThreaded = new Set(cells.filter(([, kind, , thread]) => kind !== "counter" && thread).map((row) => row[2]));
  return cells.map(([id, kind, rank, thread, name, unit, levels, , , work, waiting]) => {
    const hasThreads = isThreaded.has(rank) && thread !== null;
    const owner = rank === null ? "" : `Rank ${rank}${hasThreads ? `.${thread}` : ""}`;
    return {
      id: id ?? -1,
      isCounter: kind === "counter",
      rank,
      label: [owner, kind === "counter" || hasThreads ? name : ""].filter(Boolean).join(" "),
      unit,
      levels: Math.max(1, Math.min(MOST_LEVELS, levels ?? 1)),
      work: work ?? -1,
      waiting: waiting ?? -1,
    };
  });
}

/** Reads "0,4-7". It returns nothing for any other text. */
export function parseRanks(text: string): ((rank: number | null) => boolean) | undefined {
  if (!/^\s*\d[\d\s,-]*$/.test(text)) return undefined;
  const bounds = text.split(",").map((part) => part.split("-").map((end) => Number.parseInt(end, 10)));
  return (rank) => rank !== null && bounds.some(([low = 0, high]) => rank >= low && rank <= (high || low));
}

export function formatRanks(rows: Row[]): string {
  const ranks = new Set(rows.flatMap(({ rank }) => rank ?? []));
  const runs: [number, number][] = [];
  for (const rank of [...ranks].sort((a, b) => a - b)) {
    const run = runs.at(-1);
    if (run?.[1] === rank - 1) run[1] = rank;
    else runs.push([rank, rank]);
  }
  return runs.map(([low, high]) => (low === high ? low : `${low}-${high}`)).join(",");
}

export interface Place {
  row: Row;
  /** From the top of the canvas, before scrolling. */
  top: number;
  height: number;
  isPinned: boolean;
}

export interface Layout {
  mode: Mode;
  places: Place[];
  byId: Map<number, Place>;
  height: number;
  /** Where the part that does not scroll ends: the axis, and the pinned rows if they leave room. */
  fixed: number;
  /** The height of one level of spans. */
  level: number;
}

export function layOut(
  rows: Row[],
  mode: Mode,
  order: Order,
  filter: string,
  pinned: number[],
  room: number,
  scale: number,
): Layout {
  const level = Math.round((mode === "nested" ? LEVEL : COMPACT) * scale);
  const hasRank = parseRanks(filter);
  const isPinned = (row: Row) => mode !== "heat" && pinned.includes(row.id);
  const shown = rows
    .filter((row) => isPinned(row) || (hasRank ? hasRank(row.rank) : contains(row.label, filter)))
    .filter((row) => mode !== "heat" || !row.isCounter)
    .sort(
      (a, b) =>
        Number(isPinned(b)) - Number(isPinned(a)) ||
        Number(a.isCounter) - Number(b.isCounter) ||
        (order === "rank" ? (a.rank ?? -1) - (b.rank ?? -1) : b[order] - a[order]),
    );
  let top = AXIS;
  let fixed = AXIS;
  const places = shown.map((row) => {
    const spans = mode === "nested" ? row.levels * level : level;
    const height = mode === "heat" ? (room - AXIS) / shown.length : row.isCounter ? COUNTER : spans + 2 * MARGIN;
    top += height;
    if (isPinned(row) && top < room / 2) fixed = top;
    return { row, top: top - height, height, isPinned: isPinned(row) };
  });
  return { mode, places, byId: new Map(places.map((place) => [place.row.id, place])), height: top, fixed, level };
}

export const topOf = ({ fixed }: Layout, place: Place, scroll: number) => place.top - (place.top < fixed ? 0 : scroll);

export const levelTop = (layout: Layout, level: number) =>
  MARGIN + (layout.mode === "nested" ? level * layout.level : 0);
export const levelAt = ({ level }: Layout, y: number) => Math.max(0, Math.floor((y - MARGIN) / level));

export function placeAt(layout: Layout, y: number, scroll: number): Place | undefined {
  const within = y + (y < layout.fixed ? 0 : scroll);
  return layout.places.find(({ top, height }) => within >= top && within < top + height);
}

export const placesInSight = (layout: Layout, scroll: number, room: number) =>
  layout.places.filter(({ top, height }) => top < layout.fixed || (top + height > scroll && top < scroll + room));
