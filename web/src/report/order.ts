// How a table is sorted. The address has it as `sort.ANALYSIS.TABLE`: a column's name, after a minus if descending.
import type { Section, Table, Value } from "../bridge/view";
import { navigate, type Route, withOptions } from "../state/route";

export const MISSING = "–";

export interface Order {
  column: number;
  direction: 1 | -1;
}

export const orderKey = ({ analysis }: Section, { name }: Table) => `sort.${analysis}.${name}`;

export function orderOf({ options }: Route, section: Section, table: Table): Order | undefined {
  const text = options[orderKey(section, table)];
  const column = table.columns.findIndex(({ name }) => text === name || text === `-${name}`);
  return column < 0 ? undefined : { column, direction: text === table.columns[column]?.name ? 1 : -1 };
}

export function setOrder({ analysis }: Section, table: Table, order?: Order): void {
  const text = order ? (order.direction < 0 ? "-" : "") + table.columns[order.column]?.name : "";
  navigate({ options: withOptions("sort", { [`${analysis}.${table.name}`]: text }) }, "replace");
}

const collator = new Intl.Collator("en", { numeric: true });

function compare(a: Value, b: Value, aText: string, bText: string): number {
  if (typeof a === "number" && typeof b === "number") return a - b;
  // Addresses are hex without leading zeros, and too wide for a JavaScript number.
  if (typeof a === "string" && typeof b === "string") return a.length - b.length || Number(a > b) - Number(a < b);
  return collator.compare(aText, bText);
}

export function sorted(table: Table, rows: number[], { column, direction }: Order): number[] {
  const text = (row: number) => table.cells[row]?.[column] ?? "";
  const value = (row: number) => table.values[row]?.[column] ?? null;
  const missing = (row: number) => Number(text(row) === MISSING);
  return rows.toSorted((a, b) => missing(a) - missing(b) || direction * compare(value(a), value(b), text(a), text(b)));
}
