// The history of the total and of each region, as small multiples.
import { useContext, useMemo, useState } from "preact/hooks";
import type { History } from "../bridge/view";
import { OnPaper } from "../report/paper";
import type { Result } from "../state/document";
import { isRegion } from "../state/region";
import { hrefTo, type Route } from "../state/route";
import { comparing } from "./address";
import { PanelView, splitClass } from "./PanelView";
import { gather, type Panel } from "./series";

const FIRST_PANELS = 13;

export function PanoramaView({ history, result, route }: { history: History; result: Result; route: Route }) {
  const { panels, splits, end } = useMemo(() => gather(history), [history]);
  const [limit, setLimit] = useState(FIRST_PANELS);
  const onPaper = useContext(OnPaper);
  const query = route.find.trim().toLowerCase();
  const matching = panels.filter(({ name }) => name.toLowerCase().includes(query));
  const isSelected = isRegion(route.region);
  // The selected function moves up, to stand below the total.
  const place = (panel: Panel) => (panel === panels[0] ? 0 : isSelected(panel.name) ? 1 : 2);
  matching.sort((a, b) => place(a) - place(b));
  const link = result.analysis && !onPaper ? (change: number) => hrefTo(comparing(change)) : undefined;
  const hasFlags = result.section.tables.some(({ name }) => name === "flagged");

  return (
    <div class="panorama">
      <ul class="legend">
        {splits.map(
          (split, index) =>
            split && (
              <li key={split} data-split={split}>
                <svg aria-hidden="true" viewBox="0 0 28 8" class={splitClass(index)}>
                  <path class="level" d="M0 4h28" />
                </svg>{" "}
                {split}
              </li>
            ),
        )}
        <li>▲▼ a change: filled if worse{link && "; click it to compare"}</li>
        {hasFlags && <li class="flag-key">✕ regressed □ suspect</li>}
        {query && (
          <li>
            {matching.length} of {panels.length} series
          </li>
        )}
      </ul>
      <div class="panels">
        {matching.slice(0, limit).map((panel, index) => (
          <PanelView
            key={panel.name}
            {...{ panel, splits, end, link }}
            unit={history.unit}
            wide={index === 0 || isSelected(panel.name)}
            isSelected={isSelected(panel.name)}
            chosen={Number(result.section.options.change)}
          />
        ))}
      </div>
      {matching.length > limit && (
        <button type="button" class="small" onClick={() => setLimit(limit + 4 * (FIRST_PANELS - 1))}>
          Show more ({limit} of {matching.length})
        </button>
      )}
    </div>
  );
}
