import { mixed, parsed, remembered, rgbOf } from "../canvas/colours";
import { INK, type Pen, penFor } from "../canvas/pen";
import type { Range } from "../canvas/range";
import type { Palette } from "../charts/palette";
import { formatValue, shorten } from "../report/units";
import { isRegion } from "../state/region";
import type { Box } from "./address";
import { contains, type Mark } from "./marks";
import { AXIS, GUTTER, type Layout, levelTop, type Place, parseRanks, placesInSight, topOf } from "./rows";
import type { Span } from "./source";
import { Strips } from "./strips";

const MOST_BANDS = 256;
const LETTER = 6.2;
export const WAIT_COLOUR = "#e5383b";

export interface Overlays {
  messages: boolean;
  waits: boolean;
  path: boolean;
}

export interface Scene {
  marks: Mark[];
  range: Range;
  layout: Layout;
  scroll: number;
  overlays: Overlays;
  find: string;
  /** The selected function. */
  region: string;
  selected?: Span;
  box?: Box;
  palette: Palette;
}

export const formatSeconds = (seconds: number) => formatValue(seconds, "seconds");

export function drawTimeline(canvas: HTMLCanvasElement, scene: Scene): void {
  const pen = penFor(canvas, scene.palette);
  if (pen) new Painter(pen, canvas.clientWidth, canvas.clientHeight, scene).paint();
}

class Painter {
  private readonly scale: number;
  /** What Find matches stands out, or else the selected function if it is in the picture. */
  private readonly isLit: (name: string) => boolean;
  private readonly dimmed: number;

  constructor(
    private readonly pen: Pen,
    private readonly width: number,
    private readonly height: number,
    private readonly scene: Scene,
  ) {
    this.scale = (width - GUTTER) / (scene.range.to - scene.range.from);
    const { find, region, marks } = scene;
    const isWanted = remembered(find ? (name) => contains(name, find) : isRegion(region));
    const isPicky = find || (region && marks.some(({ name, entity }) => isWanted(name) || isWanted(entity)));
    this.isLit = isPicky ? isWanted : () => true;
    this.dimmed = find ? 0.18 : 0.4;
  }

  paint(): void {
    const { layout, scroll, range, overlays } = this.scene;
    const marks = this.scene.marks.filter(
      ({ from, to }) => Math.max(from, to) >= range.from && Math.min(from, to) <= range.to,
    );
    const ofKind = (wanted: string) => marks.filter(({ kind }) => kind === wanted);
    this.axis();
    if (layout.mode === "heat") {
      this.heat(ofKind("heat"));
    } else {
      const byRow = new Map<number, Mark[]>();
      for (const mark of marks) if (!byRow.get(mark.row)?.push(mark)) byRow.set(mark.row, [mark]);
      for (const place of placesInSight(layout, scroll, this.height)) {
        this.clipped(0, place.top < layout.fixed ? AXIS : layout.fixed, () =>
          this.row(place, byRow.get(place.row.id) ?? []),
        );
      }
      this.clipped(GUTTER, AXIS, () => {
        if (overlays.messages) this.arrows(ofKind("message"));
        if (overlays.path) this.pathSteps(ofKind("path"));
      });
    }
    this.clipped(GUTTER, AXIS, () => this.selection());
  }

  private x(time: number): number {
    return GUTTER + (time - this.scene.range.from) * this.scale;
  }

  /** Left and width. Nothing is thinner than a pixel, so that nothing vanishes. */
  private across({ from, to }: Range): [number, number] {
    const left = Math.floor(Math.min(this.width - 1, Math.max(GUTTER, this.x(from))));
    return [left, Math.max(1, Math.floor(Math.min(this.width, this.x(to))) - left)];
  }

  private top(row: number): number | undefined {
    const { layout, scroll } = this.scene;
    const place = layout.byId.get(row);
    return place && topOf(layout, place, scroll);
  }

  private clipped(left: number, top: number, paint: () => void): void {
    const { pen } = this;
    pen.save();
    pen.beginPath();
    pen.rect(left, top, this.width, this.height);
    pen.clip();
    paint();
    pen.restore();
  }

  private fill(colour: string, left: number, top: number, width: number, height: number, alpha = 1): void {
    this.pen.globalAlpha = alpha;
    this.pen.fillStyle = colour;
    this.pen.fillRect(left, top, width, height);
  }

  private text(colour: string, text: string, left: number, middle: number, room: number): void {
    this.pen.globalAlpha = 1;
    this.pen.fillStyle = colour;
    this.pen.fillText(shorten(text, Math.floor(room / LETTER / this.scene.palette.scale)), left, middle, room);
  }

