import type { RefObject } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

/** In pixels; 0 until the element has been laid out. */
export function useWidth(element: RefObject<HTMLElement | null>): number {
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const measure = () => setWidth(element.current?.clientWidth ?? 0);
    const resizing = new ResizeObserver(measure);
    if (element.current) resizing.observe(element.current);
    measure();
    return () => resizing.disconnect();
  }, []);
  return width;
}
