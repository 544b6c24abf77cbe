// Dresses the core's chart options: colours, formatters and spacing.
import type { EChartsCoreOption } from "echarts/core";
import type { Chart, ChartOptions, Table, TreeNode } from "../bridge/view";
import { colourOf, namesRegions } from "../canvas/colours";
import { withoutMarks } from "../report/Sentence";
import { formatValue } from "../report/units";
import { type Lit, strength } from "./emphasis";
import type { Palette } from "./palette";
import { axis, type Base, baseStyle, label, legendStyle, lettering, type Point, SYMBOLS, tooltip } from "./parts";

/** Whether the bars' figures fit without running into each other. The tooltip always has them. */
function hasRoomForFigures(groups: number, series: number, sideways: boolean): boolean {
  if (sideways) return series <= 2 && groups * series <= 20;
  return series === 1 ? groups <= 8 : groups * series <= 4;
}

/** Stripes that tell series apart without their colours. They are faint unless more contrast is asked for. */
const hatching = (index: number, { surface, isStark }: Palette) => ({
  color: isStark ? surface : `${surface}70`,
  dashArrayX: [1, 0],
  dashArrayY: [1, 3 + 2 * Math.floor(index / 4)],
  rotation: (index * Math.PI) / 4,
});

function seriesStyle(chart: Chart, options: ChartOptions, palette: Palette, base: Base, lit: Lit): EChartsCoreOption {
  const [categories = {}, values = {}] = [options.xAxis?.[0], options.yAxis?.[0]];
  const names = categories.data ?? [];
  const format = (value: unknown, brief = false) =>
    typeof value === "number" ? formatValue(value, chart.unit, brief) : "–";
  const sideways = isSideways(chart);
  const labelled = chart.kind === "bar" && hasRoomForFigures(names.length, options.series.length, sideways);
  const categoryAxis = axis(
    categories,
    palette,
    label(sideways ? 34 : 18),
    sideways ? { inverse: true, name: "" } : {},
  );
  if (names.length <= 8 || sideways) Object.assign(categoryAxis.axisLabel, { interval: 0, hideOverlap: false });
  if (names.length <= 8 && !sideways && names.join("").length > 48)
    Object.assign(categoryAxis.axisLabel, { rotate: 25 });
  // The label of a negative bar would otherwise run into the names.
  const isNegative = options.series.some(({ data }) => data?.some(({ value }) => Number(value) < 0));
  const room = labelled && isNegative ? { boundaryGap: ["15%", 0] } : {};
  const valueAxis = axis(values, palette, (value: number) => format(value, true), room);
  const seriesNames = options.series.map(({ name }) => name ?? "");
  const { color, legend } = legendStyle(seriesNames, palette);
  const show = legend.show || chart.kind === "stacked-bar"; // even one part of a stack needs its name
  return {
    ...base,
    color,
    legend: { ...legend, show },
    grid: {
      left: 8,
      right: (labelled && sideways ? 56 : 16) * palette.scale,
      top: (show ? 42 : 20) * palette.scale,
      bottom: 8,
      outerBoundsMode: "same",
    },
    xAxis: sideways ? valueAxis : categoryAxis,
    yAxis: sideways ? categoryAxis : valueAxis,
    tooltip: {
      ...base.tooltip,
      trigger: "axis",
      axisPointer: { type: chart.kind === "line" ? "line" : "shadow" },
      formatter: (points: Point[]) =>
        tooltip(
          `${categories.name ?? ""}: ${points[0]?.name ?? ""}`,
          points.map(({ seriesName, value, color }) => ({ label: seriesName, value: format(value), colour: color })),
        ),
    },
    series: options.series.map((series, index) => ({
      ...series,
      ...(chart.kind === "line"
        ? { lineStyle: { opacity: strength(lit, series.name) } }
        : index > 0 && { itemStyle: { decal: hatching(index, palette) } }),
      ...(lit.names.size > 0 && {
        data: series.data?.map((item, i) => ({
          ...item,
          itemStyle: { opacity: strength(lit, series.name, names[i]) },
        })),
      }),
      barMaxWidth: 44,
      barGap: "8%",
      symbol: SYMBOLS[index % SYMBOLS.length],
      symbolSize: 7,
      labelLayout: { hideOverlap: true },
      label: {
        show: labelled,
        position: "outside",
        opacity: 1,
        ...lettering(palette, palette.muted, 11),
        formatter: ({ value }: Point) => format(value, true),
      },
    })),
  };
}

/** Bars with long names lie on their side, where the names can be read. */
function isSideways({ kind, options }: Chart): boolean {
  const names = options?.xAxis?.[0]?.data ?? [];
  return kind !== "line" && names.length <= 30 && names.some((name) => name.length > (names.length > 8 ? 5 : 12));
}