  /** Deep in a long run, ticks count from a time that the corner gives in full. */
  private axis(): void {
    const { range, palette } = this.scene;
    const least = (90 * palette.scale) / this.scale;
    const power = 10 ** Math.floor(Math.log10(least));
    const step = Math.max(1e-9, power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10));
    const base = range.to / step > 500 ? Math.floor(range.from / (power * 100)) * power * 100 : 0;
    const digits = Math.max(0, Math.min(9, -Math.round(Math.log10(power * 100))));
    if (base) this.text(palette.text, `${base.toFixed(digits)} s +`, 8, AXIS / 2, GUTTER - 12);
    for (let i = 0, tick = Math.ceil(range.from / step); i < 100 && tick * step <= range.to; i++, tick++) {
      const left = Math.round(this.x(tick * step));
      this.fill(palette.line, left, 4, 1, this.height);
      this.text(
        palette.muted,
        formatSeconds(Math.round((tick * step - base) * 1e9) / 1e9),
        left + 4,
        AXIS / 2,
        84 * palette.scale,
      );
    }
    this.fill(palette.line, 0, AXIS - 1, this.width, 1);
  }

  private row({ row, height, isPinned }: Place, marks: Mark[]): void {
    const { palette, overlays } = this.scene;
    const top = this.top(row.id) ?? 0;
    this.fill(palette.line, 0, top + height - 1, this.width, 1);
    const label = (isPinned ? "◆ " : "") + row.label;
    this.text(palette.text, label, 8, Math.min(Math.max(top, AXIS), top + height - 20) + 10, GUTTER - 12);
    if (row.isCounter) {
      this.curve(marks, top, height, row.unit);
      return;
    }
    const { layout } = this.scene;
    const levels = layout.mode === "nested" ? row.levels : 1;
    const strips = new Strips(this.width, levels + 2); // then the waits and the path
    const [waitColour, pathColour] = [parsed(WAIT_COLOUR), parsed(palette.text)];
    const labelled: [Mark, boolean][] = [];
    for (const mark of marks) {
      const { 0: left, 1: width } = this.across(mark);
      if (mark.kind === "span") {
        const isLit = this.isLit(mark.name) || this.isLit(mark.entity);
        const size = width > 4 && mark.count === 1 ? width - 1 : width;
        const level = layout.mode === "nested" ? mark.level : 0;
        strips.fill(level, left, size, rgbOf(mark.entity), blend(mark), isLit ? 1 : this.dimmed);
        if (width >= 38 && mark.count === 1 && layout.mode === "nested") labelled.push([mark, isLit]);
      }
      if (mark.kind === "wait" && overlays.waits) strips.fill(levels, left, width, waitColour, 1, blend(mark));
      if (mark.kind === "path" && overlays.path) strips.fill(levels + 1, left, width, pathColour, 1, blend(mark));
    }
    const size = layout.level;
    strips.drawOn(this.pen, [
      [0, levels, top + levelTop(layout, 0), levels * size],
      [levels, 1, top + height - 5, 3],
      [levels + 1, 1, top + 1, 3],
    ]);
    for (let level = 1; level <= levels; level++)
      this.fill(palette.surface, GUTTER, top + levelTop(layout, 0) + level * size - 1, this.width, 1);
    for (const [mark, isLit] of labelled) {
      const [left, width] = this.across(mark);
      this.text(
        isLit ? INK : this.scene.find ? palette.muted : palette.text,
        mark.name,
        left + 3,
        top + levelTop(layout, mark.level) + size / 2,
        width - 6,
      );
    }
  }

  private curve(marks: Mark[], top: number, height: number, unit: string): void {
    const { palette } = this.scene;
    const samples = marks.filter(({ kind }) => kind === "sample");
    const high = samples.reduce((most, { value }) => Math.max(most, value), 0);
    const low = samples.reduce((least, { value }) => Math.min(least, value), 0);
    const colour = palette.series[0] ?? palette.text;
    for (const [i, sample] of samples.entries()) {
      const [left, width] = this.across(sample);
      const size = 1 + Math.round(((sample.value - low) / (high - low || 1)) * (height - 6));
      const isLowest = samples[i - 1]?.from === sample.from;
      if (!isLowest) this.fill(colour, left, top + height - 1 - size, width, size, 0.35);
      this.fill(colour, left, top + height - 1 - size, width, 1);
    }
    if (samples.length > 0) this.text(palette.muted, `up to ${formatSample(high, unit)}`, 8, top + 25, GUTTER - 12);
  }

  private arrows(messages: Mark[]): void {
    const { pen, scene } = this;
    const middle = (row: number) => (this.top(row) ?? Number.NaN) + (scene.layout.byId.get(row)?.height ?? 0) - 12;
    Object.assign(pen, { strokeStyle: scene.palette.text, fillStyle: scene.palette.text, lineWidth: 1 });
    pen.globalAlpha = messages.length > 100 ? 0.2 : 0.55;
    for (const { row, level, from, to } of messages) {
      const [x0, y0, x1, y1] = [this.x(from), middle(row), this.x(to), middle(level)];
      if (Number.isNaN(y0 + y1)) continue;
      const angle = Math.atan2(y1 - y0, x1 - x0);
      pen.beginPath();
      pen.moveTo(x0, y0);
      pen.lineTo(x1, y1);
      pen.stroke();
      pen.beginPath();
      pen.moveTo(x1, y1);
      for (const side of [-0.4, 0.4]) pen.lineTo(x1 - 7 * Math.cos(angle + side), y1 - 7 * Math.sin(angle + side));
      pen.fill();
    }
  }

  /** Joins the critical path where it changes rows, if its parts can be told apart. */
  private pathSteps(parts: Mark[]): void {
    if (parts.length > 100) return;
    parts.sort((a, b) => a.from - b.from);
    parts.forEach((part, i) => {
      const before = parts[i - 1];
      if (!before || Math.abs(this.x(part.from) - this.x(before.to)) > 2) return;
      const [y0 = Number.NaN, y1 = Number.NaN] = [this.top(before.row), this.top(part.row)];
      this.fill(this.scene.palette.text, this.x(part.from) - 1, Math.min(y0, y1) + 1, 2, Math.abs(y1 - y0) + 3, 0.35);
    });
  }

  private heat(cells: Mark[]): void {
    const { palette, layout } = this.scene;
    const room = this.height - AXIS;
    const bands = Math.max(1, Math.min(MOST_BANDS, Math.floor(cells[0]?.level ?? 1)));
    const strips = new Strips(this.width, bands);
    const shades = Array.from({ length: 101 }, (_, percent) => mixed(palette.heat, percent / 100));
    for (const cell of cells)
      strips.fill(cell.row, ...this.across(cell), shades[Math.round(cell.value * 100)] ?? [0, 0, 0], 1, 1);
    strips.drawOn(this.pen, [[0, bands, AXIS, room]]);
    let free = AXIS;
    for (const { row, top } of layout.places) {
      if (top < free) continue;
      this.text(palette.text, row.label, 8, top + 7, GUTTER - 12);
      free = top + 28;
    }
  }

  private selection(): void {
    const { pen } = this;
    const { box, selected, layout, scroll, palette, range } = this.scene;
    const inSight = ({ from, to }: Range) => to >= range.from && from <= range.to;
    if (box && inSight(box)) {
      const [left, width] = this.across(box);
      const hasRank = parseRanks(box.ranks);
      const colour = palette.series[layout.mode === "heat" ? 1 : 0] ?? palette.text;
      for (const place of placesInSight(layout, scroll, this.height)) {
        if (hasRank && !hasRank(place.row.rank)) continue;
        const top = topOf(layout, place, scroll);
        const [y, size] = [Math.round(top), Math.round(top + place.height) - Math.round(top)];
        this.fill(colour, left, y, width, size, 0.22);
        for (const edge of [left, left + width - 2]) this.fill(colour, edge, y, 2, size);
      }
    }
    const top = selected && layout.mode !== "heat" ? this.top(selected.row) : undefined;
    if (!selected || top === undefined || !inSight({ from: selected.start, to: selected.end })) return;
    const [left, width] = this.across({ from: selected.start, to: selected.end });
    Object.assign(pen, { globalAlpha: 1, strokeStyle: palette.text, lineWidth: 2 });
    pen.strokeRect(left - 1, top + levelTop(layout, selected.depth) - 1, width + 1, layout.level + 1);
  }
}

/** A blend is as strong as it is full, but never too faint to see. */
const blend = ({ count, value, from, to }: Mark) =>
  count > 1 && to > from ? 0.4 + 0.6 * Math.min(1, value / (to - from)) : 1;

export const formatSample = (value: number, unit: string) =>
  ["bytes", "seconds"].includes(unit) ? formatValue(value, unit) : `${formatValue(value, "", true)} ${unit}`;
