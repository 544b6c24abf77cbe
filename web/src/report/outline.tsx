// A table whose rows are a tree in pre-order, with a depth each: its branches fold.
import { useMemo, useState } from "preact/hooks";
import type { Table } from "../bridge/view";
import type { Command } from "../shell/commands";
import type { Tab } from "../state/document";
import { navigate } from "../state/route";

const DEEPEST_INDENT = 30;
/** A folded card has drawn its rows by then. */
const UNFOLDING_MS = 200;

function depthsOf({ columns, values }: Table): number[] | undefined {
  const isTree = columns[0]?.name === "depth" && columns[1]?.name === "name";
  return isTree ? values.map(([depth]) => Number(depth)) : undefined;
}

/** The tree's keys, for the palette. Choosing one leads to the tree, where they work. */
export function outlineCommands(tab?: Tab): Command[] {
  const name = tab?.result?.section.tables.find(depthsOf)?.name;
  if (!name) return [];
  const run = () => {
    navigate({ focus: name });
    setTimeout(() => document.querySelector<HTMLElement>(".twisty")?.focus(), UNFOLDING_MS);
  };
  return [
    { title: "In the call tree: Previous, next row", keys: ["ArrowUp", "ArrowDown"] },
    { title: "In the call tree: Fold, unfold", keys: ["ArrowLeft", "ArrowRight"] },
    { title: "In the call tree: Open a whole branch", keys: ["*"] },
  ].map((command) => ({ ...command, hasOwnListener: true, run }));
}

/** `reach` makes sure that so many rows are on show. */
export function useOutline(table: Table, reach: (rows: number) => void) {
  const depths = useMemo(() => depthsOf(table), [table]);
  const [state, setState] = useState<{ table: Table; folded: number[] }>();
  if (!depths) return undefined;
  const folded = new Set(state?.table === table ? state.folded : []);
  const depth = (row: number) => depths[row] ?? -1;
  const after = (row: number) => {
    let end = row + 1;
    while (depth(end) > depth(row)) end++;
    return end;
  };
  const rows: number[] = [];
  for (let row = 0; row < depths.length; row = folded.has(row) ? after(row) : row + 1) rows.push(row);
  const unfold = (from: number, to: number) =>
    setState({ table, folded: [...folded].filter((row) => row < from || row >= to) });
  const toggle = (row: number) =>
    folded.has(row) ? unfold(row, row + 1) : setState({ table, folded: [...folded, row] });

  const twisty = (row: number) => {
    const isOpen = depth(row + 1) > depth(row) ? !folded.has(row) : undefined;
    const position = rows.indexOf(row);
    const onKeyDown = (event: KeyboardEvent) => {
      const body = event.currentTarget instanceof Element ? event.currentTarget.closest("tbody") : null;
      const go = (to: number) => body?.rows[to]?.querySelector("button")?.focus();
      const parent = () => rows.findLastIndex((other) => other < row && depth(other) < depth(row));
      const action = {
        ArrowDown: () => go(position + 1),
        ArrowUp: () => go(position - 1),
        ArrowRight: () => (isOpen === false ? toggle(row) : isOpen && go(position + 1)),
        ArrowLeft: () => (isOpen ? toggle(row) : go(parent())),
        "*": () => unfold(row, after(row)),
      }[event.key];
      if (!action) return;
      event.preventDefault();
      reach(position + (event.key === "*" ? after(row) - row : 3));
      action();
    };
    return (
      <button
        type="button"
        class="twisty"
        style={{ marginLeft: `${Math.min(depth(row), DEEPEST_INDENT) * 0.8}em` }}
        tabIndex={row === 0 ? 0 : -1}
        aria-label={table.cells[row]?.[1]}
        aria-expanded={isOpen}
        title="The arrows walk the tree, and * opens a whole branch"
        onClick={() => isOpen !== undefined && toggle(row)}
        onKeyDown={onKeyDown}
      />
    );
  };
  return { rows, twisty };
}
