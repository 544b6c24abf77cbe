import { config } from "../config";
import { addable } from "../library/AddDialog";
import { showLibrary } from "../library/actions";
import { Catalogue } from "../library/catalogue";
import { LIST } from "../library/selection";
import { printReport } from "../report/print";
import type { OpenDocument } from "../state/document";
import { hrefTo, navigate, type Route } from "../state/route";
import { useStore } from "../state/store";
import { showDialog } from "./Dialog";
import { pickFiles } from "./files";
import { Icon, Logo } from "./Icon";
import { InputPicker } from "./InputPicker";
import { presenting, togglePresenting } from "./presentation";
import { toggleTheme } from "./theme";

export function Header({ open, route }: { open?: OpenDocument; route: Route }) {
  const warnings = open?.warnings.length ?? 0;
  const isPresenting = useStore(presenting);
  const isList = open instanceof Catalogue;
  const inLibrary = route.origin?.kind === "library";
  return (
    <div class="bar">
      <a class="brand" href={config.mode === "report" ? hrefTo({ view: "" }) : "#"}>
        <Logo /> perfloom
      </a>
      {open && !(isList && inLibrary) && <InputPicker inputs={open.inputs} chosen={route.input} />}
      {open && route.trials && (
        <a class="selection" href={hrefTo(LIST)}>
          Back to the list
        </a>
      )}
      {warnings > 0 && (
        <button type="button" class="badge" onClick={() => showDialog("warnings")}>
          <Icon name="warning" /> {warnings} {warnings === 1 ? "warning" : "warnings"}
        </button>
      )}
      <span class="spacer" />
      {open && !isList && (
        <input
          id="find"
          type="search"
          aria-label="Find in tables and graphs"
          placeholder="Find  /"
          value={route.find}
          onInput={(event) => navigate({ find: event.currentTarget.value }, "replace")}
        />
      )}
      {addable() && (
        <button type="button" class="backstage" onClick={() => showDialog("add")}>
          Add to library
        </button>
      )}
      {open && config.mode !== "report" && (
        <>
          {!inLibrary && (
            <button type="button" class="backstage" onClick={showLibrary}>
              <Icon name="library" /> Library
            </button>
          )}
          <button type="button" onClick={pickFiles}>
            <Icon name="open" /> Open
          </button>
          {!isList && (
            <button type="button" class="primary" onClick={() => showDialog("share")}>
              <Icon name="share" /> Share
            </button>
          )}
        </>
      )}
      {config.mode === "report" && (
        <button type="button" onClick={() => printReport()}>
          Print
        </button>
      )}
      <button
        type="button"
        class="quiet"
        title="Presentation mode (Z)"
        aria-label="Presentation mode"
        aria-pressed={isPresenting}
        onClick={togglePresenting}
      >
        <Icon name="present" />
      </button>
      <button
        type="button"
        class="quiet"
        title="Light or dark"
        aria-label="Switch between light and dark"
        onClick={toggleTheme}
      >
        <Icon name="theme" />
      </button>
      <button
        type="button"
        class="quiet"
        title="Commands and keys (?)"
        aria-label="Commands and keys"
        onClick={() => showDialog("palette")}
      >
        <Icon name="keys" />
      </button>
    </div>
  );
}
