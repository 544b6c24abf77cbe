// A chart that ECharts draws.
import type { EChartsCoreOption } from "echarts/core";
import { useContext, useLayoutEffect, useRef } from "preact/hooks";
import type { Chart, Table } from "../bridge/view";
import { OnPaper } from "../report/paper";
import { withoutMarks } from "../report/Sentence";
import { inTurn } from "../state/tasks";
import type { Lit } from "./emphasis";
import { draw, erase, fit, still, warmUp } from "./engine";
import type { Palette } from "./palette";
import { plotOptions } from "./plot";
import { chartHeight, regionColours, styledOptions } from "./style";
import { usePalette } from "./usePalette";

/** The next chart waits no longer than this. A tab in the background gets no frames to paint in until it is shown. */
const PAINTING_MS = 400;

interface Props {
  chart: Chart;
  table?: Table;
  lit: Lit;
  /** Is told the names of the series and of the bar or dot under a click. */
  onPick(names: string[]): void;
}

function optionsOf({ chart, table, lit }: Props, palette: Palette): EChartsCoreOption {
  const options = chart.plot
    ? plotOptions(chart.plot, palette, lit)
    : chart.options && styledOptions(chart, chart.options, palette, lit);
  return { ...options, ...regionColours(chart, table) };
}

const stills = new WeakMap<Element, () => HTMLCanvasElement>();

/** The picture within a card, for saving. */
export function snapshot(card: HTMLElement): HTMLCanvasElement | null {
  const picture = card.querySelector(".picture");
  return (picture && stills.get(picture)?.()) ?? card.querySelector<HTMLCanvasElement>("canvas[tabindex]");
}

export function Picture(props: Props) {
  const { chart, lit } = props;
  const latest = useRef(props);
  latest.current = props;
  const element = useRef<HTMLDivElement>(null);
  const onPaper = useContext(OnPaper);
  const palette = usePalette();
  useLayoutEffect(() => {
    const box = element.current;
    if (!box) return;
    const whole = () => still(optionsOf(props, palette), box.clientWidth, box.clientHeight);
    if (onPaper) return box.replaceChildren(whole());
    stills.set(box, whole);
    // Charts are drawn one at a time, or a view's would freeze the page. The old picture stays until then.
    const painting = new AbortController();
    box.ariaBusy = "true";
    warmUp();
    inTurn(async () => {
      if (painting.signal.aborted) return;
      await new Promise<unknown>((resolve) => {
        painting.signal.addEventListener("abort", resolve);
        setTimeout(resolve, PAINTING_MS);
        const drawn = draw(box, optionsOf(props, palette), () => resolve(undefined));
        drawn.on("click", ({ seriesName = "", name }) => latest.current.onPick([seriesName, name]));
      });
      if (!painting.signal.aborted) box.ariaBusy = null;
    });
    return () => painting.abort();
  }, [chart, palette, onPaper, lit.names.size > 0 && JSON.stringify([lit.by, ...lit.names])]);
  useLayoutEffect(() => {
    const box = element.current;
    if (!box) return;
    const resizing = new ResizeObserver(() => inTurn(() => box.isConnected && fit(box)));
    resizing.observe(box);
    return () => {
      resizing.disconnect();
      inTurn(() => erase(box));
    };
  }, []);
  const label = `${withoutMarks(chart.title)}. The Table button shows its numbers.`;
  return (
    <div
      ref={element}
      class="picture"
      role="img"
      aria-label={label}
      style={{ height: `${Math.round(chartHeight(chart) * palette.scale)}px` }}
    />
  );
}
