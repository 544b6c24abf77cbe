// The view's state lives after the # of the address, which browsers never send to a server.
import type { Analysis, Option } from "../bridge/protocol";
import { Store } from "./store";

const VERSION = "1";

/** Where the data comes from. `file` only names it: the user has to open it again. */
const ORIGINS = ["report", "stored", "served", "sample", "file", "library"] as const;

export interface Origin {
  kind: (typeof ORIGINS)[number];
  value: string;
}

export interface Route {
  origin?: Origin;
  /** The filter of an archive's list. */
  where: string;
  /** Which of an archive's trials are open: "all", or as --where takes it. Empty shows the list. */
  trials: string;
  /** The position of the input on show, where there are several. */
  input: number;
  /** An analysis, or empty for the overview. */
  view: string;
  /** A chart or table to bring into sight. */
  focus: string;
  find: string;
  /** The object that every analysis is narrowed to. */
  object: string;
  /** The selected function. */
  region: string;
  /** The options that the user has set, keyed "analysis.option". */
  options: Record<string, string>;
  /** The lesson that stands beside the view, and its step from 1. */
  lesson: string;
  step: number;
  /** The token of a server that was started with lessons. */
  course: string;
}

export const START: Route = {
  where: "",
  trials: "",
  input: 0,
  view: "",
  focus: "",
  find: "",
  object: "",
  region: "",
  options: {},
  lesson: "",
  step: 0,
  course: "",
};

export function parseRoute(fragment: string): Route {
  const params = new URLSearchParams(fragment.replace(/^#/, ""));
  const kind = ORIGINS.find((name) => params.has(name));
  return {
    origin: kind && { kind, value: params.get(kind) ?? "" },
    where: params.get("where") ?? "",
    trials: params.get("trials") ?? "",
    input: Math.max(0, Number.parseInt(params.get("input") ?? "", 10) || 0),
    view: params.get("view") ?? "",
    focus: params.get("focus") ?? "",
    find: params.get("find") ?? "",
    object: params.get("object") ?? "",
    region: params.get("region") ?? "",
    options: Object.fromEntries([...params].filter(([key]) => key.includes("."))),
    lesson: params.get("lesson") ?? "",
    step: Number.parseInt(params.get("step") ?? "", 10) || 0,
    course: params.get("course") ?? "",
  };
}

/** The origin comes first, so that a link whose end is lost may still open. */
export function formatRoute(at: Route): string {
  const { origin, lesson, step, course, where, trials, input, view, focus, find, object, region, options } = at;
  const state = Object.entries({ lesson, step, course, where, trials, input, view, focus, find, object, region })
    .filter(([, value]) => value)
    .map(([key, value]) => [key, String(value)]);
  const params = [...(origin ? [[origin.kind, origin.value]] : []), ...state, ...Object.entries(options).sort()];
  return params.length > 0 ? `#${new URLSearchParams([...params, ["v", VERSION]])}` : "#";
}

export const route = new Store(parseRoute(location.hash));

addEventListener("hashchange", () => {
  route.value = parseRoute(location.hash);
});

/** Back undoes a "push". Typing uses "replace", so that it does not fill the history. */
export function navigate(change: Partial<Route>, how: "push" | "replace" = "push"): void {
  const next = { ...route.value, focus: "", ...change };
  const fragment = formatRoute(next);
  if (fragment !== (location.hash || "#")) history[how === "push" ? "pushState" : "replaceState"](null, "", fragment);
  route.value = next;
}

/** For a change made in a picture, which must stay under the pointer although the breadcrumbs come or go above it. */
export function navigateInPlace(change: Partial<Route>, how?: "push" | "replace"): void {
  const top = () => document.querySelector("main")?.getBoundingClientRect().top ?? 0;
  const before = top();
  navigate(change, how);
  queueMicrotask(() => scrollBy({ top: top() - before, behavior: "instant" })); // after the render that this has queued
}

export const hrefTo = (change: Partial<Route>) => formatRoute({ ...route.value, focus: "", ...change });

export const sameOrigin = (a?: Origin, b?: Origin) => a?.kind === b?.kind && a?.value === b?.value;

export const optionKey = (analysis: Analysis, option: Option) =>
  `${option.shared ? "all" : analysis.name}.${option.name}`;

/** The selection that an option follows, if it has no value of its own. */
export function selectionOf(analysis: Analysis, option: Option): "object" | "region" | undefined {
  if (option.type === "object") return "object";
  return analysis.name === "profile" && option.name === "region" ? "region" : undefined;
}

export function optionValue(analysis: Analysis, option: Option, at: Route): string {
  const selection = selectionOf(analysis, option);
  // A function is marked in any view at once, and its callers are worked out only for their own.
  if (selection === "region" && at.view !== analysis.name) return "";
  return selection ? at[selection] : (at.options[optionKey(analysis, option)] ?? option.start);
}

export function setOption(analysis: Analysis, option: Option, value: string, how?: "push" | "replace"): void {
  const { [optionKey(analysis, option)]: _, ...options } = route.value.options;
  if (value !== option.start) options[optionKey(analysis, option)] = value;
  const selection = selectionOf(analysis, option);
  navigate(selection ? { [selection]: value } : { options }, how);
}

/** The route's options, with some of one analysis changed. An empty value clears one. */
export function withOptions(analysis: string, values: Record<string, string>): Record<string, string> {
  const options = { ...route.value.options };
  for (const [name, value] of Object.entries(values)) {
    if (value) options[`${analysis}.${name}`] = value;
    else delete options[`${analysis}.${name}`];
  }
  return options;
}

export const setOptions = (analysis: string, values: Record<string, string>) =>
  navigateInPlace({ options: withOptions(analysis, values) });
