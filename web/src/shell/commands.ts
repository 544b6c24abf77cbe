// Every action with a key. The palette lists them, and so doubles as the list of keys.

import { canvasCommands } from "../canvas/keys";
import { config, questions } from "../config";
import { explainCommands } from "../explain/algorithms";
import { lessonCommands } from "../lessons/course";
import { addable } from "../library/AddDialog";
import { showLibrary } from "../library/actions";
import { Catalogue } from "../library/catalogue";
import { LIST } from "../library/selection";
import { outlineCommands } from "../report/outline";
import { printReport } from "../report/print";
import { analysing, libraryWork, loading, notice } from "../state/activity";
import { openDocument } from "../state/document";
import { openPasted, openSample } from "../state/open";
import { selectRegion } from "../state/region";
import { navigate, route } from "../state/route";
import { shownInputs } from "../workspace/Inputs";
import { dialog, showDialog } from "./Dialog";
import { pickFiles, pickFolder } from "./files";
import { presenting, togglePresenting } from "./presentation";
import { splitTabs } from "./TabBar";
import { toggleTheme } from "./theme";

export interface Command {
  title: string;
  keys?: string[];
  /** Its view listens for the keys, since they depend on the focus. */
  hasOwnListener?: boolean;
  run(): void;
}

const view = (title: string, id: string, index: number): Command => ({
  title: `Go to ${title}`,
  keys: index < 9 ? [String(index + 1)] : [],
  run: () => navigate({ view: id }),
});

export function commands(): Command[] {
  const list: Command[] = [];
  const isList = openDocument.value instanceof Catalogue;
  const open = isList ? undefined : openDocument.value;
  const find = { keys: ["/", "Ctrl+F"], run: () => document.getElementById("find")?.focus() };
  if (isList) list.push({ title: "Filter the trials", ...find });
  if (route.value.trials) list.push({ title: "Back to the list of trials", run: () => navigate(LIST) });
  if (open) {
    const tabs = [{ title: "Findings", id: "" }, ...splitTabs(open.tabs(route.value)).flat()];
    list.push(...tabs.map(({ title, id }, index) => view(title, id, index)));
    for (const input of shownInputs(open, route.value).filter((other) => other !== route.value.input)) {
      for (const { id, title } of open.tabs({ ...route.value, input }))
        list.push({ title: `Go to ${title} of ${open.inputs[input]}`, run: () => navigate({ input, view: id }) });
    }
    list.push({ title: "Find in tables and graphs", ...find });
  }
  list.push(...canvasCommands(), ...outlineCommands(open?.tabs(route.value).find(({ id }) => id === route.value.view)));
  if (open) list.push({ title: "Print, or save as PDF", run: () => printReport() });
  if (config.mode !== "report") {
    if (addable()) list.push({ title: "Add to the library", run: () => showDialog("add") });
    list.push({ title: "Show the library", run: showLibrary });
    if (open) list.push({ title: "Share or save a report", keys: ["Ctrl+S"], run: () => showDialog("share") });
    list.push({ title: "Open a link", run: () => showDialog("link") });
    list.push(...lessonCommands(), ...explainCommands());
    list.push({ title: "Open files", keys: ["Ctrl+O"], run: pickFiles }, { title: "Open a folder", run: pickFolder });
    list.push(
      ...questions.map(({ name, question, synthetic }) => ({
        title: `${synthetic ? "Synthetic sample" : "Sample"}: ${question}`,
        run: () => openSample(name),
      })),
    );
  }
  const activity = loading.value ?? libraryWork.value ?? analysing.value;
  if (activity) list.push({ title: "Cancel the running work", run: activity.cancel });
  list.push({ title: `${presenting.value ? "Leave" : "Enter"} presentation mode`, keys: ["Z"], run: togglePresenting });
  list.push({ title: "Switch between light and dark", run: toggleTheme });
  list.push({ title: "Commands and keys", keys: ["?", "Ctrl+K"], run: () => showDialog("palette") });
  return list;
}

const fieldOf = ({ target }: Event) =>
  target instanceof HTMLElement && target.matches("input, textarea, select") ? target : undefined;

/** A link pasted anywhere but in a field opens. */
export function handlePaste(event: ClipboardEvent): void {
  if (config.mode !== "report" && !dialog.value && !fieldOf(event))
    openPasted(event.clipboardData?.getData("text") ?? "");
}

export function handleKey(event: KeyboardEvent): void {
  if (dialog.value || event.altKey || event.defaultPrevented) return;
  const field = fieldOf(event);
  if (event.key === "Escape") {
    if (field) field.blur();
    else if (notice.value) notice.value = undefined;
    else selectRegion("");
    return;
  }
  const withControl = event.ctrlKey || event.metaKey;
  if (field && !withControl) return;
  const key = withControl ? `Ctrl+${event.key.toUpperCase()}` : event.key;
  const command = commands().find(
    ({ keys, hasOwnListener }) => !hasOwnListener && keys?.some((one) => one.toUpperCase() === key.toUpperCase()),
  );
  if (!command) return;
  event.preventDefault();
  command.run();
}
