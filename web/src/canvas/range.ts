// The stretch of a timeline or flame graph that is on show, and how the address keeps it.
import { useState } from "preact/hooks";
import type { Route } from "../state/route";
import { useKept } from "./useKept";

export interface Range {
  from: number;
  to: number;
}

const SHORTEST = 1e-8;

export const formatPosition = (position: number) => position.toFixed(9).replace(/\.?0+$/, "");
export const formatRange = ({ from, to }: Range) => `${formatPosition(from)}_${formatPosition(to)}`;

function parseRange(text: string): Range | undefined {
  const [from = Number.NaN, to = Number.NaN] = text.split("_").map(Number);
  return Number.isFinite(to - from) && to > from ? { from, to } : undefined;
}

export function clamped({ from, to }: Range, whole: Range): Range {
  const width = Math.min(whole.to - whole.from, Math.max(SHORTEST, to - from));
  const start = Math.max(whole.from, Math.min(from, whole.to - width));
  return { from: start, to: start + width };
}

/** With a margin, so that both ends show. */
export function around(from: number, to: number): Range {
  const margin = (to - from) * 0.05 || 1e-6;
  return { from: from - margin, to: to + margin };
}

/** A factor below 1 zooms in. What lies at `at` stays where it is. */
export const zoomed = ({ from, to }: Range, factor: number, at = (from + to) / 2): Range => ({
  from: at + (from - at) * factor,
  to: at + (to - at) * factor,
});

/** Moves by a share of its own width. */
export const panned = ({ from, to }: Range, share: number): Range => ({
  from: from + (to - from) * share,
  to: to + (to - from) * share,
});

export type Show = (next: Range | ((now: Range) => Range)) => void;

const inPixels = ({ deltaMode }: WheelEvent, delta: number) => (deltaMode ? 20 * delta : delta);

/** How far a turn of the wheel pans: 0 if it is meant for the page. */
export function sidewaysPixels(event: WheelEvent): number {
  const { shiftKey, deltaX, deltaY } = event;
  if (shiftKey) return inPixels(event, deltaX || deltaY);
  return Math.abs(deltaX) > Math.abs(deltaY) ? inPixels(event, deltaX) : 0;
}

/** Ctrl+scroll or a pinch zooms at the pointer, and scrolling sideways pans. `width` is the range's, in pixels. */
export function followWheel(event: WheelEvent, at: number, width: number, show: Show): void {
  const sideways = sidewaysPixels(event);
  if (event.ctrlKey || event.metaKey) {
    const factor = Math.exp(Math.max(-60, Math.min(60, inPixels(event, event.deltaY))) / 150);
    show((now) => zoomed(now, factor, at));
  } else if (sideways) {
    show((now) => panned(now, sideways / width));
  } else return;
  event.preventDefault();
}

/** The range on show. The address has it as `OWNER.at`, and follows it if `isKept`. */
export function useRange(now: Route, owner: string, whole: Range, isKept: boolean): [Range, Show] {
  const read = (text = "") => clamped(parseRange(text) ?? whole, whole);
  const [range, setRange] = useState(() => read(now.options[`${owner}.at`]));
  const text = range.to - range.from >= (whole.to - whole.from) * 0.999999 ? "" : formatRange(range);
  useKept(now, [owner, "at"], isKept ? text : undefined, (address) => setRange(read(address)));
  return [range, (next) => setRange((old) => clamped(typeof next === "function" ? next(old) : next, whole))];
}
