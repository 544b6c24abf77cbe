import { useEffect } from "preact/hooks";
import { config } from "../config";
import { algorithmOf } from "../explain/algorithms";
import { ExplainView } from "../explain/ExplainView";
import { lessonAt, lessons } from "../lessons/course";
import { MissingLesson } from "../lessons/LessonList";
import { LessonPanel } from "../lessons/LessonPanel";
import { AddDialog } from "../library/AddDialog";
import { CatalogueView } from "../library/CatalogueView";
import { Catalogue } from "../library/catalogue";
import { Overview } from "../report/Overview";
import { needsPowerClock, PowerClock } from "../report/PowerClock";
import { SavedSelection } from "../report/SavedSelection";
import { TabView } from "../report/TabView";
import { Warnings } from "../report/Warnings";
import { OpenLinkDialog } from "../share/OpenLinkDialog";
import { ShareDialog } from "../share/ShareDialog";
import { openDocument } from "../state/document";
import { route } from "../state/route";
import { useStore } from "../state/store";
import { Workspace } from "../state/workspace";
import { Breadcrumbs } from "../workspace/Breadcrumbs";
import { InputLinks } from "../workspace/Inputs";
import { ActivityBar } from "./ActivityBar";
import { handleKey, handlePaste } from "./commands";
import { Dialog, dialog } from "./Dialog";
import { DropZone } from "./DropZone";
import { Header } from "./Header";
import { Meaning } from "./Meaning";
import { CurrentNotice } from "./Notice";
import { UpdateNotice } from "./Offline";
import { Palette } from "./Palette";
import { TabBar } from "./TabBar";
import { Welcome } from "./Welcome";

export function App() {
  const open = useStore(openDocument);
  const now = useStore(route);
  useStore(lessons);
  const lesson = lessonAt(now);
  const shownDialog = useStore(dialog);
  const tabs = open?.tabs(now) ?? [];
  const catalogue = open instanceof Catalogue ? open : undefined;
  const isWaiting = open instanceof Workspace && tabs.length === 0;
  const current = tabs.find(({ id }) => id === now.view);
  const algorithm = open ? undefined : algorithmOf(now);
  const name = algorithm?.title || open?.report?.title || open?.inputs[now.input];

  useEffect(() => {
    const listening = new AbortController();
    addEventListener("keydown", handleKey, listening);
    addEventListener("paste", handlePaste, listening);
    return () => listening.abort();
  }, []);
  useEffect(() => {
    document.title = name ? `${name} · perfloom` : "perfloom";
  }, [name]);
  useEffect(() => {
    if (!route.value.focus) scrollTo(0, 0);
  }, [open, now.view]);

  return (
    <>
      <header class="top">
        <Header open={open} route={now} />
        {open && !catalogue && (
          <>
            <InputLinks open={open} route={now} />
            <TabBar tabs={tabs} current={current} />
            {open.report && <SavedSelection tabs={current ? [current] : tabs} />}
            <Breadcrumbs route={now} tab={current} />
          </>
        )}
      </header>
      <main>
        <UpdateNotice />
        <CurrentNotice />
        <MissingLesson route={now} />
        {algorithm && <ExplainView key={algorithm.name} algorithm={algorithm} route={now} />}
        {!open && !algorithm && !lesson && <Welcome route={now} />}
        {catalogue && <CatalogueView catalogue={catalogue} route={now} />}
        {isWaiting && <p class="card empty pending">Opening {name}…</p>}
        {open && !catalogue && !isWaiting && !current && <Overview open={open} route={now} />}
        {open && current && <TabView key={current.id} open={open} tab={current} route={now} />}
      </main>
      {lesson && <LessonPanel lesson={lesson} open={open} route={now} />}
      <ActivityBar />
      <Meaning />
      {config.mode !== "report" && <DropZone />}
      {shownDialog === "share" && open && <ShareDialog open={open} route={now} />}
      {shownDialog === "add" && <AddDialog />}
      {shownDialog === "link" && <OpenLinkDialog />}
      {shownDialog === "palette" && <Palette />}
      {shownDialog === "warnings" && (
        <Dialog title="Skipped, repaired or assumed while reading">
          <Warnings warnings={open?.warnings ?? []} />
          {needsPowerClock(open) && <PowerClock open={open} />}
        </Dialog>
      )}
    </>
  );
}
