// Opens files, samples and links, and keeps the page in step with the address.
// A failure leaves the open work alone.
import { Core, wasCancelled } from "../bridge/core";
import type { Progress, ReadOptions, Source } from "../bridge/protocol";
import { addServedLessons } from "../lessons/course";
import { Catalogue } from "../library/catalogue";
import { loading, type Notice, notice, terminalCommand } from "./activity";
import { needsTerminal, openDocument, toFailure } from "./document";
import { comparison, joinedSources } from "./joining";
import {
  ForeignStore,
  type Loader,
  libraryLoader,
  linkLoader,
  sampleLoader,
  servedLoader,
  sourceLoader,
  topLevelNames,
} from "./loaders";
import { navigate, type Origin, parseRoute, type Route, route, START, sameOrigin } from "./route";
import { Workspace } from "./workspace";

/** The part of the address that says what is open. */
type Data = Pick<Route, "origin" | "trials">;

const sameData = (a: Data, b: Data) => sameOrigin(a.origin, b.origin) && a.trials === b.trials;

/** That of the open document. */
let shown: Data = START;
/** That of the address that was last acted on. */
let handled: Data = START;

/** The last list of an archive, so that going to a trial and back does not make it again. */
let listed: { origin?: Origin; catalogue: Catalogue } | undefined;

/** Dropped files, so that Back and Forward can return to them. */
const dropped = new Map<string, Loader>();

export const isShown = (data: Data) => sameData(data, shown);

/** Makes files openable by an address, as if they had been dropped. */
export function offerFiles(name: string, loader: Loader): Origin {
  dropped.set(name, loader);
  return { kind: "file", value: name };
}

/** Lets the address be acted on again, if its data was missing, failed to open or was cancelled. */
export function allowRetry(): void {
  if (!loading.value) handled = shown;
}

/** What to add to the message about a failure. */
type Remedies = (error: unknown) => Partial<Notice>;

/** Resolves to whether it opened. */
async function load(name: string, loader: Loader, next: Route, remedies?: Remedies): Promise<boolean> {
  loading.value?.cancel();
  const core = new Core();
  const isFromAddress = next === route.value;
  let cancelled = false;
  const cancel = () => {
    cancelled = true;
    core.stop();
    loading.value = undefined;
  };
  const activity = { title: `Opening ${name}`, cancel };
  loading.value = activity;
  notice.value = undefined;
  try {
    const onProgress = (progress: Progress) => {
      loading.value = { ...activity, progress };
    };
    const opened = await loader(core, onProgress, next);
    if (cancelled) return false;
    if (opened instanceof Catalogue) listed = { origin: next.origin, catalogue: opened };
    else if (!sameOrigin(next.origin, listed?.origin)) listed = undefined;
    openDocument.value?.close();
    // If the address led here, Back must not stop at it twice.
    const how = sameOrigin(next.origin, route.value.origin) ? "replace" : "push";
    handled = shown = next;
    openDocument.value = opened;
    // The address may have moved on within the same data, as to a lesson's next step.
    navigate(isFromAddress && sameData(next, route.value) ? route.value : next, how);
    return true;
  } catch (error) {
    core.stop();
    if (!cancelled && !wasCancelled(error))
      notice.value = { ...toFailure(error), title: `Could not open ${name}`, ...remedies?.(error) };
    return false;
  } finally {
    if (!cancelled) loading.value = undefined;
  }
}

export function openSources(sources: Source[], options: ReadOptions = {}, view?: Partial<Route>): void {
  const [first, ...others] = topLevelNames(sources);
  if (first === undefined) {
    notice.value = { title: "Nothing to open", message: "What you chose holds no files.", problem: "empty" };
    return;
  }
  const origin: Origin = { kind: "file", value: others.length > 0 ? `${first} and ${others.length} more` : first };
  const loader = sourceLoader(sources, options);
  const remedies: Remedies = (error) => ({
    actions: settlements(error, (choice) => openSources(sources, { ...options, ...choice }, view)),
    command: needsTerminal(error) ? terminalCommand("report", [first, ...others]) : undefined,
  });
  // A link that asked for this file keeps its view.
  const next = sameOrigin(origin, route.value.origin) && !view ? route.value : { ...START, ...view, origin };
  // Trials of an archive are chosen in its list.
  const earlier = view || route.value.trials ? undefined : openDocument.value;
  void load(origin.value, loader, next, remedies).then((opened) => {
    if (!opened) return;
    dropped.set(origin.value, loader);
    const later = openDocument.value;
    if (earlier instanceof Workspace && later instanceof Workspace && earlier.sources !== sources)
      offerJoining(earlier, later);
  });
}

