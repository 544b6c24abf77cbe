// What a box on the address map holds.
import type { ComponentChildren } from "preact";
import type { AddressMap } from "../bridge/view";
import { formatValue, shorten } from "../report/units";
import { fractionAt, isShared, type RunPart, type Viewport } from "./draw";

const SHOWN_OBJECTS = 8;
const SHOWN_THREADS = 6;

interface Total {
  accesses: number;
  /** Of those, in cells that no one thread has. */
  shared: number;
  /** Those that have a cell. */
  threads: Set<number>;
}

function totalsByObject({ cells, rows }: AddressMap, { left, right, top, bottom }: Viewport): [string, Total][] {
  const totals = new Map<string, Total>();
  for (const cell of cells) {
    const [column, row, thread, , , accesses] = cell;
    if (column < left || column >= right || row < top || row >= bottom) continue;
    const object = rows[row]?.object || "Unnamed data";
    const total = totals.get(object) ?? { accesses: 0, shared: 0, threads: new Set() };
    total.accesses += accesses;
    if (isShared(cell)) total.shared += accesses;
    else total.threads.add(thread);
    totals.set(object, total);
  }
  return [...totals].sort(([, a], [, b]) => b.accesses - a.accesses);
}

function listed(threads: Set<number>): string {
  const first = [...threads].sort((a, b) => a - b).slice(0, SHOWN_THREADS);
  return (first.join(", ") || "–") + (threads.size > first.length ? ` and ${threads.size - first.length} more` : "");
}

interface Props {
  map: AddressMap;
  part: RunPart;
  box: Viewport;
  children: ComponentChildren;
}

export function BoxTotals({ map, part, box, children }: Props) {
  const totals = totalsByObject(map, box);
  const all = totals.reduce((sum, [, { accesses }]) => sum + accesses, 0);
  const position = (column: number) => formatValue(fractionAt(map, part, column), "fraction");
  return (
    <div class="drawer" aria-live="polite">
      <section data-details="box">
        <header class="buttons">
          <h3>
            {formatValue(all, "count")} accesses, from {position(box.left)} to {position(box.right)} of the run, at{" "}
            <span class="mono">
              {map.rows[box.top]?.first} – {map.rows[box.bottom - 1]?.last}
            </span>
          </h3>
          {children}
        </header>
        <table hidden={all === 0}>
          <thead>
            <tr>
              <th>Object</th>
              <th class="number">Accesses</th>
              <th class="number">Share of the box</th>
              <th class="number">In cells of several threads</th>
              <th>Threads with cells of their own</th>
            </tr>
          </thead>
          <tbody>
            {totals.slice(0, SHOWN_OBJECTS).map(([object, { accesses, shared, threads }]) => (
              <tr key={object}>
                <td title={object}>{shorten(object, 50)}</td>
                <td class="number">{formatValue(accesses, "count")}</td>
                <td class="number">{formatValue(accesses / all, "fraction")}</td>
                <td class="number">{formatValue(shared / accesses, "fraction")}</td>
                <td>{listed(threads)}</td>
              </tr>
            ))}
          </tbody>
        </table>
        {totals.length > SHOWN_OBJECTS && <p class="muted">And {totals.length - SHOWN_OBJECTS} more objects.</p>}
      </section>
    </div>
  );
}
