// The choices above the canvas, and the legend below it.

import { colourOf } from "../canvas/colours";
import type { Palette } from "../charts/palette";
import { Sentence } from "../report/Sentence";
import { shorten } from "../report/units";
import { navigate, type Route, withOptions } from "../state/route";
import { WAIT_COLOUR } from "./draw";

const LEGEND_ENTRIES = 12;

interface ChoiceProps {
  name: string;
  label: string;
  value: string;
  choices: Record<string, string>;
  choose(value: string): void;
}

export function Choice({ name, label, value, choices, choose }: ChoiceProps) {
  return (
    <select name={name} aria-label={label} title={label} value={value} onChange={(e) => choose(e.currentTarget.value)}>
      {Object.entries(choices).map(([key, text]) => (
        <option key={key} value={key}>
          {text}
        </option>
      ))}
    </select>
  );
}

/** Sets the mapping that every view shares. */
export function ColourChoice({ route: { options } }: { route: Route }) {
  const hasRules = Boolean(options["all.rules"] || options["all.lookup"]);
  const presets = options["all.preset"] ?? "";
  const by = options["all.by"] || (hasRules || presets ? "mapping" : "name");
  const keys = ["group", "file", "caller", "phase", "rank"].map((key) => [key, `Colour by ${key}`]);
  const choices = {
    [by]: `Colour by ${by}`,
    name: "Colour by region",
    mapping: hasRules || presets ? "Colour by mapping" : "Colour by kind of call",
    ...Object.fromEntries(keys),
  };
  const choose = (key: string) => {
    const isPlain = key === "name" && !hasRules && !presets;
    const preset = key === "mapping" && !hasRules && !presets ? "mpi,openmp,io" : presets;
    navigate({ options: withOptions("all", { by: isPlain || key === "mapping" ? "" : key, preset }) });
  };
  return <Choice name="colour" label="Colours" value={by} choices={choices} choose={choose} />;
}

export function HeatLegend({ palette }: { palette: Palette }) {
  return (
    <p class="timeline-legend">
      Share of time at work, outside MPI: 0%
      <i class="swatch" style={{ width: "8rem", background: `linear-gradient(to right, ${palette.heat.join()})` }} />
      100%. Click a rank to see its spans.
    </p>
  );
}

export function Legend({ names, find, kinds }: { names: string[]; find: string; kinds: Set<string> }) {
  return (
    <p class="timeline-legend">
      {names.slice(0, LEGEND_ENTRIES).map((name) => (
        <button
          key={name}
          type="button"
          title={`Find ${name}`}
          aria-pressed={find === name}
          onClick={() => navigate({ find: find === name ? "" : name }, "replace")}
        >
          <i class="swatch" style={{ background: colourOf(name) }} />
          {shorten(name, 30)}
        </button>
      ))}
      {names.length > LEGEND_ENTRIES && <span class="muted">and {names.length - LEGEND_ENTRIES} more</span>}
      {kinds.has("path") && (
        <span>
          <i class="swatch line" style={{ background: "var(--text)" }} />
          <Sentence text="critical path, above a row" terms />
        </span>
      )}
      {kinds.has("wait") && (
        <span>
          <i class="swatch line" style={{ background: WAIT_COLOUR }} />
          waiting, below a row
        </span>
      )}
    </p>
  );
}
