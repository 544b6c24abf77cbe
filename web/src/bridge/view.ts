// What the core gives the page to draw: see Report.View in core/report.

export interface Warning {
  file: string;
  place: string;
  text: string;
  severity?: "note" | "warning";
}

export interface Finding {
  kind: string;
  text: string;
  effect: number | null;
  measure: string;
  next: string;
  evidence: string;
  basis: string;
  cost: Cost | null;
}

/** What a problem puts at stake. */
export interface Cost {
  share: number;
  /** What that is a share of, in words. */
  measure: string;
  /** The same in seconds or joules, in words; empty if unknown. */
  amount: string;
  basis: string;
}

/** Positions among a report's sections, and among that section's findings. */
export interface Place {
  section: number;
  finding: number;
}

export interface Ranked extends Place {
  /** Other analyses' findings of the same loss. */
  also: Place[];
}

export interface Column {
  name: string;
  title: string;
  unit: string;
  help: string;
}

/** A number, a hex address, or null for text and missing cells. */
export type Value = number | string | null;

export interface Table {
  name: string;
  title: string;
  note: string;
  detail: boolean;
  columns: Column[];
  total_rows: number;
  cells: string[][];
  values: Value[][];
  /** Only in an HTML report, which has no core to ask. */
  csv?: string;
  /** In place of a long `csv`, in base64. */
  gzippedCSV?: string;
}

interface Axis {
  name?: string;
  data?: string[];
}

export interface TreeNode {
  name?: string;
  children?: TreeNode[];
}

/** The parts of the core's ECharts options that the page builds on. */
export interface ChartOptions {
  xAxis?: Axis[];
  yAxis?: Axis[];
  legend: { show?: boolean };
  series: { name?: string; data?: ({ value?: unknown } & TreeNode)[] }[];
}

export type MapCell = [column: number, row: number, thread: number, own: number, matched: number, accesses: number];

export interface AddressMap {
  columns: number;
  rows: { first: string; last: string; object: string }[];
  cells: MapCell[];
}

export interface Flame {
  unit: string;
  differential: boolean;
  frames: [depth: number, name: string, cost: number, change: number][];
}

type Amount = number | null;

export type TimelineRow = [
  row: Amount,
  kind: string,
  rank: Amount,
  thread: Amount,
  name: string,
  unit: string,
  levels: Amount,
  start: Amount,
  end: Amount,
  work: Amount,
  waiting: Amount,
];

export interface Timeline {
  rows: TimelineRow[];
  marks: [
    kind: string,
    row: Amount,
    level: Amount,
    start: Amount,
    end: Amount,
    name: string,
    entity: string,
    count: Amount,
    value: Amount,
  ][];
}

export interface History {
  unit: string;
  points: [
    series: string,
    split: string,
    position: Amount,
    value: Amount,
    level: Amount,
    change: Amount,
    direction: string,
    verdict: string,
    commit: string,
    date: string,
  ][];
}

export interface PlotAxis {
  title: string;
  unit: string;
  log: boolean;
  min: number;
  max: number;
}

export type PlotPoint = [x: number, y: number, low?: number, high?: number];

export interface PlotSeries {
  name: string;
  dots?: PlotPoint[];
  labels?: string[];
  line?: PlotPoint[];
}

/** A scatter chart or a curve. Lines and the front are in order of x. */
export interface Plot {
  x: PlotAxis;
  y: PlotAxis;
  series: PlotSeries[];
  front?: PlotPoint[];
  diagonal: boolean;
}

export interface Chart {
  name: string;
  kind: string;
  title: string;
  note: string;
  table: string;
  unit: string;
  /** A chart has one of these six, or none if its description does not fit its table. */
  options: ChartOptions | null;
  plot: Plot | null;
  map: AddressMap | null;
  flame: Flame | null;
  timeline: Timeline | null;
  history: History | null;
}

export const isDrawn = ({ options, plot, map, flame, timeline, history }: Chart) =>
  Boolean(options || plot || map?.rows.length || flame || timeline || history);

export interface Section {
  analysis: string;
  title: string;
  subject: string;
  /** The subject of the runs that this one is among. */
  group: string;
  command: string;
  options: Record<string, string>;
  findings: Finding[];
  tables: Table[];
  charts: Chart[];
  warnings: Warning[];
}

export interface InputFile {
  name: string;
  size: number;
  sha256: string;
}

export interface Report {
  title: string;
  notes: string;
  perfloom: string;
  inputs: InputFile[];
  sections: Section[];
  ranking: Ranked[];
  warnings: Warning[];
}
