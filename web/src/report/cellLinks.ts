// Cells that lead to another view.

import type { Column, Section, Table } from "../bridge/view";
import { around, formatRange } from "../canvas/range";
import { comparing, VIEW as PANORAMA_VIEW } from "../panorama/address";
import { openDocument, type Result } from "../state/document";
import { isRegion } from "../state/region";
import { type Route, route, withOptions } from "../state/route";
import { VIEW } from "../timeline/address";
import { MISSING } from "./order";

export interface CellLink {
  title: string;
  change: Partial<Route>;
}

export const callersOf = (region: string): Partial<Route> => ({ view: "profile", region, focus: "callers" });

/** In other analyses, a column called `name` holds something else. */
const NAMING_FUNCTIONS = ["profile", "map", "compare", "cluster"];

/** Whether a column holds functions, or the entities that a mapping has put in their place. */
export function namesFunctions({ analysis }: Section, table: Table, { name, unit }: Column): boolean {
  if (unit !== "name") return false;
  // These columns are named after the mapping's keys, and only a lone one has an entity's whole name.
  if (analysis === "map" && table.name === "entities")
    return table.columns.filter(({ unit }) => unit === "name").length === 1;
  if (name === "name") return NAMING_FUNCTIONS.includes(analysis);
  return ["region", "cause_region", "call", "entity"].includes(name) || (name === "series" && analysis === "scaling");
}

export function cellLink(
  { analysis, section }: Result,
  table: Table,
  row: number,
  column: number,
): CellLink | undefined {
  const cell = (name?: string) => table.cells[row]?.[table.columns.findIndex((other) => other.name === name)] ?? "";
  const name = table.columns[column]?.name;
  const text = cell(name);
  if (name === "object" && text !== MISSING) {
    // A shared report cannot be analysed again, but its tables can be filtered.
    return analysis
      ? { title: "Show only this object in every view", change: { object: text } }
      : { title: "Show only its rows", change: { find: text } };
  }
  if (["name", "region"].includes(name ?? "") && analysis?.name === "profile") {
    return { title: "Show its callers and callees", change: callersOf(text) };
  }
  if (table.name === "changes" && ["number", "series"].includes(name ?? "") && analysis?.name === PANORAMA_VIEW) {
    const number = Number(table.values[row]?.[0]);
    return { title: "Compare the runs on either side", change: comparing(number) };
  }
  if (name === "description" && analysis?.name === "patterns") {
    const options = withOptions("accessmap", { pattern: cell("pattern"), alphabet: cell("alphabet") });
    return { title: "Highlight it on the address map", change: { view: "accessmap", options } };
  }
  const own = table.columns[column];
  if (own && namesFunctions(section, table, own) && text !== MISSING && table.name !== "flame") {
    return isRegion(route.value.region)(text)
      ? { title: "Deselect it", change: { region: "" } }
      : { title: "Select it in every view", change: { region: text } };
  }
  return name === "start" || name === "end" ? timelineLink(table, row) : undefined;
}

function timelineLink({ columns, values }: Table, row: number): CellLink | undefined {
  const value = (name: string) => values[row]?.[columns.findIndex((column) => column.name === name)];
  const [start, end, rank] = [value("start"), value("end"), value("rank")];
  const isTime = columns.some(({ name, unit }) => name === "start" && unit === "seconds");
  if (!isTime || typeof start !== "number" || typeof end !== "number") return undefined;
  if (!openDocument.value?.tabs(route.value).some(({ id }) => id === VIEW)) return undefined;
  const options = withOptions(VIEW, { at: formatRange(around(start, end)), rank: String(rank ?? "") });
  return { title: "Show it on the timeline", change: { view: VIEW, options, focus: "tracks" } };
}
