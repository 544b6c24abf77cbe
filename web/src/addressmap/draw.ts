// Paints an address map. Positions are in cells, and a viewport is the part of them on show.
import type { AddressMap, MapCell } from "../bridge/view";
import { fromOklch, parsed, type RGB } from "../canvas/colours";
import type { Paint } from "../canvas/OverviewStrip";
import type { Pen } from "../canvas/pen";
import type { Palette } from "../charts/palette";
import { shorten } from "../report/units";
import { hatchingOf, SEVERAL } from "./hatching";

export interface Viewport {
  left: number;
  right: number;
  top: number;
  bottom: number;
}

/** The fractions of the run at the map's first and last edge. */
export interface RunPart {
  from: number;
  to: number;
}

export const MARGIN = { left: 124, right: 150, top: 30, bottom: 42 };
const FONT = "12px system-ui, sans-serif";
const LABEL_HEIGHT = 14;
const LEGEND_THREADS = 8;

export const whole = (map: AddressMap): Viewport => ({ left: 0, right: map.columns, top: 0, bottom: map.rows.length });

export const fractionAt = (map: AddressMap, { from, to }: RunPart, column: number) =>
  from + ((to - from) * column) / map.columns;

/** A cell belongs to a thread that makes over two thirds of its accesses. */
export const isShared = ([, , , own, , accesses]: MapCell) => own * 3 <= accesses * 2;

const ownerOf = (cell: MapCell) => (isShared(cell) ? SEVERAL : cell[2]);

function threadColour(thread: number, palette: Palette): RGB {
  const distinct = palette.series.slice(0, -1); // the last is grey, which stands for sharing
  const own = thread === SEVERAL ? palette.muted : distinct[thread];
  return own ? parsed(own) : fromOklch(0.66, 0.13, thread * 137.508);
}

/** A pixel for each cell, which is far quicker to stretch than thousands of rectangles are to fill. */
function cellImage(map: AddressMap, palette: Palette, strength: (cell: MapCell) => number): HTMLCanvasElement {
  const image = new ImageData(map.columns, map.rows.length);
  const colours = new Map<number, RGB>();
  for (const cell of map.cells) {
    const [owner, at] = [ownerOf(cell), 4 * (cell[1] * map.columns + cell[0])];
    const colour = colours.get(owner) ?? threadColour(owner, palette);
    colours.set(owner, colour);
    [image.data[at], image.data[at + 1], image.data[at + 2]] = colour;
    image.data[at + 3] = 255 * strength(cell);
  }
  const canvas = Object.assign(document.createElement("canvas"), { width: image.width, height: image.height });
  canvas.getContext("2d", { willReadFrequently: true })?.putImageData(image, 0, 0);
  return canvas;
}

/** Joins the neighbours in a row that have one owner. Cells come by row, and then by column. */
function stretches({ cells }: AddressMap): { owner: number; row: number; left: number; right: number }[] {
  const found: ReturnType<typeof stretches> = [];
  for (const cell of cells) {
    const [[left, row], owner, last] = [cell, ownerOf(cell), found.at(-1)];
    if (last?.owner === owner && last.row === row && last.right === left) last.right++;
    else found.push({ owner, row, left, right: left + 1 });
  }
  return found;
}

interface Scene {
  map: AddressMap;
  viewport: Viewport;
  part: RunPart;
  box?: Viewport;
  palette: Palette;
}

class Painter {
  private readonly plot: { width: number; height: number };

  constructor(
    private readonly pen: Pen,
    private readonly scene: Scene,
    width: number,
    height: number,
  ) {
    this.plot = { width: width - MARGIN.left - MARGIN.right, height: height - MARGIN.top - MARGIN.bottom };
  }

  private x(column: number): number {
    const { left, right } = this.scene.viewport;
    return Math.round(MARGIN.left + Math.min(1, Math.max(0, (column - left) / (right - left))) * this.plot.width);
  }

  private y(row: number): number {
    const { top, bottom } = this.scene.viewport;
    return Math.round(MARGIN.top + Math.min(1, Math.max(0, (row - top) / (bottom - top))) * this.plot.height);
  }

  private text(text: string, x: number, y: number, align: CanvasTextAlign, colour = this.scene.palette.muted): void {
    Object.assign(this.pen, { font: FONT, textAlign: align, textBaseline: "middle", fillStyle: colour });
    this.pen.fillText(text, x, y);
  }

  private box(x: number, y: number, width: number, height: number, colour: string): void {
    this.pen.fillStyle = colour;
    this.pen.fillRect(x, y, width, height);
  }

  cells(): void {
    const { map, palette } = this.scene;
    const most = map.cells.reduce((most, cell) => Math.max(most, cell[5]), 1);
    const highlighting = map.cells.some((cell) => cell[4] > 0);
    const image = cellImage(map, palette, ([, , , , matched, accesses]) => {
      if (highlighting) return matched > 0 ? 0.45 + (0.55 * matched) / accesses : 0.1;
      return 0.4 + (0.6 * Math.log1p(accesses)) / Math.log1p(most);
    });
    const { left, right, top, bottom } = this.scene.viewport;
    const { width, height } = this.plot;
    this.pen.imageSmoothingEnabled = false;
    this.pen.drawImage(image, left, top, right - left, bottom - top, MARGIN.left, MARGIN.top, width, height);
    const areas = new Map<number, Path2D>();
    for (const { owner, row, left, right } of stretches(map)) {
      const area = areas.get(owner) ?? new Path2D();
      area.rect(this.x(left), this.y(row), this.x(right) - this.x(left), this.y(row + 1) - this.y(row));
      areas.set(owner, area);
    }
    for (const [owner, area] of areas) this.hatch(owner, area);
  }

