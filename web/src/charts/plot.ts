// Scatter charts and curves: dots, lines, bands, a diagonal and a front, on numeric axes.
import type { EChartsCoreOption } from "echarts/core";
import type { Plot, PlotAxis, PlotPoint, PlotSeries } from "../bridge/view";
import { formatValue } from "../report/units";
import { type Lit, strength } from "./emphasis";
import type { Palette } from "./palette";
import { axis, baseStyle, legendStyle, type Point, SYMBOLS, tooltip } from "./parts";

/** Past this many in a series, dots are drawn small and faint, so that their density shows. */
const CROWD = 150;
const MAX_LEGEND_ENTRIES = 16;

function numericAxis({ title, unit, log, min, max }: PlotAxis, palette: Palette, style: object) {
  const format = (value: number) => formatValue(value, unit, true);
  if (!log) return axis({ name: title }, palette, format, { type: "value", ...style });
  const logBase = unit !== "seconds" && max / min <= 2 ** 14 ? 2 : 10;
  // Whole powers of ten would leave a narrow range in a corner.
  const bounds = logBase === 10 && max / min < 1000 ? roundBounds(min, max) : undefined;
  const drawn = axis({ name: title && `${title} (log)` }, palette, format, { type: "log", logBase, ...bounds });
  if (!bounds) return drawn;
  const customValues = ROUND.filter((value) => value >= bounds.min && value <= bounds.max);
  return { ...drawn, axisLabel: { ...drawn.axisLabel, customValues }, axisTick: { show: false, customValues } };
}

const ROUND = Array.from({ length: 30 }, (_, power) => [1, 2, 5].map((lead) => Number(`${lead}e${power - 12}`))).flat();

function roundBounds(min: number, max: number) {
  return { min: ROUND.findLast((value) => value < min) ?? min, max: ROUND.find((value) => value > max) ?? max };
}

/** Where a line crosses x between two of its points, as the axes draw it. */
function crossing({ x: across, y: up }: Plot, [x0, y0]: PlotPoint, [x1, y1]: PlotPoint, x: number): PlotPoint {
  const share = across.log ? Math.log(x / x0) / Math.log(x1 / x0) : (x - x0) / (x1 - x0);
  return [x, up.log ? y0 * (y1 / y0) ** share : y0 + (y1 - y0) * share];
}

function between(plot: Plot, line: PlotPoint[], from: number, to: number): PlotPoint[] {
  return line.flatMap((point, i) => {
    const before = line[i - 1];
    const ends = before
      ? [from, to].filter((x) => before[0] < x && x < point[0]).map((x) => crossing(plot, before, point, x))
      : [];
    return point[0] >= from && point[0] <= to ? [...ends, point] : ends;
  });
}

function stroke(points: PlotPoint[], color: string, dashed: boolean, width = 2) {
  const lineStyle = { width, type: dashed ? "dashed" : "solid" };
  return { type: "line", data: points.map(([x, y]) => [x, y]), color, lineStyle, symbol: "none", silent: true };
}

function band(line: PlotPoint[], color: string) {
  const banded = line.filter((point) => point.length > 2);
  const outline = [...banded.map(([x, , low]) => [x, low]), ...banded.toReversed().map(([x, , , high]) => [x, high])];
  return {
    type: "custom",
    data: outline,
    color,
    silent: true,
    renderItem: ({ dataIndex }: { dataIndex: number }, api: { coord(at: unknown): number[] }) =>
      dataIndex > 0
        ? undefined
        : {
            type: "polygon",
            shape: { points: outline.map((at) => api.coord(at)) },
            style: { fill: color, stroke: color, lineWidth: banded.length === 1 ? 8 : 0, opacity: 0.18 },
          },
  };
}

