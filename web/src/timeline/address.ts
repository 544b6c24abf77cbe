// The part of the view's state that the address holds.

import { formatPosition, type Range } from "../canvas/range";
import { navigate, navigateInPlace, type Route, withOptions } from "../state/route";

export const VIEW = "tracks";
const UNITS: Record<string, number> = { "": 1, s: 1, ms: 1e-3, us: 1e-6, µs: 1e-6, ns: 1e-9, min: 60, h: 3600 };

export const setting = ({ options }: Route, name: string) => options[`${VIEW}.${name}`] ?? "";

export const changeSettings = (values: Record<string, string>, how: "push" | "replace" = "replace") =>
  navigate({ options: withOptions(VIEW, values) }, how);

function parseTime(text?: string): number | undefined {
  const [, number, unit = ""] = text?.trim().match(/^([\d.e+-]+)\s*([a-zµ]*)$/i) ?? [];
  const seconds = Number(number) * (UNITS[unit.toLowerCase()] ?? Number.NaN);
  return Number.isFinite(seconds) ? seconds : undefined;
}

/** The options --from, --to and --ranks, which every view shares. */
export interface Box extends Range {
  ranks: string;
}

export function selectedBox({ options }: Route, whole: Range): Box | undefined {
  const [from, to, ranks] = [parseTime(options["all.from"]), parseTime(options["all.to"]), options["all.ranks"] ?? ""];
  return from === undefined && to === undefined && !ranks
    ? undefined
    : { from: from ?? whole.from, to: to ?? whole.to, ranks };
}

export function selectBox(box?: Box, go = navigateInPlace): void {
  const time = (seconds?: number) => (seconds === undefined ? "" : formatPosition(Math.max(0, seconds)));
  go({ options: withOptions("all", { from: time(box?.from), to: time(box?.to), ranks: box?.ranks ?? "" }) });
}