  private hatch(owner: number, area: Path2D): void {
    const pattern = hatchingOf(this.pen, owner, this.scene.palette);
    if (!pattern) return;
    this.pen.fillStyle = pattern;
    this.pen.fill(area);
  }

  selection(): void {
    const { box, palette } = this.scene;
    if (!box) return;
    const [x, y] = [this.x(box.left), this.y(box.top)];
    for (const [lineWidth, strokeStyle] of [
      [4, palette.surface],
      [2, palette.text],
    ]) {
      Object.assign(this.pen, { lineWidth, strokeStyle });
      this.pen.strokeRect(x, y, this.x(box.right) - x, this.y(box.bottom) - y);
    }
  }

  objects(): void {
    const { map, palette } = this.scene;
    const edge = MARGIN.left + this.plot.width;
    let free = 0;
    for (let start = 0, end = 0; start < map.rows.length; start = end) {
      const object = map.rows[start]?.object ?? "";
      while (map.rows[end]?.object === object) end++;
      const [top, bottom] = [this.y(start), this.y(end)];
      if (bottom === top) continue;
      this.box(MARGIN.left, top, this.plot.width, 1, palette.line);
      if (!object) continue;
      this.box(edge + 4, top + 1, 3, Math.max(1, bottom - top - 2), palette.muted);
      const middle = Math.max((top + bottom) / 2, free);
      if (middle > bottom + LABEL_HEIGHT / 2) continue;
      this.text(shorten(object, 20), edge + 12, middle, "left", palette.text);
      free = middle + LABEL_HEIGHT;
    }
  }

  axes(): void {
    const { map, viewport, part, palette } = this.scene;
    const base = MARGIN.top + this.plot.height;
    this.box(MARGIN.left, base, this.plot.width, 1, palette.line);
    const span = fractionAt(map, part, viewport.right) - fractionAt(map, part, viewport.left);
    const decimals = Math.min(8, Math.max(0, Math.ceil(-Math.log10(span * 25))));
    for (let step = 0; step <= 4; step++) {
      const column = viewport.left + ((viewport.right - viewport.left) * step) / 4;
      this.text(`${(fractionAt(map, part, column) * 100).toFixed(decimals)}%`, this.x(column), base + 12, "center");
    }
    this.text("Position among the accesses", MARGIN.left + this.plot.width / 2, base + 30, "center");
    let free = 0;
    for (const [row, { first }] of map.rows.entries()) {
      if (row < viewport.top || row >= viewport.bottom || this.y(row) < free) continue;
      this.text(first.length > 14 ? `…${first.slice(-13)}` : first, MARGIN.left - 6, this.y(row) + 4, "right");
      free = this.y(row) + 3 * LABEL_HEIGHT;
    }
  }

  legend(): void {
    const { map, palette } = this.scene;
    const threads = [...new Set(map.cells.filter((cell) => !isShared(cell)).map((cell) => cell[2]))].sort(
      (a, b) => a - b,
    );
    const entries = threads
      .slice(0, LEGEND_THREADS)
      .map((thread, i): [string, number?] => [i === 0 ? `Thread ${thread}` : `${thread}`, thread]);
    if (threads.length > LEGEND_THREADS) entries.push([`and ${threads.length - LEGEND_THREADS} more`]);
    if (map.cells.some(isShared)) entries.push(["Several threads", SEVERAL]);
    let x = MARGIN.left;
    for (const [label, owner] of entries) {
      if (owner !== undefined) {
        this.box(x, 5, 16, 16, `rgb(${threadColour(owner, palette).join(" ")})`);
        this.hatch(owner, new Path2D(`M${x} 5h16v16h-16z`));
        x += 20;
      }
      this.text(label, x, 13.5, "left", palette.text);
      x += this.pen.measureText(label).width + 12;
    }
  }
}

export function drawMap(canvas: HTMLCanvasElement, scene: Scene): void {
  const pen = canvas.getContext("2d");
  const { clientWidth: width, clientHeight: height } = canvas;
  if (!pen) return;
  const ratio = Math.max(2, devicePixelRatio); // so that a saved or printed map is sharp
  Object.assign(canvas, { width: width * ratio, height: height * ratio });
  const { scale } = scene.palette;
  pen.scale(ratio * scale, ratio * scale);
  pen.fillStyle = scene.palette.surface;
  pen.fillRect(0, 0, width, height);
  const painter = new Painter(pen, scene, width / scale, height / scale);
  painter.cells();
  painter.objects();
  painter.selection();
  painter.axes();
  painter.legend();
}

/** The map in small, at its place in the whole run. */
export function miniature(map: AddressMap, part: RunPart): Paint {
  return (pen, width, height, palette) => {
    pen.imageSmoothingEnabled = false;
    pen.drawImage(
      cellImage(map, palette, () => 1),
      part.from * width,
      0,
      (part.to - part.from) * width,
      height,
    );
  };
}
