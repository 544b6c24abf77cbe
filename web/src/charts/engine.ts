// Drives ECharts, in pieces small enough that the page goes on answering keys.
import { BarChart, CustomChart, HeatmapChart, LineChart, ScatterChart, TreeChart } from "echarts/charts";
import { GridComponent, LegendComponent, TooltipComponent, VisualMapContinuousComponent } from "echarts/components";
import { type EChartsCoreOption, type EChartsType, getInstanceByDom, init, use } from "echarts/core";
import { CanvasRenderer } from "echarts/renderers";
import { inTurn } from "../state/tasks";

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

/** How many of a chart's cells or dots are drawn in one frame. */
const MARKS_AT_ONCE = 500;

/** ECharts gives each series its own allowance, so they have to share ours. */
function paced(options: EChartsCoreOption): EChartsCoreOption {
  const series = (options.series ?? []) as { type?: string; data?: unknown[] }[];
  const marksOf = ({ type = "", data = [] }: (typeof series)[number]) =>
    ["scatter", "heatmap"].includes(type) ? data.length : 0;
  const share = MARKS_AT_ONCE / series.reduce((sum, each) => sum + marksOf(each), 0);
  const pace = (marks: number) => ({ progressive: Math.ceil(marks * share), progressiveThreshold: 2 });
  return share >= 1 ? options : { ...options, series: series.map((each) => ({ ...each, ...pace(marksOf(each)) })) };
}

export function erase(box: HTMLElement): void {
  const drawn = getInstanceByDom(box);
  drawn?.clear(); // calls off any painting that is still to come
  drawn?.dispose();
}

/** Lays the chart out. It is painted over the next frames, and then `onPainted` is called. */
export function draw(box: HTMLElement, options: EChartsCoreOption, onPainted: () => void): EChartsType {
  erase(box);
  const drawn = init(box);
  drawn.on("finished", onPainted);
  // ECharts would paint in the same task. Its renderer does so anyway, on the next frame.
  const renderer = drawn.getZr();
  const { flush } = renderer;
  renderer.flush = () => {};
  drawn.setOption(paced(options));
  renderer.flush = flush;
  return drawn;
}

export function fit(box: HTMLElement): void {
  const drawn = getInstanceByDom(box);
  if (drawn && box.clientWidth !== drawn.getWidth()) drawn.resize();
}

/** All of a chart at once, for printing and saving. */
export function still(options: EChartsCoreOption, width: number, height: number): HTMLCanvasElement {
  const box = document.createElement("div");
  // At a ratio above its own ECharts paints afresh. Otherwise it copies the screen, where a heat map may be half done.
  const drawn = init(box, null, { width, height, devicePixelRatio: 1 });
  drawn.setOption({ ...options, progressive: 0 });
  const canvas = drawn.renderToCanvas({ pixelRatio: 2 });
  erase(box);
  canvas.removeAttribute("style");
  return canvas;
}

const AXES = { xAxis: {}, yAxis: { data: ["a"] } };
const CELL = { xAxis: { data: ["a"] }, yAxis: { data: ["a"] }, visualMap: {} };

/** Each uses a little more of ECharts than those before it. */
const EXERCISES: EChartsCoreOption[] = [
  {},
  { xAxis: { show: false }, yAxis: { show: false } },
  AXES,
  { ...AXES, series: [{ type: "bar", data: [1], label: { show: true }, itemStyle: { decal: {} } }] },
  { ...AXES, legend: { type: "scroll" }, tooltip: {}, series: [{ type: "bar", name: "a", data: [1] }] },
  { ...CELL, series: [{ type: "heatmap", data: [[0, 0, 1]] }] },
  { ...AXES, series: [{ type: "line", data: [1] }] },
];

let isWarm = false;

/** The first chart would also pay for loading fonts and compiling ECharts. Tiny ones take that on themselves. */
export function warmUp(): void {
  if (isWarm) return;
  isWarm = true;
  inTurn(() => {
    const pen = document.createElement("canvas").getContext("2d");
    if (pen) Object.assign(pen, { font: "12px system-ui, sans-serif" }).fillText("a", 0, 0);
  });
  for (const options of EXERCISES) inTurn(() => still({ ...options, animation: false }, 100, 50));
}
