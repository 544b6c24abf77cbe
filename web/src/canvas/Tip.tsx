import type { ComponentChildren } from "preact";

export interface Pixel {
  x: number;
  y: number;
}

/** Explains what is under the pointer, on the side of it that has more room. `width` is that of the positioned parent. */
export function Tip({ at, width, children }: { at: Pixel; width: number; children: ComponentChildren }) {
  const side = at.x < width / 2 ? { left: `${at.x + 12}px` } : { right: `${width - at.x + 12}px` };
  return (
    <div class="canvas-tip" style={{ top: `${at.y + 16}px`, ...side }}>
      {children}
    </div>
  );
}
