import { AlgorithmList } from "../explain/AlgorithmList";
import { LessonList } from "../lessons/LessonList";
import { SampleList } from "../lessons/SampleList";
import { showLibrary } from "../library/actions";
import type { Route } from "../state/route";
import { showDialog } from "./Dialog";
import { pickFiles, pickFolder } from "./files";
import { Icon } from "./Icon";
import { NoticeBox } from "./Notice";
import { OfflineNote } from "./Offline";
import { RecipeList } from "./RecipeList";
import { RECIPES } from "./recipes";

export function Welcome({ route }: { route: Route }) {
  const missing = route.origin?.kind === "file" && !route.lesson ? route.origin.value : undefined;
  return (
    <div class="welcome">
      {missing && (
        <NoticeBox
          shown={{
            problem: "none",
            title: `Open ${missing} to see this view`,
            message:
              "This address holds the view and its options, but not the data. A link made with Share carries the results.",
          }}
        />
      )}
      <LessonList added />
      <section class="hero">
        <h1>Find what slows your parallel program down</h1>
        <p>
          Drop a profile, trace or table of runs here to learn what is wasteful, how much it costs and what to change.
        </p>
        <div class="buttons">
          <button type="button" class="primary large" onClick={pickFiles}>
            <Icon name="open" /> Open files
          </button>
          <button type="button" class="large" onClick={pickFolder}>
            Open a folder
          </button>
          <button type="button" class="large" onClick={() => showDialog("link")}>
            Open a link
          </button>
          <button type="button" class="large" onClick={showLibrary}>
            <Icon name="library" /> Library
          </button>
        </div>
        <p class="muted">
          <Icon name="lock" /> Files stay on this computer. Everything runs in your browser.
        </p>
      </section>

      <SampleList />
      <LessonList added={false} />

      <AlgorithmList />

      <details class="card recipes">
        <summary>What it reads, and how to make each</summary>
        <p class="muted">Formats are detected by content. Folders, zip and tar archives, gzip, zstd and xz all work.</p>
        <RecipeList recipes={RECIPES} />
      </details>
      <OfflineNote />
    </div>
  );
}
