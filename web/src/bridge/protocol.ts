// The messages between the page and its workers. wasm/internal/bridge answers them.
import type { InputFile, Ranked, Report, Section, Warning } from "./view";

export type Bytes = Uint8Array<ArrayBuffer>;

/** A file for the core to read. */
export interface Source {
  path: string;
  size: number;
  content: Blob | Bytes | ServedFile;
}

/** A file that `perfloom serve` offers by ranges. */
export interface ServedFile {
  url: string;
  token: string;
}

export interface ReadOptions {
  format?: string;
  delimiter?: string;
  decimal?: string;
  /** As the flag --parameters takes them. */
  parameters?: string;
  /** As the flag --power-clock takes it. */
  powerClock?: string;
  /** As the flag --where takes it. */
  where?: string;
  /** Groups runs even if they look unrelated. */
  together?: boolean;
}

/** A trial of an archive, as its list shows it. */
export interface Entry {
  id: string;
  application: string;
  experiment: string;
  date: string;
  commit: string;
  branch: string;
  machine: string;
  compiler: string;
  parameters: string[];
  tags: string[];
}

/** Where in an archive trials go. An empty field keeps what a trial has. */
export interface Filing {
  application: string;
  experiment: string;
  tags: string;
}

/** Files of an archive, by trial. Each is a range of the reply's blob. */
interface Encoded {
  trials: { id: string; files: { path: string; start: number; end: number }[] }[];
  more: boolean;
}

export interface Option {
  name: string;
  label: string;
  help: string;
  type: string;
  group: string;
  default: string;
  /** The page's starting value, where it differs from the command's default. */
  start: string;
  choices: string[];
  /** Whether it has one value for every analysis. */
  shared: boolean;
  /** If its value is the text of a file, the name to save that under. */
  file: string;
  /** Whether it names further inputs. Its choices are then the other open ones. */
  data: boolean;
}

export interface Analysis {
  name: string;
  title: string;
  summary: string;
  /** Whether it runs without being asked for. */
  unasked: boolean;
  options: Option[];
  exports: Export[];
}

/** A form of one table besides CSV. */
export interface Export {
  format: string;
  label: string;
  file: string;
  table: string;
}

export interface Input {
  name: string;
  /** Whether it is analysed without being asked for. */
  leading: boolean;
  /** Of many inputs, only the first come with them. */
  analyses?: Analysis[];
}

export interface Sharing {
  rows: number;
  noCharts: boolean;
  keepPrivate: boolean;
  maskNames: boolean;
}

interface Composition {
  title: string;
  notes: string;
  version: string;
  inputs: InputFile[];
  sharing: Sharing;
  sections: { blob: number; position: number }[];
}

/** Each method's parameters and result. */
export interface Methods {
  /** For a saved report, the blob is its file. With `list`, an archive's trials are listed and not read. */
  open: [
    ReadOptions & { list?: boolean },
    { inputs: Input[]; trials: number } | { report: Report } | { entries: Entry[]; warnings: Warning[] },
  ];
  rank: [{ sections: Pick<Section, "subject" | "group" | "findings">[] }, Ranked[]];
  offers: [{ input: number }, Analysis[]];
  /** The ids of the listed trials that meet the conditions. */
  filter: [{ where: string }, string[]];
  /** A batch of the open trials, starting at `from`. */
  encode: [Filing & { from: number; now: Date }, Encoded];
  /** The records that set or unset tags of the trials in the sources. */
  tag: [{ tags: string; unset: boolean; now: Date }, Encoded];
  /** The blob is a zip of what the sources' one folder holds. */
  zip: [{ now: Date }, null];
  /** The blob is the result as a report file. */
  run: [{ input: number; analysis: string; options: Record<string, string> }, Report];
  /** The blob is this worker's share of the run's first pass. */
  assist: [Methods["run"][0], null];
  /** Takes a report file; the blob is the table as CSV or in the format of an Export. */
  table: [{ section: number; table: string; format: string }, null];
  /** timeline/source.ts has the queries and their answers. */
  tracks: [{ input: number; options: Record<string, string>; query: object }, unknown];
  /** explain/walks.ts has the answers. */
  explain: [{ algorithm: string; values: Record<string, string> }, unknown];
  identify: [ReadOptions, InputFile[]];
  /** Takes report files; the blob is the one to share. */
  compose: [
    Composition,
    { report: Report; contents: string[]; linkLength: number; shortLink: boolean; fitsLink: boolean },
  ];
  /** Takes a report file; the blob is the export. HTML opens at the address `start`. */
  export: [{ format: "html" | "markdown"; script: string; style: string; start: string }, null];
  /** Takes a report file. */
  link: [{ base: string }, { link: string; local: boolean }];
  /** Takes a report file; the blob is what to upload to url. */
  seal: [{ base: string; store: string }, { link: string; url: string; local: boolean }];
  /** If it answers with a url, call it again with what is there. The blob is the report file. */
  follow: [{ key: string; token: string }, { url: string } | { report: Report }];
}

export interface Call {
  method: keyof Methods;
  params: string;
  blobs: Bytes[];
  sources: Source[];
  /** How many workers may share it. */
  team: number;
}

/** The answer to a worker that asks for work: a task, or else -1 and perhaps another worker's share to merge. */
export interface Turn {
  task: number;
  share?: Bytes;
}

export interface Progress {
  stage: string;
  done: number;
  bytesPerSecond: number;
  memoryBytes: number;
}

export type ToWorker = { start: WebAssembly.Module } | { call: Call } | { turn: Turn };

export type FromWorker =
  { progress: Progress } | { ask: number } | { reply: string; blob: Bytes; milliseconds: number } | { crash: string };

export interface CourierRequest {
  method: "GET" | "PUT" | "DELETE";
  url: string;
  token?: string;
  body?: Bytes;
}

export interface CourierAnswer {
  status: number;
  type: string;
  body: Bytes;
}