function heatmapStyle(chart: Chart, options: ChartOptions, palette: Palette, base: Base, lit: Lit): EChartsCoreOption {
  const [across = {}, down = {}] = [options.xAxis?.[0], options.yAxis?.[0]];
  const [series = {}] = options.series;
  const cells = (series.data ?? []).map(({ value }) => value as [number, number, number]);
  const values = cells.map(([, , value]) => value).sort((a, b) => a - b);
  const [low = 0, median = 0, high = 0] = [values[0], values[values.length >> 1], values.at(-1)];
  // A few hot cells would otherwise leave all the others one colour.
  const logarithmic = chart.unit !== "fraction" && low >= 0 && high > 20 * Math.max(1, median);
  const shade = (value: number) => (logarithmic ? Math.log1p(value) : value);
  const [min, max] = [shade(Math.min(0, low)), shade(high)];
  const item = ([x, y, amount]: [number, number, number]) => {
    const [value, opacity] = [[x, y, amount, shade(amount)], strength(lit, across.data?.[x], down.data?.[y])];
    // Dimming changes what a shade seems to say, so a selection, which lasts, only marks its row.
    return opacity < 1 && lit.by === "search" ? { value, itemStyle: { opacity } } : value;
  };
  return {
    ...base,
    grid: { left: 8, right: (logarithmic ? 96 : 76) * palette.scale, top: 10, bottom: 8, outerBoundsMode: "same" },
    xAxis: axis(across, palette, label(18)),
    yAxis: axis(down, palette, (name: string) => (lit.names.has(name) ? "▶ " : "") + label(34)(name), {
      inverse: true,
    }),
    visualMap: {
      min,
      max: max > min ? max : min + 1,
      dimension: 3,
      right: 4,
      top: "middle",
      itemWidth: 10,
      hoverLink: false,
      text: [high, Math.min(0, low)].map(
        (end) => formatValue(end, chart.unit, true) + (logarithmic && end === high ? " (log)" : ""),
      ),
      textStyle: lettering(palette, palette.muted, 11),
      inRange: { color: palette.heat },
    },
    tooltip: {
      ...base.tooltip,
      formatter: ({ value }: Point) => {
        const [x, y, amount] = value as [number, number, number];
        return tooltip(`${series.name ?? ""}: ${formatValue(amount, chart.unit)}`, [
          { label: across.name ?? "", value: withoutMarks(across.data?.[x] ?? "") },
          { label: down.name ?? "", value: withoutMarks(down.data?.[y] ?? "") },
        ]);
      },
    },
    series: [{ ...series, data: cells.map(item) }],
  };
}

const MAX_OPEN_LEAVES = 24;

/** How many levels can be open before the leaves crowd, and how many leaves that shows. */
function openLevels(root?: TreeNode): { levels: number; leaves: number } {
  let shown = root ? [root] : [];
  for (let levels = 0; ; levels++) {
    const next = shown.flatMap((node) => node.children ?? [node]);
    if (next.length > MAX_OPEN_LEAVES || levels === 6 || !shown.some((node) => node.children))
      return { levels, leaves: shown.length };
    shown = next;
  }
}

function treeStyle(options: ChartOptions, palette: Palette, base: Base): EChartsCoreOption {
  const [series = {}] = options.series;
  const text = { ...lettering(palette, palette.text, 11), backgroundColor: palette.surface, padding: [1, 2] };
  return {
    ...base,
    tooltip: { ...base.tooltip, formatter: ({ name }: Point) => tooltip(name) },
    series: [
      {
        ...series,
        left: 80 * palette.scale,
        right: 220 * palette.scale,
        top: 22 * palette.scale,
        bottom: 12,
        initialTreeDepth: openLevels(series.data?.[0]).levels,
        symbolSize: 9,
        itemStyle: { color: palette.series[0] },
        lineStyle: { color: palette.muted, opacity: 0.5 },
        label: { ...text, position: "top", formatter: ({ name }: Point) => label(30)(name) },
        leaves: { label: { ...text, position: "right", formatter: ({ name }: Point) => label(40)(name) } },
      },
    ],
  };
}

export function styledOptions(chart: Chart, options: ChartOptions, palette: Palette, lit: Lit): EChartsCoreOption {
  const base = baseStyle(palette);
  if (chart.kind === "tree") return treeStyle(options, palette, base);
  if (chart.kind === "heatmap") return heatmapStyle(chart, options, palette, base, lit);
  return seriesStyle(chart, options, palette, base, lit);
}

/** Regions and entities keep the colours that the timeline gives them: as the parts of a stack, or as lone bars. */
export function regionColours({ kind, options }: Chart, table?: Table): EChartsCoreOption {
  if (!options || !table) return {};
  const bars = options.xAxis?.[0]?.data?.map(withoutMarks) ?? [];
  const regions = table.columns.findIndex(namesRegions);
  if (kind === "bar" && options.series.length === 1 && table.cells.some((row) => row[regions] === bars[0]))
    return { color: bars.map(colourOf), colorBy: "data" };
  const names = options.series.map(({ name = "" }) => withoutMarks(name));
  const isFromData = table.columns.some(
    ({ unit }, column) => unit === "name" && table.cells.some((row) => names.includes(row[column] ?? "")),
  );
  return kind === "stacked-bar" && isFromData ? { color: names.map(colourOf) } : {};
}

/** In pixels. */
export function chartHeight(chart: Chart): number {
  const { kind, options } = chart;
  if (chart.plot) return 330;
  if (kind === "tree") return Math.max(180, 50 + 34 * openLevels(options?.series[0]?.data?.[0]).leaves);
  const rowNames = options?.yAxis?.[0]?.data ?? [];
  if (kind === "heatmap" && rowNames.some((name) => /[a-z]{2}/i.test(name)))
    return Math.min(620, Math.max(290, 70 + 17 * rowNames.length));
  if (!isSideways(chart) || kind === "heatmap") return 290;
  const bars =
    (options?.xAxis?.[0]?.data?.length ?? 0) * (kind === "bar" ? Math.min(2, options?.series.length ?? 1) : 1);
  return Math.max(200, Math.min(620, 90 + 24 * bars));
}
