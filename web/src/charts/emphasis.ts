// What stands out in a chart: the names that Find matches, or else the selected function. The rest is dimmed.
import type { Chart } from "../bridge/view";
import { withoutMarks } from "../report/Sentence";
import { isRegion } from "../state/region";
import type { Route } from "../state/route";

const DIMMED = { search: 0.22, selection: 0.4 };

export interface Lit {
  /** If there are none, nothing is dimmed. */
  names: ReadonlySet<string>;
  by: keyof typeof DIMMED;
}

/** Those of its series, bars, rows and dots. */
export function namesIn({ kind, options, plot }: Chart): string[] {
  if (plot) return [...new Set(plot.series.flatMap(({ name, labels = [] }) => [name, ...labels]))];
  if (!options || kind === "tree") return [];
  const series = options.series.length > 1 || kind === "stacked-bar" ? options.series : [];
  const axes = [options.xAxis?.[0], options.yAxis?.[0]].flatMap((axis) => axis?.data ?? []);
  return [...new Set([...series.map(({ name = "" }) => name), ...axes])];
}

export function litNames(names: string[], { find, region }: Route): Lit {
  const query = find.trim().toLowerCase();
  const isLit = query ? (name: string) => name.toLowerCase().includes(query) : isRegion(region);
  return { names: new Set(names.filter((name) => isLit(withoutMarks(name)))), by: query ? "search" : "selection" };
}

/** Of something that goes by any of these names. */
export const strength = (lit: Lit, ...names: (string | undefined)[]) =>
  lit.names.size === 0 || names.some((name) => name !== undefined && lit.names.has(name)) ? 1 : DIMMED[lit.by];
