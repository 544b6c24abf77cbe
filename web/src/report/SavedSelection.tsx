import type { Tab } from "../state/document";

const SELECTING = ["from", "to", "ranks", "rows", "object"];

/** A finished report has no breadcrumbs to step back by, but its reader must know if it counts only a part of the run. */
export function SavedSelection({ tabs }: { tabs: Tab[] }) {
  const flags = tabs
    .filter(({ id }) => id !== "accessmap") // whose window is only its zoom
    .flatMap(({ result }) => Object.entries(result?.section.options ?? {}))
    .filter(([name]) => SELECTING.includes(name))
    .map(([name, value]) => `--${name} ${value}`);
  if (flags.length === 0) return null;
  return (
    <p class="bar crumbs">
      Counts only a part of the data: <code>{[...new Set(flags)].join(" ")}</code>
    </p>
  );
}
