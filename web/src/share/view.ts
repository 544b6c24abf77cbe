// Where a shared link opens: at what the user is looking at, if that is included.
import type { Report } from "../bridge/view";
import { parseSteps } from "../flame/reshape";
import { orderKey, orderOf } from "../report/order";
import { mentions } from "../state/region";
import type { Route } from "../state/route";
import { VIEW as TIMELINE_VIEW } from "../timeline/address";
import type { Draft, Part } from "./draft";

const TIMELINE_SETTINGS = ["at", "mode", "order", "pin", "hide", "span"].map((name) => `${TIMELINE_VIEW}.${name}`);

export function sharedView(route: Route, parts: Part[], draft: Draft, report?: Report): Partial<Route> {
  const input = Math.max(0, [...new Set(parts.map((part) => part.input))].indexOf(route.input));
  const isIncluded = parts.some((part) => part.input === route.input && part.view === route.view);
  const sections = report?.sections ?? [];
  const sortings = sections.flatMap((section) =>
    section.tables.filter((table) => orderOf(route, section, table)).map((table) => orderKey(section, table)),
  );
  const keys = [...flameSettings(route, report), ...sortings, "accessmap.box"];
  if (isIncluded && route.view === TIMELINE_VIEW)
    keys.push(...TIMELINE_SETTINGS, ...(draft.sharing.maskNames ? [] : [`${TIMELINE_VIEW}.rows`]));
  const options = Object.fromEntries(Object.entries(route.options).filter(([key]) => keys.includes(key)));
  const find = draft.sharing.maskNames ? "" : route.find;
  const region = sections.some((section) => mentions(section, route.region)) ? route.region : "";
  return { input, options, region, ...(isIncluded && { view: route.view, focus: route.focus, find }) };
}

/** Steps name functions, so they go along only if the report itself shows those names. The zoom and selection follow them. */
function flameSettings({ options }: Route, report?: Report): string[] {
  const flames = report?.sections.flatMap(({ charts }) => charts.flatMap(({ flame }) => flame ?? [])) ?? [];
  const isShown = (name: string) => flames.some(({ frames }) => frames.some(([, shown]) => shown === name));
  const steps = parseSteps(options["flame.steps"] ?? "");
  return flames.length > 0 && steps.every(([, name]) => isShown(name))
    ? ["flame.steps", "flame.at", "flame.frame"]
    : [];
}
