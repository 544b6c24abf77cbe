// Colours for charts. The series colours differ in lightness as well as hue.

export interface Palette {
  text: string;
  muted: string;
  line: string;
  surface: string;
  series: string[];
  /** From low to high. */
  heat: string[];
  /** How much larger than usual the type is. */
  scale: number;
  /** Whether the system asks for more contrast. */
  isStark?: boolean;
}

export const PALETTES: Record<"light" | "dark", Palette> = {
  light: {
    text: "#18242a",
    muted: "#56666e",
    line: "#dfe5e7",
    surface: "#ffffff",
    series: ["#0b7c84", "#e08a1e", "#5b5fc7", "#c8475f", "#5a9e3a", "#3c9fd8", "#8d6142", "#7b8791"],
    heat: ["#e4f3f1", "#8fd0c9", "#2c9c9e", "#0b5f73", "#102a4c"],
    scale: 1,
  },
  dark: {
    text: "#e4ecee",
    muted: "#9aabb2",
    line: "#2b383e",
    surface: "#172126",
    series: ["#3fbfc0", "#f2ad4e", "#9a9df5", "#f07f94", "#8ccb6b", "#6ec1f2", "#c59a78", "#a3afb8"],
    heat: ["#1d343b", "#16606b", "#2c9c9e", "#8fd9c0", "#fdf2b3"],
    scale: 1,
  },
};

export const fontOf = ({ scale }: Palette, size: number) => `${size * scale}px system-ui, sans-serif`;

export const hashName = (name: string) =>
  [...name].reduce((hash, letter) => (hash * 279 + letter.charCodeAt(0)) % 65521, 0);

/**
 * One or two series get the first colours, which colour-blind readers can tell apart. Among more, a name keeps its
 * colour from chart to chart, unless another in the same chart has taken it.
 */
export function seriesColours(names: string[], palette: Palette): string[] {
  const count = palette.series.length;
  const taken = new Set<number>();
  return names.map((name) => {
    if (taken.size === count) taken.clear();
    let slot = names.length <= 2 ? 0 : hashName(name) % (count - 2); // brown and grey, the last, are a last resort
    while (taken.has(slot)) slot = (slot + 1) % count;
    taken.add(slot);
    return palette.series[slot] ?? palette.text;
  });
}