function offerJoining(earlier: Workspace, later: Workspace): void {
  const [first, ...others] = topLevelNames(earlier.sources);
  const sources = joinedSources(earlier.sources, later.sources);
  const options = { ...earlier.readOptions, ...later.readOptions };
  const compared = comparison(earlier, later);
  const add = { label: "Add to one workspace", run: () => openSources(sources, options, {}) };
  const compare = {
    label: "Compare the two",
    run: () => openSources(sources, { ...options, together: true }, compared),
  };
  notice.value = {
    problem: "none",
    title: `This took the place of ${first}${others.length > 0 ? ` and ${others.length} more` : ""}`,
    message: compared
      ? "See what changed from that run to this one, or keep both open."
      : "Keep both open, to rank their findings together.",
    actions: compared ? [compare, add] : [add],
  };
}

/** Buttons in place of the flags that an ambiguous table's message names. */
function settlements(error: unknown, reopen: (choice: ReadOptions) => void): Notice["actions"] {
  const { problem, message } = toFailure(error);
  const choices: [keyof ReadOptions, string, string][] = [
    ["decimal", ".", "1.234 has a decimal point"],
    ["decimal", ",", "1,234 has a decimal comma"],
    ["delimiter", ",", "Commas separate cells"],
    ["delimiter", ";", "Semicolons separate cells"],
    ["delimiter", "tab", "Tabs separate cells"],
  ];
  return choices
    .filter(([flag]) => problem === "ambiguous" && message.includes(`--${flag}`))
    .map(([flag, value, label]) => ({ label, run: () => reopen({ [flag]: value }) }));
}

export function openSample(name: string): void {
  void load("the sample", sampleLoader(name), { ...START, origin: { kind: "sample", value: name } });
}

function openServed(token: string, next: Route, options?: ReadOptions): void {
  let names: string[] = [];
  const loader = servedLoader(token, options, (sources) => {
    names = topLevelNames(sources);
  });
  void load("the server's files", loader, next, (error) => ({
    command: needsTerminal(error) && names.length > 0 ? terminalCommand("report", names) : undefined,
    actions: settlements(error, (choice) => openServed(token, next, { ...options, ...choice })),
  }));
}

function openLink(origin: Origin, next: Route, mayFetchElsewhere: boolean): void {
  const actions = [{ label: "Fetch the report", run: () => openLink(origin, next, true) }];
  void load("the link", linkLoader(origin, mayFetchElsewhere), next, (error) =>
    error instanceof ForeignStore ? { title: "This report is on another server", actions } : {},
  );
}

/** Lists the library afresh, if its list is on show. */
export async function libraryChanged(): Promise<void> {
  const now = route.value;
  if (listed?.origin?.kind === "library") listed = undefined;
  if (now.origin?.kind === "library" && !now.trials) await load("the library", libraryLoader, now);
}

const isLink = (origin?: Origin): origin is Origin => origin?.kind === "report" || origin?.kind === "stored";

/** Opens a link that was made by any copy of the workbench, and says whether the text is one. */
export function openPasted(text: string): boolean {
  // Mail wraps long lines, and puts brackets around links.
  const next = parseRoute(
    text
      .replace(/\s+/g, "")
      .replace(/^[^#]*/, "")
      .replace(/[>)\]"']+\.?$/, ""),
  );
  if (isLink(next.origin)) openLink(next.origin, next, true);
  return isLink(next.origin);
}

/** Makes the page show what the address says. */
export function followRoute(): void {
  const now = route.value;
  const { origin } = now;
  const isNew = !sameData(now, handled);
  handled = now;
  const loader = origin?.kind === "file" && dropped.get(origin.value);
  if (sameData(now, shown)) {
    if (isNew) loading.value?.cancel();
    openDocument.value?.show(now);
  } else if (!isNew) {
    // It is loading, or has failed.
  } else if (listed && sameOrigin(origin, listed.origin)) {
    const { catalogue } = listed;
    void load("the trials", now.trials ? sourceLoader(catalogue.sources) : async () => catalogue, now);
  } else if (origin?.kind === "sample") {
    void load("the sample", sampleLoader(origin.value), now);
  } else if (origin?.kind === "library") {
    void load("the library", libraryLoader, now);
  } else if (origin?.kind === "served") {
    // If the server's list cannot be had, opening its files says why.
    void addServedLessons(origin.value)
      .catch(() => false)
      .then((found) => found || (sameData(now, route.value) && openServed(origin.value, route.value)));
  } else if (origin && loader) {
    void load(origin.value, loader, now);
  } else if (isLink(origin)) {
    openLink(origin, now, false);
  } else {
    loading.value?.cancel();
    openDocument.value?.close();
    openDocument.value = undefined;
    shown = START;
    listed = undefined;
  }
}
