import type { RefObject } from "preact";
import { useLayoutEffect } from "preact/hooks";

/** Draws at once, as printing needs, and again when the canvas changes its size or the inputs change. */
export function useDrawing(
  canvas: RefObject<HTMLCanvasElement | null>,
  draw: (canvas: HTMLCanvasElement) => void,
  inputs: unknown[],
): void {
  useLayoutEffect(() => {
    const element = canvas.current;
    if (!element) return;
    let drawnSize = "";
    const drawIfResized = () => {
      const size = `${element.clientWidth} ${element.clientHeight}`;
      if (size !== drawnSize) draw(element);
      drawnSize = size;
    };
    drawIfResized();
    const resizing = new ResizeObserver(drawIfResized);
    resizing.observe(element);
    return () => resizing.disconnect();
  }, inputs);
}
