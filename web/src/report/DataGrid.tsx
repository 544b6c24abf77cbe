// A sortable, filterable table.

import type { ComponentChildren } from "preact";
import { useContext, useMemo, useState } from "preact/hooks";
import type { Column, Table, Value } from "../bridge/view";
import { colourOf, namesRegions } from "../canvas/colours";
import { useRowMenu } from "../flame/useRowMenu";
import type { Result } from "../state/document";
import { isRegion } from "../state/region";
import { hrefTo, type Route } from "../state/route";
import { type CellLink, cellLink } from "./cellLinks";
import { MISSING, orderOf, setOrder, sorted } from "./order";
import { useOutline } from "./outline";
import { OnPaper } from "./paper";
import { RolePicker, roleTarget } from "./RolePicker";
import { meaningOf, Sentence, withoutMarks } from "./Sentence";
import { shorten } from "./units";

const FIRST_ROWS = 12;
const PRINTED_ROWS = 20;
const ROLE_ROWS = 60;
const NAME_WIDTH = 96;
const PATTERN_WIDTH = 44;
const SENTENCE_WIDTH = 1000;
const COSTS = ["exclusive", "inclusive"];

const isText = ({ unit }: Column) => unit === "" || unit === "name";
export const alignment = (column?: Column) => (column && !isText(column) ? "number" : "");
/** "Exclusive" is a term only in a column of times. */
const explanation = ({ title, unit, help }: Column) =>
  [meaningOf(unit === "seconds" ? `${title} time` : title), withoutMarks(help)].filter(Boolean).join(" ") || undefined;

export function matchingRows(table: Table, find: string): number[] {
  const query = find.trim().toLowerCase();
  return table.cells.flatMap((cells, row) => (cells.some((cell) => cell.toLowerCase().includes(query)) ? [row] : []));
}

/** As in a terminal, a column with nothing in it is left out. */
const blankColumns = ({ columns, cells, total_rows }: Table) =>
  columns.map(
    (_, index) => total_rows > 0 && cells.length === total_rows && cells.every((row) => row[index] === MISSING),
  );

/** The region that stands between its callers and its callees, however they are sorted. */
const pickedRegion = ({ name, title, cells }: Table) =>
  name === "callers" && cells.length > 0 ? title.match(/`(.*)`/s)?.[1] : undefined;

function rowsNaming({ columns, cells }: Table, region: string): Set<number> {
  const isIt = isRegion(region);
  const names = (row: string[]) => columns.some(({ unit }, column) => unit === "name" && isIt(row[column] ?? ""));
  return new Set(region ? cells.flatMap((row, index) => (names(row) ? [index] : [])) : []);
}

