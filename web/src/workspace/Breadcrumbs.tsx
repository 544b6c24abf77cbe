// The selections, the mapping and the zoom, in the order they were made. They change what is shown, so they are always in sight.
import { useRef } from "preact/hooks";
import { parseSteps } from "../flame/reshape";
import { formatValue, shorten } from "../report/units";
import { Icon } from "../shell/Icon";
import type { Tab } from "../state/document";
import { mentions } from "../state/region";
import { hrefTo, type Route } from "../state/route";
import { VIEW as TIMELINE_VIEW } from "../timeline/address";

interface Step {
  /** Fields of the route, or its options. */
  keys: string[];
  /** If it belongs to one kind of chart, it is listed only in a view that has one. */
  chart?: string;
  words(values: string[]): [label: string, value: string];
}

const time = (text: string) => (/^[\d.e-]+$/.test(text) ? formatValue(Number(text), "seconds") : text);
const percent = (text: string) => `${Number((Number(text) * 100).toPrecision(4))}%`;
const zoom = (key: string, chart: string, format: (end: string) => string): Step => ({
  keys: [key],
  chart,
  words: ([range = ""]) => ["Zoom", range.split("_").map(format).join(" to ")],
});
const plain = (key: string, label: string): Step => ({ keys: [key], words: ([value = ""]) => [label, value] });

const STEPS: Step[] = [
  {
    keys: ["all.from", "all.to"],
    words: ([from, to]) => ["Time", `${from ? time(from) : "start"} to ${to ? time(to) : "end"}`],
  },
  plain("all.ranks", "Ranks"),
  plain("all.rows", "Rows"),
  plain("all.metric", "Metric"),
  {
    keys: ["all.by", "all.rules", "all.preset", "all.lookup"],
    words: ([by = ""]) => [by ? "Mapped by" : "Mapped", by],
  },
  plain("region", "Function"),
  plain("object", "Only"),
  plain("find", "Find"),
  zoom("tracks.at", "timeline", time),
  zoom("flame.at", "flame", percent),
  {
    keys: ["flame.steps"],
    chart: "flame",
    words: ([steps = ""]) => [
      "Reshaped",
      parseSteps(steps)
        .map(([how, name]) => `${how} ${shorten(name, 24)}`)
        .join(", "),
    ],
  },
  {
    keys: ["accessmap.from", "accessmap.to", "accessmap.addresses"],
    chart: "address-map",
    words: ([from, to, addresses]) => ["Zoom", `${percent(from || "0")} to ${percent(to || "1")} ${addresses}`.trim()],
  },
];

/** The timeline draws these, although it does not count by them. */
const BOX = ["all.from", "all.ranks"];

const valueAt = (route: Route, key: string) =>
  key === "object" || key === "region" || key === "find" ? route[key] : (route.options[key] ?? "");

function without(route: Route, steps: Step[]): string {
  const keys = steps.flatMap((step) => step.keys);
  // These count in the frames or cells of the picture as it is now.
  if (keys.includes("flame.steps")) keys.push("flame.at", "flame.frame");
  if (keys.includes("accessmap.from")) keys.push("accessmap.box");
  return hrefTo({
    options: Object.fromEntries(Object.entries(route.options).filter(([key]) => !keys.includes(key))),
    object: keys.includes("object") ? "" : route.object,
    region: keys.includes("region") ? "" : route.region,
    find: keys.includes("find") ? "" : route.find,
  });
}

/** Whether the view on show was worked out without a step that views share. */
function isUnused({ keys }: Step, route: Route, tab?: Tab): boolean {
  if (keys.includes("region")) {
    const section = tab?.status === "done" && tab.id !== TIMELINE_VIEW ? tab.result?.section : undefined;
    return section !== undefined && !section.options.region && !mentions(section, route.region);
  }
  const used = tab?.status === "done" && tab.analysis && tab.result?.section.options;
  const isBox = tab?.id === TIMELINE_VIEW && keys.some((key) => BOX.includes(key));
  return Boolean(used && !isBox && keys.every((key) => key.startsWith("all.") && !used[key.slice("all.".length)]));
}

export function Breadcrumbs({ route, tab }: { route: Route; tab?: Tab }) {
  const taken = useRef<Step[]>([]);
  const isDrawn = (chart: string) => tab?.result?.section.charts.some(({ kind }) => kind === chart);
  const inForce = STEPS.filter(
    ({ keys, chart }) => (!chart || isDrawn(chart)) && keys.some((key) => valueAt(route, key)),
  );
  const steps = [...new Set([...taken.current.filter((step) => inForce.includes(step)), ...inForce])];
  taken.current = steps;
  if (steps.length === 0) return null;
  return (
    <nav class="bar crumbs" aria-label="Selection">
      <a href={without(route, steps)}>Everything</a>
      {steps.map((step, index) => {
        const [label, value] = step.words(step.keys.map((key) => valueAt(route, key)));
        const later = steps.slice(index + 1);
        return (
          <span key={step.keys[0]} class="crumb">
            <a
              href={without(route, later)}
              title={later.length > 0 ? "Step back to here" : undefined}
              aria-current={later.length > 0 ? undefined : "step"}
            >
              {label} {value && <code>{value}</code>}
              {isUnused(step, route, tab) && <span class="muted"> (not used here)</span>}
            </a>
            <a class="undo" href={without(route, [step])} aria-label={`Remove: ${label} ${value}`} title="Remove">
              <Icon name="close" />
            </a>
          </span>
        );
      })}
    </nav>
  );
}
