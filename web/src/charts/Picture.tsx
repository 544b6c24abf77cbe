// Draws a chart with ECharts.
import { BarChart, CustomChart, HeatmapChart, LineChart, ScatterChart, TreeChart } from "echarts/charts";
import { GridComponent, LegendComponent, TooltipComponent, VisualMapContinuousComponent } from "echarts/components";
import { type EChartsType, getInstanceByDom, init, use } from "echarts/core";
import { CanvasRenderer } from "echarts/renderers";
import { useContext, useLayoutEffect, useRef } from "preact/hooks";
import type { Chart, Table } from "../bridge/view";
import { OnPaper } from "../report/paper";
import { withoutMarks } from "../report/Sentence";
import { inTurn } from "../state/tasks";
import type { Lit } from "./emphasis";
import type { Palette } from "./palette";
import { plotOptions } from "./plot";
import { chartHeight, regionColours, styledOptions } from "./style";
import { usePalette } from "./usePalette";

use([
  ScatterChart,
  BarChart,
  CustomChart,
  LineChart,
  HeatmapChart,
  TreeChart,
  GridComponent,
  LegendComponent,
  TooltipComponent,
  VisualMapContinuousComponent,
  CanvasRenderer,
]);

/** On screen a chart may be several canvases, painted over several frames. This is all of it, now. */
const flatten = (drawn: EChartsType) => drawn.renderToCanvas({ pixelRatio: 2 });

/** The picture within a card, for saving. */
export function snapshot(card: HTMLElement): HTMLCanvasElement | null {
  const picture = card.querySelector<HTMLElement>(".picture");
  const drawn = picture && getInstanceByDom(picture);
  return drawn ? flatten(drawn) : card.querySelector<HTMLCanvasElement>("canvas[tabindex]");
}

function erase(box: HTMLElement): void {
  const drawn = getInstanceByDom(box);
  drawn?.clear(); // calls off any painting that is still to come
  drawn?.dispose();
}

interface Props {
  chart: Chart;
  table?: Table;
  lit: Lit;
  /** Is told the names of the series and of the bar or dot under a click. */
  onPick(names: string[]): void;
}

function draw(box: HTMLElement, { chart, table, lit }: Props, palette: Palette): EChartsType | undefined {
  erase(box);
  const options = chart.plot
    ? plotOptions(chart.plot, palette, lit)
    : chart.options && styledOptions(chart, chart.options, palette, lit);
  if (!options) return;
  const drawn = init(box);
  drawn.setOption({ ...options, ...regionColours(chart, table) });
  return drawn;
}

let isWarm = false;

/** The first chart also pays for compiling ECharts and loading fonts. A tiny one takes that part on itself. */
function warmUp(): void {
  if (isWarm) return;
  isWarm = true;
  const drawn = init(document.createElement("div"), null, { width: 200, height: 100 });
  const series = [{ type: "bar", name: "a", data: [1] }];
  drawn.setOption({ animation: false, legend: {}, tooltip: {}, xAxis: {}, yAxis: { data: ["a"] }, series });
  drawn.dispose();
}

function drawStill(box: HTMLElement, props: Props, palette: Palette): void {
  const drawn = draw(box, props, palette);
  if (!drawn) return;
  const canvas = flatten(drawn);
  erase(box);
  canvas.removeAttribute("style");
  box.replaceChildren(canvas);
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
    if (onPaper) return drawStill(box, props, palette);
    // Charts are drawn one at a time, or a view's would freeze the page. The old picture stays until then.
    let isWanted = true;
    box.ariaBusy = "true";
    inTurn(warmUp);
    inTurn(() => {
      if (!isWanted) return;
      box.ariaBusy = null;
      draw(box, props, palette)?.on("click", ({ seriesName = "", name }) => latest.current.onPick([seriesName, name]));
    });
    return () => {
      isWanted = false;
    };
  }, [chart, palette, onPaper, lit.names.size > 0 && JSON.stringify([lit.by, ...lit.names])]);
  useLayoutEffect(() => {
    const box = element.current;
    if (!box) return;
    const resizing = new ResizeObserver(() => {
      const drawn = getInstanceByDom(box);
      if (drawn && box.clientWidth !== drawn.getWidth()) drawn.resize();
    });
    resizing.observe(box);
    return () => {
      resizing.disconnect();
      erase(box);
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
