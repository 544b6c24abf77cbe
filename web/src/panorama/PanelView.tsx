// One small chart. Each kind of mark is a single path, so that long histories stay quick.
import { useMemo, useRef, useState } from "preact/hooks";
import { useWidth } from "../canvas/useWidth";
import { formatValue, shorten } from "../report/units";
import { extent, type Panel, type Point } from "./series";

const LEFT = 54;
const RIGHT = 10;
const TOP = 12;
const BOTTOM = 18;
const COLOURS = 8;
const HASH_LENGTH = 10;

export const splitClass = (index: number) => `split-${index % COLOURS}`;
const caption = (point?: Point) => (point ? point.date.slice(0, 10) || point.commit.slice(0, HASH_LENGTH) : "");

interface Props {
  panel: Panel;
  splits: string[];
  end: number;
  unit: string;
  wide: boolean;
  isSelected: boolean;
  /** The number of the change that is being compared. */
  chosen: number;
  /** Absent where nothing can be compared. */
  link?(change: number): string;
}

export function PanelView({ panel, splits, end, unit, wide, isSelected, chosen, link }: Props) {
  const frame = useRef<HTMLElement>(null);
  const width = useWidth(frame) || 300;
  const [hovered, setHovered] = useState<{ point: Point; split: string }>();

  const height = wide ? 170 : 112;
  const all = useMemo(() => [...panel.lines.values()].flat().sort((a, b) => a.position - b.position), [panel]);
  const [low, high] = useMemo(() => extent(all), [all]);
  const x = (position: number) => LEFT + (position / end) * (width - LEFT - RIGHT);
  const y = (value: number) => TOP + ((high - value) / (high - low)) * (height - TOP - BOTTOM);
  const at = (point: Point, value = point.value) => `${x(point.position).toFixed(1)} ${y(value).toFixed(1)}`;
  const marks = (points: Point[], shape: string) => points.map((point) => `M${at(point)}${shape}`).join("");
  const amount = (value: number) => formatValue(value, unit);

  const hover = (event: PointerEvent) => {
    const box = (event.currentTarget as Element).getBoundingClientRect();
    const distance = ({ position, value }: Point) =>
      Math.hypot(4 * (x(position) - event.clientX + box.left), y(value) - event.clientY + box.top);
    let nearest: typeof hovered;
    for (const [split, points] of panel.lines)
      for (const point of points) if (!nearest || distance(point) < distance(nearest.point)) nearest = { point, split };
    if (nearest?.point !== hovered?.point) setHovered(nearest);
  };

  const tipPlace = ({ position, value }: Point) => ({
    top: `${y(value)}px`,
    ...(x(position) > width / 2 ? { right: `${width - x(position)}px` } : { left: `${x(position)}px` }),
  });

  const changeMark = (split: string, point: Point, before?: Point) => {
    const from = before?.level ?? point.level;
    const name = [panel.name, split].filter(Boolean).join(", ");
    const label = `Change ${point.change}: ${name}, ${amount(from)} to ${amount(point.level)}, ${point.direction}`;
    const centre = at(point, (from + point.level) / 2);
    return (
      <a
        key={point.change}
        class="change"
        href={link?.(point.change)}
        aria-label={label}
        aria-current={point.change === chosen || undefined}
        data-change={point.change}
        data-direction={point.direction}
      >
        <path class="target" d={`M${centre}h0`} />
        <path class="arrow" d={`M${centre}${point.level > from ? "m0 -7l6 11h-12z" : "m0 7l6 -11h-12z"}`} />
      </a>
    );
  };

  return (
    <figure
      ref={frame}
      class={wide ? "multiple wide" : "multiple"}
      data-series={panel.name}
      aria-current={isSelected || undefined}
    >
      <figcaption title={panel.name}>{shorten(panel.name, wide ? 90 : 36)}</figcaption>
      <svg
        viewBox={`0 0 ${width} ${height}`}
        aria-label={`History of ${panel.name}`}
        onPointerMove={hover}
        onPointerLeave={() => setHovered(undefined)}
      >
        {[low, (low + high) / 2, high].map((tick) => (
          <g key={tick}>
            <path class="rule" d={`M${LEFT} ${y(tick)}H${width - RIGHT}`} />
            <text x={LEFT - 6} y={y(tick) + 4} text-anchor="end">
              {formatValue(tick, unit, true)}
            </text>
          </g>
        ))}
        <text x={LEFT} y={height - 3}>
          {all[0]?.position === 0 && caption(all[0])}
        </text>
        <text x={width - RIGHT} y={height - 3} text-anchor="end">
          {all.at(-1)?.position === end && caption(all.at(-1))}
        </text>
        {[...panel.lines].map(([split, points]) => {
          const flagged = (verdict: string) => points.filter((point) => point.verdict === verdict);
          const steps = points.map((point, i) => (i ? `H${at(point, point.level).replace(" ", "V")}` : ""));
          return (
            <g key={split} class={splitClass(splits.indexOf(split))}>
              <path
                class={`runs ${points.length > width / 3 ? "dense" : points.length < width / 20 ? "sparse" : ""}`}
                d={marks(points, "h0")}
              />
              {points[0] && <path class="level" d={`M${at(points[0], points[0].level)}${steps.join("")}`} />}
              <path class="suspect" d={marks(flagged("suspect"), "m-4 -4h8v8h-8z")} />
              <path class="regressed" d={marks(flagged("regressed"), "m-4 -4l8 8m0 -8l-8 8")} />
            </g>
          );
        })}
        {hovered && <circle class="hovered" cx={x(hovered.point.position)} cy={y(hovered.point.value)} r={5} />}
        {[...panel.lines].map(([split, points]) =>
          points.map((point, i) => point.change > 0 && changeMark(split, point, points[i - 1])),
        )}
      </svg>
      {hovered && (
        <div class="run-tip" style={tipPlace(hovered.point)} role="tooltip">
          <code>{shorten(hovered.point.commit, 44) || `run ${hovered.point.position}`}</code>{" "}
          {hovered.point.date.slice(0, 10)}
          <br />
          <strong>{amount(hovered.point.value)}</strong> {hovered.split}
          {hovered.point.verdict && ` · flagged as ${hovered.point.verdict}`}
        </div>
      )}
    </figure>
  );
}
