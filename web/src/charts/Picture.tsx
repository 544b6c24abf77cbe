// Draws a chart with ECharts.
import { BarChart, CustomChart, HeatmapChart, LineChart, ScatterChart, TreeChart } from "echarts/charts";
import { GridComponent, LegendComponent, TooltipComponent, VisualMapContinuousComponent } from "echarts/components";
import { type EChartsType, getInstanceByDom, init, use } from "echarts/core";
import { CanvasRenderer } from "echarts/renderers";
import { useContext, useLayoutEffect, useRef } from "preact/hooks";
import type { Chart, Table } from "../bridge/view";
import { OnPaper } from "../report/paper";
import { withoutMarks } from "../report/Sentence";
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
  return drawn
    ? flatten(drawn)
    : (card.querySelector<HTMLCanvasElement>("canvas[tabindex]") ?? card.querySelector("canvas"));
}

function dispose(drawn: EChartsType): void {
  drawn.clear(); // calls off any painting that is still to come
  drawn.dispose();
}

export function Picture({ chart, table }: { chart: Chart; table?: Table }) {
  const element = useRef<HTMLDivElement>(null);
  const onPaper = useContext(OnPaper);
  const palette = usePalette();
  useLayoutEffect(() => {
    const box = element.current;
    const options = chart.plot
      ? plotOptions(chart.plot, palette)
      : chart.options && styledOptions(chart, chart.options, palette);
    if (!box || !options) return;
    const drawn = init(box);
    drawn.setOption({ ...options, ...regionColours(chart, table) });
    if (onPaper) {
      const canvas = flatten(drawn);
      dispose(drawn);
      canvas.removeAttribute("style");
      box.replaceChildren(canvas);
      return;
    }
    const resizing = new ResizeObserver(() => box.clientWidth !== drawn.getWidth() && drawn.resize());
    resizing.observe(box);
    return () => {
      resizing.disconnect();
      dispose(drawn);
    };
  }, [chart, palette, onPaper]);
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
