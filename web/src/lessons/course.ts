// The lessons on offer, their addresses, and which checks have been passed.
import type { Source } from "../bridge/protocol";
import { config } from "../config";
import type { Command } from "../shell/commands";
import { notice } from "../state/activity";
import { openDocument, toFailure } from "../state/document";
import { servedSources, sourceLoader } from "../state/loaders";
import { allowRetry, isShown, offerFiles } from "../state/open";
import { formatRoute, navigate, type Origin, optionKey, type Route, route, START, selectionOf } from "../state/route";
import { Store } from "../state/store";
import { findLessons, isWithin } from "./find";
import type { Evidence, Lesson, Step } from "./lesson";
import { parseLesson } from "./parse";
import type { Item } from "./zip";

export interface Offered extends Lesson {
  /** Whether it was dropped or served, and is not one of ours. */
  isAdded: boolean;
  /** The token of the server that holds it, if one does. */
  course: string;
}

export const lessons = new Store<Offered[]>(
  (config.lessons ?? []).map(({ path, text }) => ({
    ...parseLesson(path, text, () => false),
    isAdded: false,
    course: "",
  })),
);

/** The answers that were right. */
export const passed = new Store(new Map<Step, string>());

export const lessonAt = ({ lesson }: Route) => lessons.value.find(({ name }) => name === lesson);

/** Counts from 1, as the address does. */
export const stepAt = (lesson: Lesson, { step }: Route) => Math.min(Math.max(1, step), lesson.steps.length);

const origins = new WeakMap<Evidence, Origin>();

/** Where a step shows its evidence. */
export function routeTo(lesson: Offered, step: number): Route {
  const place = { ...START, lesson: lesson.name, step, course: lesson.course };
  const evidence = lesson.steps[step - 1]?.evidence;
  if (!evidence) return place;
  const { sample, input, view, focus, find } = evidence;
  const options = Object.entries(evidence.options).map(([name, value]) => [`${view}.${name}`, value]);
  const origin: Origin | undefined = sample ? { kind: "sample", value: sample } : origins.get(evidence);
  return settled({ ...place, origin, input, view, focus, find, options: Object.fromEntries(options) });
}

/** Some options have another place in the address than "view.name", which is known only once the data is open. */
function settled(at: Route): Route {
  const analysis = isShown(at) && openDocument.value?.tabs(at).find(({ id }) => id === at.view)?.analysis;
  if (!analysis) return at;
  const next = { ...at, options: { ...at.options } };
  for (const option of analysis.options) {
    const key = `${analysis.name}.${option.name}`;
    const value = next.options[key];
    if (value === undefined) continue;
    delete next.options[key];
    const selection = selectionOf(analysis, option);
    if (selection) next[selection] = value;
    else next.options[optionKey(analysis, option)] = value;
  }
  return next;
}

export function settleOptions(): void {
  // A load sets the address after the document.
  queueMicrotask(() => {
    const next = route.value.lesson ? settled(route.value) : route.value;
    if (formatRoute(next) !== formatRoute(route.value)) navigate(next, "replace");
  });
}

/** The short form of a step's address, which stays right when the lesson is edited. */
export const linkTo = ({ name, course }: Offered, step = 1) => formatRoute({ ...START, lesson: name, step, course });

export function showStep(lesson: Offered, step: number, how?: "push" | "replace"): void {
  allowRetry();
  navigate(routeTo(lesson, step), how);
}

export const closeLesson = () => navigate({ lesson: "", step: 0, course: "" });

let additions = 0;

function offerData({ steps }: Lesson, items: Item[]): void {
  for (const { evidence } of steps.filter(({ evidence }) => !evidence.sample)) {
    // Files of the same name may have changed since an earlier drop, and must be read again.
    const name = evidence.data.join(", ") + (additions > 1 ? ` (${additions})` : "");
    const open = async (item: Item, place: string) => ({
      ...(await item.open()),
      path: item.path.slice(place.lastIndexOf("/") + 1),
    });
    const origin = offerFiles(name, async (...args) => {
      const sources = evidence.data.flatMap((place) => {
        const exact = items.filter(({ path }) => path === place);
        return (exact.length > 0 ? exact : items.filter(({ path }) => isWithin(path, place))).map((item) =>
          open(item, place),
        );
      });
      return sourceLoader(await Promise.all(sources))(...args);
    });
    origins.set(evidence, origin);
  }
}

/** Adds the lessons among the files and opens one. Resolves to false if they are only data. */
export async function addLessons(sources: Source[], course = ""): Promise<boolean> {
  const found = await findLessons(sources).catch(() => undefined); // the core says what is wrong with the files
  if (!found || found.lessons.length + found.mistakes.length === 0) return false;
  additions++;
  const added = found.lessons.map((lesson) => ({ ...lesson, isAdded: true, course }));
  for (const lesson of added) offerData(lesson, found.items);
  lessons.value = [...added, ...lessons.value.filter((old) => !added.some(({ name }) => name === old.name))];
  const asked = added.find(({ name }) => name === route.value.lesson);
  const how = course ? "replace" : "push";
  if (asked) showStep(asked, stepAt(asked, route.value), "replace");
  else if (added.length === 1 && added[0]) showStep(added[0], 1, how);
  else if (added.length > 1) navigate({ ...START, origin: undefined, course }, how);
  if (found.mistakes.length > 0) {
    const title = found.mistakes.length > 1 ? "These lessons have mistakes" : "This lesson has a mistake";
    notice.value = { title, message: found.mistakes.join("\n"), problem: "lesson" };
  }
  return true;
}

const courses = new Map<string, Promise<boolean>>();

/** Adds the lessons that were named to `perfloom serve`, if there are any. */
export function addServedLessons(token: string): Promise<boolean> {
  const adding = servedSources(token).then((sources) => addLessons(sources, token));
  courses.set(token, adding);
  return adding;
}

let fetching = false;

/** Completes an address that names only a lesson, and fetches a server's lessons again after a reload. */
export function followLesson(): void {
  const now = route.value;
  if (now.course && !courses.has(now.course)) {
    fetching = true;
    addServedLessons(now.course)
      .catch((error: unknown) => {
        notice.value = { ...toFailure(error), title: "Could not open the server's lessons" };
      })
      .finally(() => {
        fetching = false;
        lessons.changed();
      });
  }
  const lesson = lessonAt(now);
  if (lesson && !now.origin && !fetching) showStep(lesson, stepAt(lesson, now), "replace");
}

export const isLessonMissing = (now: Route) => Boolean(now.lesson) && !lessonAt(now) && !fetching;

export function lessonCommands(): Command[] {
  const entries = lessons.value.map((lesson) => ({ title: `Lesson: ${lesson.title}`, run: () => showStep(lesson, 1) }));
  const lesson = lessonAt(route.value);
  if (!lesson) return entries;
  const step = stepAt(lesson, route.value);
  const move = (to: number) => () => lesson.steps[to - 1] && showStep(lesson, to);
  const answer = () =>
    (document.querySelector<HTMLElement>(".lesson input") ?? document.querySelector<HTMLElement>(".lesson"))?.focus();
  return [
    { title: "Go to the lesson's question", keys: ["l"], run: answer },
    { title: "Next step of the lesson", keys: ["]"], run: move(step + 1) },
    { title: "Previous step of the lesson", keys: ["["], run: move(step - 1) },
    { title: "Close the lesson", run: closeLesson },
    ...entries,
  ];
}
