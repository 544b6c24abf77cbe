// The history as one picture, for saving. It is many SVGs and captions, which take their looks from the style sheet.
const RATIO = 2;
const PAINTS = [
  "fill",
  "stroke",
  "stroke-width",
  "stroke-linecap",
  "stroke-dasharray",
  "opacity",
  "font-family",
  "font-size",
];

async function imageOf(svg: SVGSVGElement): Promise<HTMLImageElement> {
  const copy = svg.cloneNode(true) as SVGSVGElement;
  const copies = copy.querySelectorAll("*");
  for (const [index, element] of [...svg.querySelectorAll("*")].entries()) {
    const style = getComputedStyle(element);
    for (const paint of PAINTS) copies[index]?.setAttribute(paint, style.getPropertyValue(paint));
  }
  const { width, height } = svg.getBoundingClientRect();
  copy.setAttribute("width", String(width));
  copy.setAttribute("height", String(height));
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(copy))}`;
  await image.decode();
  return image;
}

export async function snapshotHistory(view: Element, background: string): Promise<HTMLCanvasElement> {
  const frame = view.getBoundingClientRect();
  const canvas = document.createElement("canvas");
  Object.assign(canvas, { width: frame.width * RATIO, height: frame.height * RATIO });
  const pen = canvas.getContext("2d");
  if (!pen) return canvas;
  pen.scale(RATIO, RATIO);
  Object.assign(pen, { fillStyle: background, textBaseline: "middle" });
  pen.fillRect(0, 0, frame.width, frame.height);
  const placeOf = (element: Element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return [x - frame.x, y - frame.y, width, height] as const;
  };
  for (const label of view.querySelectorAll(".legend li, figcaption")) {
    const [x, y, width, height] = placeOf(label);
    const { color, fontWeight, fontSize, fontFamily } = getComputedStyle(label);
    pen.font = `${fontWeight} ${fontSize} ${fontFamily}`;
    const indent = label.querySelector("svg")?.clientWidth ?? 0;
    pen.fillStyle = color;
    pen.fillText(label.textContent, x + indent, y + height / 2, width - indent);
  }
  const panels = [...view.querySelectorAll("svg")].map((svg) => ({ place: placeOf(svg), image: imageOf(svg) }));
  for (const { place, image } of panels) pen.drawImage(await image, ...place);
  return canvas;
}