function lineLayers(plot: Plot, { line = [], dots = [] }: PlotSeries, color: string) {
  if (line.length === 0) return [];
  const first = dots.reduce((least, [x]) => Math.min(least, x), dots.length > 0 ? Infinity : -Infinity);
  const last = dots.reduce((most, [x]) => Math.max(most, x), dots.length > 0 ? -Infinity : Infinity);
  // The line's own points answer the pointer, and show only then, unless there is no line to see.
  const itemStyle = { opacity: line.length > 1 ? 0 : 1 };
  return [
    band(line, color),
    stroke(between(plot, line, first, last), color, false),
    stroke(between(plot, line, -Infinity, first), color, true),
    stroke(between(plot, line, last, Infinity), color, true),
    { type: "scatter", data: line, color, symbol: "emptyCircle", itemStyle, emphasis: { itemStyle: { opacity: 1 } } },
  ];
}

function guides({ diagonal, front, x }: Plot, palette: Palette) {
  const corners: PlotPoint[] = [x.min, x.max].map((end) => [end, end]);
  return [
    ...(diagonal ? [{ ...stroke(corners, palette.text, true, 1), z: 5 }] : []),
    ...(front ? [{ ...stroke(front, palette.text, false), z: 5 }] : []),
  ];
}

function describe(plot: Plot, { name, seriesName, value, color }: Point): HTMLElement {
  const [x, y, low, high] = value as PlotPoint;
  const amount = (number: number) => formatValue(number, plot.y.unit);
  return tooltip(name || seriesName, [
    ...(name && plot.series.length > 1 ? [{ label: seriesName, value: "", colour: color }] : []),
    { label: plot.x.title, value: formatValue(x, plot.x.unit) },
    { label: name === MEASURED ? "Value" : plot.y.title, value: amount(y) },
    ...(low === undefined || high === undefined ? [] : [{ label: "Band", value: `${amount(low)} to ${amount(high)}` }]),
  ]);
}

const MEASURED = "Measured";

export function plotOptions(plot: Plot, palette: Palette, lit: Lit): EChartsCoreOption {
  const base = baseStyle(palette);
  const names = plot.series.map(({ name }) => name);
  const { color: colours, legend } = legendStyle(names, palette);
  const show = legend.show && names.length <= MAX_LEGEND_ENTRIES;
  const isCurve = plot.series.some(({ line }) => line);
  const isCounted = plot.series.every(({ dots = [] }) => dots.length > 0 && dots.every(([x]) => Number.isInteger(x)));
  const layers = plot.series.flatMap((series, index) => {
    const color = colours[index] ?? palette.text;
    const count = series.dots?.length ?? 0;
    const [crowded, standsOut] = [count > CROWD, count === 1 && plot.front];
    const dimming = (dot: number) => {
      const opacity = strength(lit, series.name, series.labels?.[dot]);
      return opacity < 1 && { itemStyle: { opacity } };
    };
    const lineColour = strength(lit, series.name) < 1 ? `${color}40` : color;
    const dots = {
      type: "scatter",
      data: (series.dots ?? []).map((value, i) => ({
        value,
        name: isCurve ? MEASURED : (series.labels?.[i] ?? ""),
        ...dimming(i),
      })),
      color,
      symbol: SYMBOLS[index % SYMBOLS.length],
      symbolSize: (standsOut ? 17 : crowded ? 6 : 9) * palette.scale,
      itemStyle: { opacity: crowded ? 0.55 : 1, borderColor: palette.text, borderWidth: standsOut ? 1 : 0 },
      z: standsOut ? 6 : 4,
    };
    return [dots, ...lineLayers(plot, series, lineColour)].map((layer) => ({
      ...layer,
      name: series.name,
    }));
  });
  return {
    ...base,
    legend: { ...legend, show, data: names, itemWidth: 10 },
    grid: { left: 8, right: 20, top: (show ? 42 : 20) * palette.scale, bottom: 8, outerBoundsMode: "same" },
    xAxis: numericAxis(plot.x, palette, { scale: true, minInterval: isCounted ? 1 : 0 }),
    yAxis: numericAxis(plot.y, palette, { scale: !isCurve }),
    tooltip: { ...base.tooltip, formatter: (point: Point) => describe(plot, point) },
    series: [...layers, ...guides(plot, palette)],
  };
}
