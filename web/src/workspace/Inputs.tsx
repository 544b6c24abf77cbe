// The inputs of a workspace, and the views that apply to each.
import { Sentence } from "../report/Sentence";
import { shorten } from "../report/units";
import { splitTabs } from "../shell/TabBar";
import type { OpenDocument } from "../state/document";
import { entries, finished, listedInputs } from "../state/ranking";
import { hrefTo, type Route } from "../state/route";
import { Workspace } from "../state/workspace";

/** The header's picker has the rest. */
const MOST_SHOWN = 12;
const NAME_WIDTH = 40;

export const shownInputs = (open: OpenDocument, route: Route) => listedInputs(open, route).slice(0, MOST_SHOWN);

/** Goes to another input, in the same view if it has that, and otherwise in that of its first finding. */
function inputHref(open: OpenDocument, route: Route, input: number): string {
  const tabs = open.tabs({ ...route, input });
  const tab =
    tabs.find(({ id }) => id === route.view) ??
    entries(open, finished(open, route)).find((entry) => entry.input === input)?.tab ??
    splitTabs(tabs)[0].find(({ id }) => id !== "info") ??
    tabs[0];
  return hrefTo({ input, view: tab?.id ?? "" });
}

export function InputLinks({ open, route }: { open: OpenDocument; route: Route }) {
  const inputs = shownInputs(open, route);
  if (inputs.length < 2) return null;
  return (
    <nav class="bar input-links" aria-label="Inputs">
      {inputs.map((input) => (
        <a
          key={input}
          href={inputHref(open, route, input)}
          title={open.inputs[input]}
          aria-current={input === route.input ? "true" : undefined}
        >
          {shorten(open.inputs[input] ?? "", NAME_WIDTH)}
        </a>
      ))}
    </nav>
  );
}

export function InputViews({ open, route }: { open: OpenDocument; route: Route }) {
  const rest = open.inputs.length - shownInputs(open, route).length;
  return (
    <section class="card input-views" aria-label="Inputs and their views">
      {shownInputs(open, route).map((input) => {
        const tabs = open.tabs({ ...route, input });
        const headline = tabs.find(({ id }) => id === "info")?.result?.section.findings[0];
        return (
          <div key={input} data-input={input}>
            <h2>{open.inputs[input]}</h2>
            <p class="muted">{headline ? <Sentence text={headline.text} /> : "\u00a0"}</p>
            <p class="views">
              {splitTabs(tabs)[0].map(({ id, title }) => (
                <a key={id} href={hrefTo({ input, view: id })} data-view={id}>
                  {title}
                </a>
              ))}
            </p>
          </div>
        );
      })}
      {rest > 0 && <p class="muted">The picker in the header also has the other {rest.toLocaleString("en-US")}.</p>}
    </section>
  );
}

/** Says which inputs the list of findings covers. */
export function Coverage({ open, route }: { open: OpenDocument; route: Route }) {
  const order = "the costliest first. Each cost is a share of its own run.";
  const left = open instanceof Workspace ? open.deferred.size - Number(open.deferred.has(route.input)) : 0;
  if (!(open instanceof Workspace) || left === 0) return <p class="muted">From every input, {order}</p>;
  return (
    <p class="muted coverage">
      From {listedInputs(open, route).length} inputs, {order} The other {left.toLocaleString("en-US")} are analysed when
      you pick them in the header.{" "}
      <button type="button" class="small" onClick={() => open.analyseDeferred()}>
        Analyse them all
      </button>
    </p>
  );
}
