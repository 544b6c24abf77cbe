import { useEffect, useState } from "preact/hooks";
import type { Entry } from "../bridge/protocol";
import { Sentence } from "../report/Sentence";
import { formatBytes } from "../report/units";
import { CommandLine } from "../shell/Copy";
import { pickedSources } from "../shell/files";
import { shellCommand } from "../state/activity";
import { navigate, type Route } from "../state/route";
import { exportLibrary, importTrials, remove, tag } from "./actions";
import type { Catalogue } from "./catalogue";
import { opening, trialCount, whereIds } from "./selection";
import { askToPersist, type Space, space } from "./storage";
import { TrialList } from "./TrialList";

export function CatalogueView({ catalogue, route }: { catalogue: Catalogue; route: Route }) {
  const [ticked, setTicked] = useState(new Set<string>());
  const { entries, matching, mistake, sources } = catalogue;
  const isLibrary = route.origin?.kind === "library";
  const chosen = matching.filter(({ id }) => ticked.has(id));
  const isSome = chosen.length > 0 && chosen.length < matching.length;
  const where = isSome ? whereIds(chosen) : route.where.trim();
  const count = isSome ? chosen.length : matching.length;
  const isReady = count > 0 && !mistake;
  const tick = (some: Entry[], on: boolean) => {
    const next = new Set(ticked);
    for (const { id } of some) next[on ? "add" : "delete"](id);
    setTicked(next);
  };
  return (
    <div class="catalogue stack" aria-busy={catalogue.isFiltering}>
      <header class="buttons">
        <div class="page-title">
          <h1>{isLibrary ? "Library" : "Archive"}</h1>
          <p class="muted">
            {trialCount(entries.length)} in {formatBytes(sources.reduce((sum, { size }) => sum + size, 0))}.{" "}
            {isLibrary && <SpaceNote catalogue={catalogue} />}
          </p>
        </div>
        <span class="spacer" />
        {isLibrary && <Transfer isEmpty={sources.length === 0} />}
      </header>
      {entries.length === 0 ? (
        <p class="card empty">
          {isLibrary
            ? "The library keeps runs in this browser, so that you can compare them later. Open a profile or trace and choose Add to library, or import an archive."
            : "This archive has no trials yet."}
        </p>
      ) : (
        <>
          <div class="field">
            <label for="find">
              Filter <code class="flag">--where</code>
            </label>
            <input
              id="find"
              type="search"
              class="mono"
              placeholder="application=lulesh,ranks>=8,tag.nightly"
              spellcheck={false}
              aria-invalid={Boolean(mistake)}
              value={route.where}
              onInput={({ currentTarget }) => navigate({ where: currentTarget.value }, "replace")}
            />
            <small role="status">
              {catalogue.isFiltering ? (
                "Filtering…"
              ) : mistake ? (
                <Sentence text={mistake} />
              ) : (
                `${matching.length.toLocaleString("en-US")} of ${trialCount(entries.length)}`
              )}
            </small>
          </div>
          <div class="buttons">
            <button type="button" class="primary" disabled={!isReady} onClick={() => navigate(opening(where))}>
              Open {trialCount(count)}
            </button>
            {isLibrary ? (
              <Editing chosen={chosen} />
            ) : (
              <button type="button" disabled={!isReady} onClick={() => importTrials(sources, where)}>
                Add {trialCount(count)} to the library
              </button>
            )}
          </div>
          {matching.length > 0 ? (
            <TrialList entries={matching} ticked={ticked} tick={tick} />
          ) : (
            <p class="card empty">No trial meets every condition.</p>
          )}
          <div>
            <p class="caption muted">The same trials in a terminal{isLibrary && ", after Export"}</p>
            <CommandLine command={listCommand(catalogue.paths, route.where.trim())} />
          </div>
        </>
      )}
    </div>
  );
}

/** `archive list` takes one folder, and `info` any input. */
function listCommand(paths: string[], where: string): string {
  const isFolder = paths.length === 1 && !/\.(zip|tar|t?gz|zst|xz)$/i.test(paths.join());
  return shellCommand(isFolder ? ["archive", "list"] : ["info"], paths, where ? ["--where", where] : []);
}

function SpaceNote({ catalogue }: { catalogue: Catalogue }) {
  const [known, setKnown] = useState<Space>();
  const [refused, setRefused] = useState(false);
  useEffect(() => void space().then(setKnown), [catalogue]);
  if (!known) return null;
  const ask = async () => {
    setRefused(!(await askToPersist()));
    setKnown(await space());
  };
  return (
    <>
      {known.freeBytes !== undefined && `This browser allows about ${formatBytes(known.freeBytes)} more. `}
      {known.persistent ? "It keeps them until you clear its site data." : "It may clear them when the disk runs low"}
      {!known.persistent && (refused ? ", and declined to promise otherwise. Export a copy." : ". ")}
      {!known.persistent && !refused && (
        <button type="button" class="small" onClick={ask}>
          Ask it not to
        </button>
      )}
    </>
  );
}

function Transfer({ isEmpty }: { isEmpty: boolean }) {
  const picked = ({ currentTarget }: { currentTarget: HTMLInputElement }) => {
    const sources = pickedSources(currentTarget);
    if (sources.length > 0) void importTrials(sources);
  };
  return (
    <>
      <input id="import-zip" type="file" multiple hidden onChange={picked} />
      <input
        id="import-folder"
        type="file"
        hidden
        ref={(input) => input?.setAttribute("webkitdirectory", "")}
        onChange={picked}
      />
      <button type="button" onClick={() => document.getElementById("import-zip")?.click()}>
        Import a zip
      </button>
      <button type="button" onClick={() => document.getElementById("import-folder")?.click()}>
        Import a folder
      </button>
      <button type="button" disabled={isEmpty} onClick={exportLibrary}>
        Export
      </button>
    </>
  );
}

function Editing({ chosen }: { chosen: Entry[] }) {
  const [tags, setTags] = useState("");
  const ids = chosen.map(({ id }) => id);
  const cannotTag = ids.length === 0 || !tags.trim();
  const submit = (event: Event) => {
    event.preventDefault();
    void tag(ids, tags, false);
  };
  return (
    <>
      <span class="spacer" />
      <span class="muted">
        {ids.length > 0 ? `${trialCount(ids.length)} selected` : "Select trials to tag or remove"}
      </span>
      <form class="buttons" onSubmit={submit}>
        <input
          type="text"
          name="tags"
          aria-label="Tags for the selected trials"
          placeholder="nightly, queue=debug"
          value={tags}
          onInput={({ currentTarget }) => setTags(currentTarget.value)}
        />
        <button type="submit" disabled={cannotTag}>
          Tag
        </button>
        <button type="button" disabled={cannotTag} onClick={() => tag(ids, tags, true)}>
          Untag
        </button>
      </form>
      <button type="button" disabled={ids.length === 0} onClick={() => remove(ids)}>
        Remove
      </button>
    </>
  );
}
