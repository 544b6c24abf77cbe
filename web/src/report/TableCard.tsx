import { useContext, useEffect, useState } from "preact/hooks";
import { unpacked } from "../bridge/assets";
import { spareCore } from "../bridge/core";
import type { Export } from "../bridge/protocol";
import type { Table } from "../bridge/view";
import { download } from "../shell/download";
import { notice } from "../state/activity";
import { type Result, toFailure } from "../state/document";
import type { Route } from "../state/route";
import { DataGrid, matchingRows } from "./DataGrid";
import { OnPaper } from "./paper";
import { meaningOf, Sentence } from "./Sentence";

const storedCSV = async ({ csv = "", gzippedCSV }: Table) => (gzippedCSV ? unpacked(gzippedCSV).blob() : csv);

/** Saves every row, as CSV unless another form is given. */
export async function downloadTable({ section, file, position }: Result, table: Table, form?: Export): Promise<void> {
  try {
    const params = { section: position, table: table.name, format: form?.format ?? "csv" };
    const content = file ? (await spareCore().call("table", params, { blobs: [file] })).blob : await storedCSV(table);
    download(form?.file ?? `${section.analysis}-${table.name}.csv`, content, form ? "text/plain" : "text/csv");
  } catch (error) {
    notice.value = { ...toFailure(error), title: "Could not export the table" };
  }
}

export function CsvButton({ result, table }: { result: Result; table: Table }) {
  return (
    <button type="button" class="small export" title="Download every row" onClick={() => downloadTable(result, table)}>
      CSV
    </button>
  );
}

interface Props {
  result: Result;
  table: Table;
  route: Route;
  /** It starts folded on screen, because many come before it. A search that finds something in it opens it. */
  isLate?: boolean;
}

export function TableCard({ result, table, route, isLate }: Props) {
  const onPaper = useContext(OnPaper);
  const [chosen, setOpen] = useState<boolean>();
  const found = route.find ? matchingRows(table, route.find).length : 0;
  const open = chosen ?? (!table.detail && (!isLate || onPaper || found > 0));
  const focused = route.focus === table.name;
  useEffect(() => {
    if (focused) setOpen(true);
  }, [focused]);
  const total = table.total_rows.toLocaleString("en-US");
  const count = route.find ? `${found} of ${total}` : total;

  return (
    <section class="card table-card" data-name={table.name} data-detail={table.detail} tabIndex={-1}>
      <header>
        <h2>
          <button
            type="button"
            class="fold"
            aria-expanded={open}
            data-meaning={meaningOf(table.title)}
            onClick={() => setOpen(!open)}
          >
            <Sentence text={table.title} />
          </button>
        </h2>
        <span class="muted">
          {count} {table.total_rows === 1 ? "row" : "rows"}
        </span>
        <span class="spacer" />
        {result.analysis?.exports
          .filter((form) => form.table === table.name && table.total_rows > 0)
          .map((form) => (
            <button
              key={form.format}
              type="button"
              class="small export"
              onClick={() => downloadTable(result, table, form)}
            >
              {form.label}
            </button>
          ))}
        <CsvButton result={result} table={table} />
      </header>
      {open && <DataGrid result={result} table={table} route={route} />}
    </section>
  );
}
