// The flame graph's menu, on the rows of a profile's tables that name one of its functions.
import { useState } from "preact/hooks";
import type { Table } from "../bridge/view";
import { namesRegions } from "../canvas/colours";
import { Menu } from "../shell/Menu";
import type { Result } from "../state/document";
import { route, setOptions } from "../state/route";
import { parseSteps, reshapingMenu, type Step } from "./reshape";

/** The menu goes within the rows' `.grid`. */
export function useRowMenu({ section }: Result, table: Table) {
  const [place, setPlace] = useState<{ title: string; x: number; y: number }>();
  const chart = section.analysis === "profile" ? section.charts.find(({ flame }) => flame) : undefined;
  const column = table.columns.findIndex((column) => namesRegions(column) || column.name === "call");

  const openAt = (row: number, { clientX, clientY, currentTarget }: MouseEvent) => {
    const title = table.cells[row]?.[column]?.replace(/^(· )+/, "");
    const grid = currentTarget instanceof Element && currentTarget.closest(".grid")?.getBoundingClientRect();
    if (!title || !grid || !chart?.flame?.frames.some(([, name]) => name === title)) return false;
    setPlace({ title, x: clientX - grid.left, y: clientY - grid.top });
    return true;
  };
  const take = (step: Step) => {
    const steps = [...parseSteps(route.value.options["flame.steps"] ?? ""), step];
    document.querySelector('.chart-card[data-kind="flame"]')?.scrollIntoView({ block: "center" });
    setOptions("flame", { steps: JSON.stringify(steps), at: "", frame: "" });
  };
  return {
    onContextMenu: (row: number) => (event: MouseEvent) => openAt(row, event) && event.preventDefault(),
    menu: place && <Menu {...place} items={reshapingMenu(place.title, take)} onClose={() => setPlace(undefined)} />,
  };
}
