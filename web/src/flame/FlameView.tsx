// A flame graph, root on top. It is whole in the page, so it zooms and searches the same in a shared report.
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Flame } from "../bridge/view";
import { buttonsOf, type Controls, MoveButtons, useKeys } from "../canvas/keys";
import { OverviewStrip } from "../canvas/OverviewStrip";
import { panned, type Range, useRange, zoomed } from "../canvas/range";
import { useKept } from "../canvas/useKept";
import { callersOf } from "../report/cellLinks";
import { formatValue, shorten } from "../report/units";
import { CopyButton } from "../shell/Copy";
import type { Result } from "../state/document";
import { isRegion, selectRegion } from "../state/region";
import { hrefTo, type Route, setOptions } from "../state/route";
import { miniature } from "./draw";
import { BINDINGS } from "./keys";
import { type Frame, layOut, ownCost, search, sibling } from "./layout";
import { parseSteps, RESHAPINGS, reshaped, reshapingMenu, type Step } from "./reshape";
import { Stage } from "./Stage";

/** Ranges are shares of the root's cost. */
const WHOLE: Range = { from: 0, to: 1 };
/** A frame that is gone to is widened if it has less of the range on show than this. */
const THINNEST = 0.005;

export function FlameView({ flame, result, route }: { flame: Flame; result: Result; route: Route }) {
  const written = route.options["flame.steps"] ?? "";
  const steps = useMemo(() => parseSteps(written), [written]);
  const setSteps = (next: Step[]) => {
    show(WHOLE);
    setOptions("flame", { steps: next.length > 0 ? JSON.stringify(next) : "", at: "", frame: "" });
  };
  const frames = useMemo(() => layOut(reshaped(flame, steps)), [flame, steps]);
  const [root] = frames;
  const find = route.find.trim();
  const matches = useMemo(() => search(frames, find), [frames, find]);

  const paint = useMemo(() => miniature(frames, flame.differential), [frames]);

  const isOnShow = route.view === result.section.analysis;
  const [range, show] = useRange(route, "flame", WHOLE, isOnShow);
  const stage = useRef<HTMLDivElement>(null);
  // Selecting a function brings a new result with the same graph, in which the frame stays selected.
  const graph = `${result.section.subject} ${flame.frames.length} ${flame.frames[0]}`;
  const [chosen, setChosen] = useState<{ within: string; position: number; hasMenu: boolean }>();
  const { position = -1, hasMenu = false } = chosen?.within === graph + written ? chosen : {};
  const selected = frames[position];
  const select = (frame?: Frame, hasMenu = false) =>
    setChosen({ within: graph + written, position: frame ? frames.indexOf(frame) : -1, hasMenu });
  const pick = (frame?: Frame, hasMenu = false) => {
    select(frame, hasMenu);
    if (!hasMenu) selectRegion(frame?.parent ? frame.name : "");
  };

  const rangeOf = ({ start, cost }: Frame): Range => ({ from: start / root.cost, to: (start + cost) / root.cost });
  const fit = (frame?: Frame) => frame && frame.cost > 0 && show(rangeOf(frame));
  const goTo = (frame?: Frame, mayZoom = true) => {
    if (!frame) return;
    select(frame);
    if (frame.cost === 0) return;
    const own = rangeOf(frame);
    show((now) => {
      const width = now.to - now.from;
      if (mayZoom && own.to - own.from < width * THINNEST) return zoomed(own, 8);
      return own.to > now.from && own.from < now.to ? now : { from: own.from, to: own.from + width };
    });
  };
  const walk = (step: (frame: Frame) => Frame | undefined) => () => {
    const next = selected ? step(selected) : root;
    goTo(next);
    if (next) pick(next);
  };
  const zoom = (factor: number) =>
    show((now) => {
      const middle = selected && (selected.start + selected.cost / 2) / root.cost;
      return zoomed(now, factor, middle && middle > now.from && middle < now.to ? middle : undefined);
    });
  const match = selected ? matches.frames.indexOf(selected) : -1;

  // A zoom means nothing in the graph of another input or metric.
  const zoomedIn = useRef(graph);
  useLayoutEffect(() => {
    if (zoomedIn.current !== graph) show(WHOLE);
    zoomedIn.current = graph;
  }, [graph]);
  useLayoutEffect(() => goTo(matches.frames[0], false), [find, graph, written]);
  useLayoutEffect(() => {
    if (selected?.parent && !isRegion(route.region)(selected.name)) select();
  }, [route.region]);
  useKept(route, ["flame", "frame"], isOnShow ? String(selected ? position : "") : undefined, (address) =>
    select(frames[Number.parseInt(address, 10)]),
  );

  const controls: Controls<keyof typeof BINDINGS> = {
    title: "Flame graph",
    bindings: BINDINGS,
    actions: {
      zoomIn: () => zoom(1 / 1.5),
      zoomOut: () => zoom(1.5),
      panLeft: () => show((now) => panned(now, -0.15)),
      panRight: () => show((now) => panned(now, 0.15)),
      showAll: () => show(WHOLE),
      fit: () => fit(selected),
      previous: walk((frame) => sibling(frame, -1)),
      next: walk((frame) => sibling(frame, 1)),
      up: walk(({ parent }) => parent),
      down: walk(({ children }) => children[0]),
      reshape: () => select(selected, Boolean(selected?.parent)),
      undo: () => steps.length > 0 && setSteps(steps.slice(0, -1)),
      deselect: () => pick(),
      previousMatch: () => goTo(matches.frames.at(Math.max(0, match) - 1)),
      nextMatch: () => goTo(matches.frames[(match + 1) % matches.frames.length]),
    },
  };
  useKeys(controls, stage, isOnShow);
  const button = buttonsOf(controls);

  const share = (cost: number) =>
    `${formatValue(cost / (root.cost || 1), "fraction")} of ${steps.length > 0 ? "what is left" : "the total"}`;
  const amount = (cost: number) => formatValue(cost, flame.unit);
  const describe = (frame: Frame) => [
    `${amount(frame.cost)} with its callees, ${share(frame.cost)}`,
    flame.differential
      ? `${frame.change < 0 ? "down" : "up"} ${amount(Math.abs(frame.change))}`
      : `${amount(ownCost(frame))} without the frames below`,
  ];
  const menuOf = ({ name }: Frame) => reshapingMenu(name, (step) => setSteps([...steps, step]));

  return (
    <div class="canvas-view flame">
      <div class="buttons">
        <MoveButtons controls={controls} />
        <span class="muted hint" role="status">
          {find
            ? `${match < 0 ? "" : `${match + 1} of `}${matches.frames.length} matching, ${share(matches.cost)}`
            : "Double-click or Ctrl+scroll to zoom; drag to pan; right-click for more."}
        </span>
        {matches.frames.length > 0 && [button("‹", "previousMatch"), button("›", "nextMatch")]}
      </div>
      {steps.length > 0 && (
        <div class="buttons reshaping">
          {steps.map(([how, name], index) => (
            <span key={index} class="tag">
              {RESHAPINGS[how]}: <code>{shorten(name, 40)}</code>
            </span>
          ))}
          {button("Undo", "undo")}
          <span class="muted hint">{root.cost > 0 ? "The tables still count everything." : "Nothing is left."}</span>
        </div>
      )}
      <OverviewStrip hint="The whole graph." margins={[0, 0]} whole={WHOLE} {...{ paint, range, show }} />
      <Stage
        scene={{
          frames,
          range,
          selected,
          region: route.region,
          found: find ? matches.frames : undefined,
          differential: flame.differential,
        }}
        stage={stage}
        menu={hasMenu && selected ? menuOf(selected) : undefined}
        show={show}
        describe={describe}
        onSelect={pick}
        onCloseMenu={() => select(selected)}
        onFit={fit}
      />
      <div class="frame-details buttons" aria-live="polite">
        {selected && (
          <>
            <p>
              <strong>{selected.name}</strong> {describe(selected).join("; ")}
            </p>
            {selected.parent && result.analysis?.name === "profile" && (
              <a href={hrefTo(callersOf(selected.name))}>Callers and callees</a>
            )}
            {button("Fit", "fit")}
            {button("Focus, fold or drop…", "reshape", { disabled: !selected.parent })}
            <CopyButton text={selected.name} label="Copy name" />
          </>
        )}
      </div>
    </div>
  );
}
