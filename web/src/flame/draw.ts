import { colourOf } from "../canvas/colours";
import type { Paint } from "../canvas/OverviewStrip";
import { INK } from "../canvas/pen";
import type { Range } from "../canvas/range";
import type { Palette } from "../charts/palette";
import { shorten } from "../report/units";
import { isRegion } from "../state/region";
import type { Frame } from "./layout";

export const ROW = 21;
const LETTER = 6.8;

export interface Scene {
  /** The root comes first. */
  frames: [Frame, ...Frame[]];
  /** The shares of the root that fill the width. */
  range: Range;
  selected?: Frame;
  /** The selected function, whose every frame is marked. */
  region: string;
  /** If there is a search, the frames that it found. */
  found?: Frame[];
  differential: boolean;
  /** The depth at the upper edge. */
  top: number;
  palette: Palette;
}

/** Light in both themes, so that one ink reads on all of them. */
function colour({ name, cost, change, parent }: Frame, differential: boolean): string {
  if (!differential) return parent ? colourOf(name) : "#ccd6d9";
  const strength = Math.min(1, Math.abs(change) / Math.max(cost, cost - change, Number.MIN_VALUE) / 0.6);
  return `hsl(${change > 0 ? 10 : 208} ${Math.round(85 * Math.sqrt(strength))}% ${88 - 24 * strength}%)`;
}

export function drawFlame(
  canvas: HTMLCanvasElement,
  { frames, range, selected, region, found, differential, top, palette }: Scene,
): void {
  const pen = canvas.getContext("2d");
  const [width, height] = [canvas.clientWidth / palette.scale, canvas.clientHeight / palette.scale];
  if (!pen) return;
  const ratio = Math.max(2, devicePixelRatio) * palette.scale; // so that a saved or printed graph is sharp
  Object.assign(canvas, { width: width * ratio, height: height * ratio });
  pen.scale(ratio, ratio);
  Object.assign(pen, {
    fillStyle: palette.surface,
    font: "12px system-ui, sans-serif",
    textBaseline: "middle",
  });
  pen.fillRect(0, 0, width, height);
  const whole = frames[0].cost || 1;
  const x = (position: number) =>
    Math.min(width, Math.max(0, ((position / whole - range.from) / (range.to - range.from)) * width));
  const lit = found && new Set(found);
  const isMarked = isRegion(selected?.name ?? region);

  for (const frame of frames) {
    const [left, right, y] = [x(frame.start), x(frame.start + frame.cost), (frame.depth - top) * ROW];
    if (right - left < 1e-6 || y <= -ROW || y >= height) continue;
    const size = right - left > 3 ? right - left - 1 : Math.max(0.5, right - left); // thin frames blend, and never vanish
    const isLit = lit?.has(frame) ?? true;
    pen.globalAlpha = isLit ? 1 : 0.2;
    pen.fillStyle = colour(frame, differential);
    pen.fillRect(left, y, size, ROW - 1);
    pen.globalAlpha = 1;
    if (frame === selected || (frame.parent && isMarked(frame.name))) {
      // Two tones stand out against any colour. The function's other calls are marked lightly.
      const rings =
        frame === selected ? [palette.text, palette.text, palette.surface] : [palette.text, palette.surface];
      for (const [inset, ring] of rings.entries()) {
        pen.strokeStyle = ring;
        pen.strokeRect(left + inset + 0.5, y + inset + 0.5, Math.max(0, size - 2 * inset - 1), ROW - 2 * inset - 2);
      }
    }
    const letters = Math.floor((size - 8) / LETTER);
    if (letters < 4) continue;
    const sign = differential && frame.change !== 0 ? (frame.change > 0 ? "▲ " : "▼ ") : "";
    pen.fillStyle = isLit ? INK : palette.muted;
    pen.fillText(shorten(sign + frame.name, letters), left + 4, y + ROW / 2, size - 8);
  }
}

/** Deeper frames would be thinner than a pixel in the strip. */
const MINIATURE_LEVELS = 30;

export function miniature(frames: Scene["frames"], differential: boolean): Paint {
  return (pen, width, height) => {
    const scale = width / (frames[0].cost || 1);
    const levels = Math.min(
      MINIATURE_LEVELS,
      frames.reduce((deepest, { depth }) => Math.max(deepest, depth), 1),
    );
    for (const frame of frames) {
      if (!frame.parent || frame.depth > levels) continue;
      pen.fillStyle = colour(frame, differential);
      pen.fillRect(frame.start * scale, ((frame.depth - 1) * height) / levels, frame.cost * scale, height / levels);
    }
  };
}