export function DataGrid({ result, table, route }: { result: Result; table: Table; route: Route }) {
  const { find, region } = route;
  const onPaper = useContext(OnPaper);
  const order = orderOf(route, result.section, table);
  const roles = onPaper ? undefined : roleTarget(result, table);
  const [limit, setLimit] = useState(onPaper ? PRINTED_ROWS : roles ? ROLE_ROWS : FIRST_ROWS);
  const listed = useMemo(() => {
    const matching = matchingRows(table, find);
    return order ? sorted(table, matching, order) : matching;
  }, [table, find, order?.column, order?.direction]);
  const tree = useOutline(table, (wanted) => setLimit(Math.max(limit, wanted)));
  const outline = order || find.trim() || onPaper ? undefined : tree;
  const rows = outline?.rows ?? listed;
  const isBlank = useMemo(() => blankColumns(table), [table]);
  const { onContextMenu, menu } = useRowMenu(result, table);
  const picked = pickedRegion(table);
  const isBelow = (row: number) => picked !== undefined && table.cells[row]?.[0] === "callee";
  const selected = useMemo(() => rowsNaming(table, picked === undefined ? region : ""), [table, region]);
  // The selected function comes into sight, however far down it is.
  const lateRow = rows.slice(0, limit).some((row) => selected.has(row))
    ? undefined
    : rows.find((row) => selected.has(row));
  const above = [...rows.filter((row) => !isBelow(row)).slice(0, limit), ...(lateRow === undefined ? [] : [lateRow])];
  const below = rows.filter(isBelow).slice(0, limit);
  const shown = above.length + below.length;

  // Clicks go: the useful direction, its reverse, and back to the core's order.
  const sortBy = (column: number, first: 1 | -1) => {
    const turn = (direction?: 1 | -1) => setOrder(result.section, table, direction && { column, direction });
    if (order?.column !== column) turn(first);
    else turn(order.direction === first ? (first === 1 ? -1 : 1) : undefined);
  };

  const drawRow = (row: number) => (
    <tr
      key={row}
      class={row === lateRow ? "late" : undefined}
      aria-current={selected.has(row) || undefined}
      onContextMenu={onContextMenu(row)}
    >
      {table.columns.map((column, index) =>
        roles && column.name === "role" ? (
          <td key={column.name} class="control">
            <RolePicker {...roles} cells={table.cells[row] ?? []} />
          </td>
        ) : (
          <Cell
            key={column.name}
            link={cellLink(result, table, row, index)}
            column={column}
            hidden={isBlank[index]}
            hasColour={namesRegions(column) && table.columns.some(({ name }) => COSTS.includes(name))}
            lead={column.name === "name" && outline?.twisty(row)}
            text={table.cells[row]?.[index] ?? ""}
            value={table.values[row]?.[index] ?? null}
          />
        ),
      )}
    </tr>
  );

  return (
    <div class="grid">
      <section class="scroll" aria-label={withoutMarks(table.title)}>
        <table data-table={table.name}>
          <thead>
            <tr>
              {table.columns.map((column, index) => (
                <th
                  key={column.name}
                  scope="col"
                  hidden={isBlank[index]}
                  class={alignment(column)}
                  data-column={column.name}
                  aria-sort={order?.column !== index ? undefined : order.direction === 1 ? "ascending" : "descending"}
                >
                  <button
                    type="button"
                    data-meaning={explanation(column)}
                    onClick={() => sortBy(index, isText(column) ? 1 : -1)}
                  >
                    <Sentence text={column.title} />
                  </button>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>{above.map(drawRow)}</tbody>
          {picked !== undefined && (
            <tbody>
              <tr class="picked">
                <td colSpan={isBlank.filter((blank) => !blank).length}>
                  <i class="swatch" style={{ background: colourOf(picked) }} />
                  <strong>{shorten(picked, NAME_WIDTH)}</strong> <span class="muted">callers above, callees below</span>
                </td>
              </tr>
              {below.map(drawRow)}
            </tbody>
          )}
        </table>
      </section>
      <footer>
        {rows.length === 0 && <p>{find ? "No row matches." : "No rows."}</p>}
        {rows.length > shown && (
          <button type="button" class="small" onClick={() => setLimit(limit * 10)}>
            Show more ({shown} of {rows.length.toLocaleString("en-US")})
          </button>
        )}
        {onPaper && table.total_rows > Math.max(limit, shown) && (
          <p>These are the first {Math.max(limit, shown)} rows.</p>
        )}
        {!onPaper && table.cells.length < table.total_rows && (
          <p>
            Sorting and finding cover the first {table.cells.length.toLocaleString("en-US")} rows. The CSV has them all.
          </p>
        )}
        {table.note && (
          <p>
            <Sentence text={table.note} terms />
          </p>
        )}
      </footer>
      {menu}
    </div>
  );
}

interface CellProps {
  column: Column;
  hidden?: boolean;
  text: string;
  value: Value;
  link?: CellLink;
  /** It names a region, whose colour it shows. */
  hasColour: boolean;
  lead?: ComponentChildren;
}

function Cell({ column, hidden, text, value, link, lead, hasColour }: CellProps) {
  const [whole, setWhole] = useState(false);
  if (!isText(column)) {
    return (
      <td
        hidden={hidden}
        class={`number ${column.unit === "address" ? "mono" : ""}`}
        title={value === null ? undefined : String(value)}
      >
        {link ? (
          <a href={hrefTo(link.change)} aria-label={`${text}: ${link.title}`}>
            {text}
          </a>
        ) : (
          text
        )}
      </td>
    );
  }
  const shown = whole
    ? text
    : shorten(text, column.name === "pattern" ? PATTERN_WIDTH : column.unit === "name" ? NAME_WIDTH : SENTENCE_WIDTH);
  const content = column.unit === "name" ? shown : <Sentence text={shown} terms={!link} />;
  return (
    <td
      hidden={hidden}
      class={text.length > 40 ? "long" : ""}
      title={shown === text ? undefined : text}
      onDblClick={() => setWhole(true)}
    >
      {lead}
      {hasColour && text !== MISSING && <i class="swatch" style={{ background: colourOf(text) }} />}
      {link ? (
        <a href={hrefTo(link.change)} title={link.title}>
          {content}
        </a>
      ) : (
        content
      )}
    </td>
  );
}
