// Stripes that tell threads apart without their colours.
import type { Pen } from "../canvas/pen";
import type { Palette } from "../charts/palette";

/** Stands for several threads, whose cells are cross-hatched. */
export const SEVERAL = -1;

const DIRECTIONS = 4;
const SPACINGS = [5, 8, 11];

/** Thread 0 is plain, and the next twelve have stripes in four directions and three spacings. */
export function hatchingOf(pen: Pen, thread: number, { surface, isStark }: Palette): CanvasPattern | null {
  const kind = thread === SEVERAL ? 1 : thread % (DIRECTIONS * SPACINGS.length + 1);
  const size = SPACINGS[Math.floor((kind - 1) / DIRECTIONS)];
  if (!size) return null;
  const tile = Object.assign(document.createElement("canvas"), { width: size, height: size });
  const ink = tile.getContext("2d", { willReadFrequently: true });
  if (!ink) return null;
  ink.fillStyle = isStark ? surface : `${surface}a0`;
  ink.fillRect(0, 0, size, 1);
  if (thread === SEVERAL) ink.fillRect(0, 1, 1, size);
  const pattern = pen.createPattern(tile, "repeat");
  pattern?.setTransform(new DOMMatrix().rotate([0, 45, 135, 90][kind % DIRECTIONS]));
  return pattern;
}
