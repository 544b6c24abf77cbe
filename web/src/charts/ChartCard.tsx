import { useMemo, useRef, useState } from "preact/hooks";
import { AddressMapView } from "../addressmap/AddressMapView";
import type { Chart } from "../bridge/view";
import { FlameView } from "../flame/FlameView";
import { PanoramaView } from "../panorama/PanoramaView";
import { snapshotHistory } from "../panorama/snapshot";
import { namesFunctions } from "../report/cellLinks";
import { DataGrid } from "../report/DataGrid";
import { Sentence, withoutMarks } from "../report/Sentence";
import { downloadTable } from "../report/TableCard";
import { download } from "../shell/download";
import type { Result } from "../state/document";
import { isRegion, selectRegion } from "../state/region";
import type { Route } from "../state/route";
import { TimelineView } from "../timeline/TimelineView";
import { litNames, namesIn } from "./emphasis";
import { Picture, snapshot } from "./Picture";
import { usePalette } from "./usePalette";

export function ChartCard({ result, chart, route }: { result: Result; chart: Chart; route: Route }) {
  const [asTable, setAsTable] = useState(false);
  const card = useRef<HTMLElement>(null);
  const table = result.section.tables.find(({ name }) => name === chart.table);
  const { surface } = usePalette();
  const names = useMemo(() => namesIn(chart), [chart]);
  const lit = useMemo(() => litNames(names, route), [names, route.find, route.region]);
  const pick = (under: string[]) => {
    const isFunction = (name: string) =>
      table?.columns.some(
        (column, at) => namesFunctions(result.section, table, column) && table.cells.some((row) => row[at] === name),
      );
    const name = under.map(withoutMarks).find(isFunction);
    if (name) selectRegion(isRegion(route.region)(name) ? "" : name);
  };
  const saveImage = async () => {
    const history = card.current?.querySelector(".panorama");
    const picture = history ? await snapshotHistory(history, surface) : card.current && snapshot(card.current);
    picture?.toBlob((image) => image && download(`${result.section.analysis}-${chart.name}.png`, image, "image/png"));
  };

  return (
    <section ref={card} class="card chart-card" data-name={chart.name} data-kind={chart.kind} tabIndex={-1}>
      <header>
        <h2>
          <Sentence text={chart.title} terms />
        </h2>
        {route.find.trim() && names.length > 0 && !asTable && (
          <span class="muted">
            {lit.names.size} of {names.length} names match
          </span>
        )}
        <span class="spacer" />
        <button type="button" class="small" onClick={() => setAsTable(!asTable)}>
          {asTable ? "Chart" : "Table"}
        </button>
        <button
          type="button"
          class="small export"
          onClick={() => (asTable && table ? downloadTable(result, table) : saveImage())}
        >
          {asTable ? "CSV" : "PNG"}
        </button>
      </header>
      {asTable && table && <DataGrid result={result} table={table} route={route} />}
      {!asTable && chart.map && <AddressMapView map={chart.map} result={result} route={route} />}
      {!asTable && chart.flame && <FlameView flame={chart.flame} result={result} route={route} />}
      {!asTable && chart.timeline && (
        <TimelineView key={result.section.subject} timeline={chart.timeline} result={result} route={route} />
      )}
      {!asTable && chart.history && <PanoramaView history={chart.history} result={result} route={route} />}
      {!asTable && (chart.options || chart.plot) && <Picture chart={chart} table={table} lit={lit} onPick={pick} />}
      {!asTable && chart.note && (
        <p class="chart-note">
          <Sentence text={chart.note} terms />
        </p>
      )}
    </section>
  );
}
