import { fontOf, type Palette } from "../charts/palette";

export type Pen = CanvasRenderingContext2D;

/** For text on a region's colour, which is light in both themes. */
export const INK = "#14202a";

export const px = (size: number) => `${size}px`;

/** Clears a canvas, and returns a pen that counts in the page's pixels. */
export function penFor(canvas: HTMLCanvasElement, palette: Palette): Pen | null {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((size) => Math.round(size * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const pen = canvas.getContext("2d", { alpha: false });
  if (!pen) return null;
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  Object.assign(pen, { globalAlpha: 1, fillStyle: palette.surface, font: fontOf(palette, 11), textBaseline: "middle" });
  pen.fillRect(0, 0, canvas.clientWidth, canvas.clientHeight);
  return pen;
}
