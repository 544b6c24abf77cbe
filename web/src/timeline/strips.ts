import type { RGB } from "../canvas/colours";

/** Lines one pixel high that are stretched into rows. That is far quicker than a rectangle for each of 40,000 spans. */
export class Strips {
  private static scratch?: HTMLCanvasElement;
  private readonly image: ImageData;
  private readonly pixels: Uint32Array;

  constructor(width: number, count: number) {
    this.image = new ImageData(width, count);
    this.pixels = new Uint32Array(this.image.data.buffer);
  }

  /** `cover` is how much it hides of what the line already has, and `strength` dims it. */
  fill(line: number, left: number, width: number, colour: RGB, cover: number, strength: number): void {
    const { 0: red, 1: green, 2: blue } = colour;
    const { data, width: stride } = this.image;
    const start = line * stride + left;
    const end = start + width;
    if (cover === 1) {
      this.pixels.fill(red | (green << 8) | (blue << 16) | ((255 * strength) << 24), start, end);
      return;
    }
    for (let i = start * 4; i < end * 4; i += 4) {
      const kept = data[i + 3] ? 1 - cover : 0;
      data[i] = red + ((data[i] ?? 0) - red) * kept;
      data[i + 1] = green + ((data[i + 1] ?? 0) - green) * kept;
      data[i + 2] = blue + ((data[i + 2] ?? 0) - blue) * kept;
      data[i + 3] = 255 * cover * strength + (data[i + 3] ?? 0) * kept;
    }
  }

  drawOn(pen: CanvasRenderingContext2D, places: [line: number, lines: number, top: number, height: number][]): void {
    const { width, height: count } = this.image;
    Strips.scratch ??= document.createElement("canvas");
    const { scratch } = Strips;
    if (scratch.width !== width || scratch.height !== count) Object.assign(scratch, { width, height: count });
    scratch.getContext("2d", { willReadFrequently: true })?.putImageData(this.image, 0, 0);
    Object.assign(pen, { globalAlpha: 1, imageSmoothingEnabled: false });
    for (const [line, lines, top, height] of places)
      pen.drawImage(scratch, 0, line, width, lines, 0, top, width, height);
  }
}
