// Moving about an address map.
import type { AddressMap } from "../bridge/view";
import { fractionAt, type RunPart, type Viewport } from "./draw";

export interface Point {
  column: number;
  row: number;
}

export const centre = ({ left, right, top, bottom }: Viewport): Point => ({
  column: (left + right) / 2,
  row: (top + bottom) / 2,
});

/** A factor below 1 zooms in. The point stays where it is. */
export function zoomed(v: Viewport, factor: number, { column, row }: Point): Viewport {
  const scale = (edge: number, fixed: number) => fixed + (edge - fixed) * factor;
  return {
    left: scale(v.left, column),
    right: scale(v.right, column),
    top: scale(v.top, row),
    bottom: scale(v.bottom, row),
  };
}

/** The steps are fractions of the viewport. */
export function panned(v: Viewport, across: number, down: number): Viewport {
  const [dx, dy] = [(v.right - v.left) * across, (v.bottom - v.top) * down];
  return { left: v.left + dx, right: v.right + dx, top: v.top + dy, bottom: v.bottom + dy };
}

/** The whole cells that the box between two points touches. */
export function boxed(a: Point, b: Point): Viewport {
  const [left, right] = [Math.min(a.column, b.column), Math.max(a.column, b.column)];
  const [top, bottom] = [Math.min(a.row, b.row), Math.max(a.row, b.row)];
  return { left: Math.floor(left), right: Math.ceil(right), top: Math.floor(top), bottom: Math.ceil(bottom) };
}

export const formatBox = (box?: Viewport) => (box ? [box.left, box.right, box.top, box.bottom].join("_") : "");

export function parseBox(text: string, map: AddressMap): Viewport | undefined {
  const [left = 0, right = 0, top = 0, bottom = 0] = /^\d+(_\d+){3}$/.test(text) ? text.split("_").map(Number) : [];
  const fits = left < right && right <= map.columns && top < bottom && bottom <= map.rows.length;
  return fits ? { left, right, top, bottom } : undefined;
}

export const columnAt = (map: AddressMap, { from, to }: RunPart, fraction: number) =>
  ((fraction - from) / (to - from)) * map.columns;

/** Slides the viewport back inside the limits, and keeps at least one cell in it. */
export function within(v: Viewport, limits: Viewport): Viewport {
  const fit = (low: number, high: number, min: number, max: number): [number, number] => {
    const size = Math.min(max - min, Math.max(1, high - low));
    const start = Math.min(max - size, Math.max(min, low));
    return [start, start + size];
  };
  const [left, right] = fit(v.left, v.right, limits.left, limits.right);
  const [top, bottom] = fit(v.top, v.bottom, limits.top, limits.bottom);
  return { left, right, top, bottom };
}

/** How far a map of open data can be moved: over the whole run, and past its rows to ask for more addresses. */
export function liveLimits(map: AddressMap, part: RunPart, narrowed: boolean): Viewport {
  const slack = narrowed ? map.rows.length : 0;
  return { left: columnAt(map, part, 0), right: columnAt(map, part, 1), top: -slack, bottom: map.rows.length + slack };
}

/** The options that make the core map this viewport afresh. Empty values clear an option. */
export function windowOptions(map: AddressMap, part: RunPart, v: Viewport, addresses: string): Record<string, string> {
  const fraction = (column: number) => Number(Math.min(1, Math.max(0, fractionAt(map, part, column))).toFixed(10));
  const [from, to] = [fraction(v.left), fraction(v.right)];
  const [top, bottom] = [Math.floor(v.top + 1e-9), Math.ceil(v.bottom - 1e-9)];
  const [first, last] = [map.rows[top]?.first, map.rows[bottom - 1]?.last];
  const range = first && last ? `${first}-${last}` : "";
  return {
    from: from > 0 ? String(from) : "",
    to: to < 1 ? String(to) : "",
    addresses: top === 0 && bottom === map.rows.length ? addresses : range,
  };
}
