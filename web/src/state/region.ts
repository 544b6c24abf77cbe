// The selected function, which every view marks and Profile explains.
import type { Section } from "../bridge/view";
import { navigateInPlace, route, sameOrigin } from "./route";

/** Holding an arrow key walks through many functions, and browsers refuse an address that changes as fast. */
const DELAY_MS = 250;

/** Tools differ in whether a name has its source location and its empty brackets. */
const plainName = (name: string) =>
  name
    .replace(/\s*(\[\{[^\]]*\}\]|\[THROTTLED\])/g, "")
    .replace(/^(· )+|\(\)$/g, "")
    .trim();

/** Returns a test of whether a name is that of the function. None passes if it is empty. */
export function isRegion(region: string): (name: string) => boolean {
  const wanted = plainName(region);
  return (name) => wanted !== "" && name.includes(wanted) && plainName(name) === wanted;
}

export function mentions({ tables }: Section, region: string): boolean {
  const isIt = isRegion(region);
  return tables.some(({ columns, cells }) =>
    columns.some(({ unit }, column) => unit === "name" && cells.some((row) => isIt(row[column] ?? ""))),
  );
}

let pending: ReturnType<typeof setTimeout> | undefined;

/** Selects a function that was picked in a picture. */
export function selectRegion(region: string): void {
  clearTimeout(pending);
  const { origin } = route.value;
  pending = setTimeout(() => {
    if (route.value.region !== region && sameOrigin(route.value.origin, origin)) navigateInPlace({ region }, "replace");
  }, DELAY_MS);
}
