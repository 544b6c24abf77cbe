// Choosing what a report holds, seeing it, and sending it on.
import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { assetText } from "../bridge/assets";
import { spareCore } from "../bridge/core";
import type { Sharing } from "../bridge/protocol";
import type { Report } from "../bridge/view";
import { printReport } from "../report/print";
import { formatBytes } from "../report/units";
import { WholeReport } from "../report/WholeReport";
import { Dialog } from "../shell/Dialog";
import { download } from "../shell/download";
import { type OpenDocument, toFailure } from "../state/document";
import { unfinished } from "../state/ranking";
import { formatRoute, type Route, START } from "../state/route";
import { useStore } from "../state/store";
import { Workspace } from "../state/workspace";
import { type Composed, type Draft, draftOf, partsOf, useComposition, useHashes } from "./draft";
import { LinkPanel } from "./LinkPanel";
import { sharedView } from "./view";

export function ShareDialog({ open, route }: { open: OpenDocument; route: Route }) {
  const store = draftOf(open);
  const draft = useStore(store);
  const change = (next: Partial<Draft>) => {
    store.value = { ...store.value, ...next };
  };
  const allow = (next: Partial<Sharing>) => change({ sharing: { ...store.value.sharing, ...next } });

  const offered = partsOf(open, route);
  const parts = offered.filter(({ key }) => !draft.omitted.includes(key));
  const hashes = useHashes(open, draft.hashes);
  const { composed, current, error } = useComposition(open, draft, parts, hashes.files);
  const ready = current ? composed : undefined;
  const view = sharedView(route, parts, draft, ready?.result.report);
  const running = unfinished(open, route).filter(({ tab }) => tab.status === "pending");
  useEffect(() => {
    if (!(open instanceof Workspace)) return;
    open.wantAll(true);
    return () => open.wantAll(false);
  }, [open]);

  return (
    <Dialog title="Share a report" wide>
      <div class="share" aria-busy={!current && parts.length > 0}>
        <div class="stack">
          <label class="field">
            <b>Title</b>
            <input
              data-first
              type="text"
              name="title"
              value={draft.title}
              onInput={(event) => change({ title: event.currentTarget.value })}
            />
          </label>
          <label class="field">
            <b>Notes</b>
            <textarea
              name="notes"
              rows={2}
              value={draft.notes}
              onInput={(event) => change({ notes: event.currentTarget.value })}
            />
          </label>
          <fieldset>
            <legend>Sections</legend>
            {offered.map((part) => (
              <Check
                key={part.key}
                name={`section-${part.view}`}
                checked={parts.includes(part)}
                set={(on) =>
                  change({
                    omitted: on ? draft.omitted.filter((key) => key !== part.key) : [...draft.omitted, part.key],
                  })
                }
                hint={parts.includes(part) ? ready?.result.contents[parts.indexOf(part)] : undefined}
              >
                {part.result.section.title}
                {open.inputs.length > 1 && `: ${part.result.section.subject}`}
              </Check>
            ))}
            {running.length > 0 && (
              <small>Still running: {[...new Set(running.map(({ tab }) => tab.title))].join(", ")}</small>
            )}
          </fieldset>
          <fieldset>
            <legend>Include</legend>
            <Check name="charts" checked={!draft.sharing.noCharts} set={(on) => allow({ noCharts: !on })}>
              Charts and detail tables
            </Check>
            <Check name="rows" checked={draft.sharing.rows === 0} set={(on) => allow({ rows: on ? 0 : 100 })}>
              Rows past the first 100 of a table
            </Check>
            <Check
              name="hashes"
              checked={draft.hashes}
              set={(on) => change({ hashes: on })}
              hint={hashes.files ? undefined : (hashes.error ?? `hashing… ${Math.round(hashes.done * 100)}%`)}
            >
              The input files' hashes
            </Check>
            <Check
              name="names"
              checked={!draft.sharing.maskNames}
              set={(on) => allow({ maskNames: !on })}
              hint={draft.sharing.maskNames ? "masked" : undefined}
            >
              Names of files, objects and regions
            </Check>
            <Check name="private" checked={draft.sharing.keepPrivate} set={(on) => allow({ keepPrivate: on })}>
              Folders, user names, hosts and command lines
            </Check>
          </fieldset>
        </div>

        <div class="stack">
          {error && (
            <p role="alert" class="failure">
              {error}
            </p>
          )}
          {parts.length === 0 && <p class="failure">Choose at least one section.</p>}
          <LinkPanel composed={ready} view={view} />
          <Files composed={ready} view={view} />
        </div>
      </div>
      {composed && <Preview report={composed.result.report} size={composed.blob.length} />}
    </Dialog>
  );
}

interface CheckProps {
  name: string;
  checked: boolean;
  hint?: string;
  set(on: boolean): void;
  children: ComponentChildren;
}

function Check({ name, checked, hint, set, children }: CheckProps) {
  return (
    <label class="choice">
      <input type="checkbox" name={name} checked={checked} onChange={(event) => set(event.currentTarget.checked)} />
      <span>
        {children} {hint && <small>{hint}</small>}
      </span>
    </label>
  );
}

function Files({ composed, view }: { composed?: Composed; view: Partial<Route> }) {
  const [error, setError] = useState("");
  const save = async (format: "html" | "markdown" | "msgpack") => {
    if (!composed) return;
    const name = composed.result.report.title.slice(0, 80) || "perfloom-report";
    if (format === "msgpack") return download(`${name}.msgpack`, composed.blob, "application/vnd.msgpack");
    const [script = "", style = ""] = format === "html" ? await Promise.all(["app.js", "app.css"].map(assetText)) : [];
    const start = formatRoute({ ...START, ...view });
    const { blob } = await spareCore().call("export", { format, script, style, start }, { blobs: [composed.blob] });
    download(`${name}.${format === "html" ? "html" : "md"}`, blob, `text/${format}`);
  };
  const button = (label: string, run: () => Promise<void> | undefined) => (
    <button
      type="button"
      disabled={!composed}
      onClick={() => run()?.catch((failure: unknown) => setError(toFailure(failure).message))}
    >
      {label}
    </button>
  );
  return (
    <section class="panel">
      <h3>As a file</h3>
      <p class="muted">The HTML file is interactive, and opens with no network.</p>
      <div class="buttons">
        {button("HTML file", () => save("html"))}
        {button("Markdown", () => save("markdown"))}
        {button("Report file", () => save("msgpack"))}
        {button("Print or PDF", async () => composed && printReport(composed.result.report))}
      </div>
      {error && (
        <p role="alert" class="failure">
          {error}
        </p>
      )}
    </section>
  );
}

function Preview({ report, size }: { report: Report; size: number }) {
  const [shown, setShown] = useState(false);
  return (
    <details class="preview" onToggle={(event) => setShown(event.currentTarget.open)}>
      <summary>See everything that is included ({formatBytes(size)}; results only, not the trace)</summary>
      {shown && <WholeReport report={report} />}
    </details>
  );
}
