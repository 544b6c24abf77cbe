// Where the view's answers come from: the core if the trace is open, and otherwise a report's summary.
import type { Timeline, TimelineRow } from "../bridge/view";
import type { Range } from "../canvas/range";
import type { Result } from "../state/document";
import { contains, decode, type Encoding, type Mark, type Picture } from "./marks";

export interface Link {
  kind: string;
  row: number;
  time: number;
  seconds?: number;
  bytes?: number;
}

export interface Span {
  row: number;
  span: number;
  depth: number;
  start: number;
  end: number;
  self?: number;
  name: string;
  entity: string;
  facts: [string, string][];
  links: Link[];
}

export interface Found {
  count: number;
  match: number;
  span: Span | null;
}

export interface Totals {
  whole: number;
  totals: { name: string; self: number; calls: number }[];
}

export interface Viewport extends Range {
  ask: "picture" | "heat";
  rows: number[];
  cells: number;
}

export interface Source {
  rows(): Promise<TimelineRow[]>;
  picture(viewport: Viewport): Promise<Picture>;
  /** A depth of -1 asks for the innermost. */
  spanAt(row: number, depth: number, time: number): Promise<Span | null>;
  neighbour(span: Span, step: number): Promise<Span | null>;
  /** The number of the match wraps around. */
  find(text: string, match: number): Promise<Found>;
  totals(range: Range, rows: number[]): Promise<Totals | undefined>;
}

export function coreSource(askTimeline: NonNullable<Result["askTimeline"]>): Source {
  const ask = async <T>(query: object) => (await askTimeline(query)).result as T;
  return {
    rows: () => ask({ ask: "rows" }),
    async picture(viewport) {
      const { result, blob } = await askTimeline(viewport);
      return decode(result as Encoding, blob);
    },
    spanAt: (row, depth, from) => ask({ ask: "span", rows: [row], depth, from }),
    neighbour: ({ row, depth, span }, step) => ask({ ask: "span", rows: [row], depth, span, step }),
    find: (text, match) => ask({ ask: "find", text, match }),
    totals: (range, rows) => ask({ ask: "totals", ...range, rows }),
  };
}

export function summarySource(timeline: Timeline, summary: Picture): Source {
  const spans = summary.marks.filter(({ kind }) => kind === "span").sort((a, b) => a.from - b.from);
  const describe = (mark?: Mark): Span | null =>
    mark
      ? {
          ...mark,
          span: spans.indexOf(mark),
          depth: mark.level,
          start: mark.from,
          end: mark.to,
          facts: mark.count > 1 ? [["blends", `${mark.count} spans, and is named after the longest`]] : [],
          links: [],
        }
      : null;
  const lane = (row: number, depth: number) =>
    spans.filter((mark) => mark.row === row && (depth < 0 || mark.level === depth));
  return {
    rows: async () => timeline.rows,
    picture: async () => summary,
    async spanAt(row, depth, time) {
      const distance = ({ from, to }: Mark) => Math.max(0, from - time, time - to);
      return describe(lane(row, depth).sort((a, b) => distance(a) - distance(b) || b.level - a.level)[0]);
    },
    async neighbour(span, step) {
      const marks = lane(span.row, span.depth);
      return describe(marks[marks.findLastIndex(({ from }) => from <= span.start) + step]) ?? span;
    },
    async find(text, wanted) {
      const matches = spans.filter(({ name, entity }) => contains(name, text) || contains(entity, text));
      const match = (wanted + matches.length) % Math.max(1, matches.length);
      return { count: matches.length, match, span: describe(matches[match]) };
    },
    totals: async () => undefined,
  };
}
