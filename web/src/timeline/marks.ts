// What there is to draw. A report's summary and the core's answer for one viewport both become a Picture.

import type { Bytes } from "../bridge/protocol";
import type { Timeline } from "../bridge/view";
import type { Range } from "../canvas/range";

const KINDS = ["span", "wait", "path", "message", "sample", "heat"];
const FIELDS = 9;

/** Its range is in seconds from the start of the timeline. core/internal/tracks says what the fields hold for each kind. */
export interface Mark extends Range {
  kind: string;
  row: number;
  level: number;
  name: string;
  entity: string;
  count: number;
  value: number;
}

export interface Picture {
  marks: Mark[];
  /** Whether only some of the messages are among them. */
  thinned: boolean;
}

export interface Encoding extends Range {
  names: string[];
  thinned: boolean;
}

export function decode({ from, to, names, thinned }: Encoding, blob: Bytes): Picture {
  const numbers = new Float32Array(blob.buffer, blob.byteOffset, blob.length / 4);
  const at = (i: number) => numbers[i] ?? 0;
  const marks: Mark[] = [];
  for (let i = 0; i < numbers.length; i += FIELDS) {
    marks.push({
      kind: KINDS[at(i)] ?? "",
      row: at(i + 1),
      level: at(i + 2),
      from: from + at(i + 3) * (to - from),
      to: from + at(i + 4) * (to - from),
      name: names[at(i + 5)] ?? "",
      entity: names[at(i + 6)] ?? "",
      count: at(i + 7),
      value: at(i + 8),
    });
  }
  return { marks, thinned };
}

export const summaryOf = ({ marks }: Timeline): Picture => ({
  thinned: false,
  marks: marks.map(([kind, row, level, from, to, name, entity, count, value]) => ({
    kind,
    row: row ?? -1,
    level: level ?? 0,
    from: from ?? 0,
    to: to ?? 0,
    name,
    entity,
    count: count ?? 1,
    value: value ?? 0,
  })),
});

export const contains = (text: string, find: string) => text.toLowerCase().includes(find.trim().toLowerCase());

/** The entities in sight, by the time that they cover. */
export function legendOf({ marks }: Picture, { from, to }: Range): string[] {
  const covered = new Map<string, number>();
  for (const mark of marks) {
    if (mark.kind !== "span" || mark.to < from || mark.from > to) continue;
    covered.set(mark.entity, (covered.get(mark.entity) ?? 0) + Math.min(mark.value, to - from));
  }
  return [...covered].sort((a, b) => b[1] - a[1]).map(([name]) => name);
}

/** The heat of a summary covers the whole run. */
export function extentOf(marks: Mark[]): Range {
  const heat = marks.filter(({ kind }) => kind === "heat");
  const from = heat.reduce((least, mark) => Math.min(least, mark.from), 0);
  return { from, to: heat.reduce((most, mark) => Math.max(most, mark.to), from + 1e-9) };
}
