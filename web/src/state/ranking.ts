// The one list of findings. The core orders it; this only says where each entry is on the page.
import type { Finding, Place, Ranked } from "../bridge/view";
import type { OpenDocument, Result, Tab } from "./document";
import type { Route } from "./route";

/** A finished view of one input. */
export interface Finished {
  input: number;
  tab: Tab;
  result: Result;
}

export interface Located extends Finished {
  key: string;
  finding: Finding;
}

export interface Entry extends Located {
  /** Other analyses' findings of the same loss. */
  also: Located[];
}

/** The inputs that the list covers: those that are analysed unasked, and the one on show. */
export function listedInputs(open: OpenDocument, route: Route): number[] {
  return [...open.inputs.keys()].filter((input) => input === route.input || open.isLeading?.(input) !== false);
}

function listedTabs(open: OpenDocument, route: Route): { input: number; tab: Tab }[] {
  return listedInputs(open, route).flatMap((input) => open.tabs({ ...route, input }).map((tab) => ({ input, tab })));
}

export const unfinished = (open: OpenDocument, route: Route) =>
  listedTabs(open, route).filter(({ tab }) => tab.status !== "done" && tab.analysis?.unasked);

export function finished(open: OpenDocument, route: Route): Finished[] {
  return listedTabs(open, route).flatMap(({ input, tab }) =>
    tab.status === "done" && tab.result ? [{ input, tab, result: tab.result }] : [],
  );
}

/** Leaves out the findings of results that have been replaced since they were ranked. */
export function entries(open: OpenDocument, done: Finished[]): Entry[] {
  const { sections = [], order = [] } = open.ranking ?? {};
  const bySection = new Map(done.map((source) => [source.result.section, source]));
  const locate = (place: Place): Located[] => {
    const section = sections[place.section];
    const source = section && bySection.get(section);
    const finding = section?.findings[place.finding];
    return source && finding ? [{ ...source, finding, key: `${source.input} ${source.tab.id} ${place.finding}` }] : [];
  };
  return order.flatMap((ranked: Ranked) =>
    locate(ranked).map((entry) => ({ ...entry, also: ranked.also.flatMap(locate) })),
  );
}

/** Puts one view's findings on top, also those that were listed under another view's account of the same loss. */
export function answerFirst(ranked: Entry[], view?: string): Entry[] {
  const answers = ({ tab }: Located) => tab.id === view;
  return ranked
    .map((entry) => {
      const accounts = [entry, ...entry.also];
      const lead = accounts.find(answers) ?? entry;
      return { ...lead, also: accounts.filter((other) => other !== lead) };
    })
    .sort((a, b) => Number(answers(b)) - Number(answers(a)));
}
