// The colour of a region or entity, which its name alone decides, and blending.
import type { Column } from "../bridge/view";
import { hashName } from "../charts/palette";

export type RGB = [number, number, number];

export function remembered<T>(make: (name: string) => T): (name: string) => T {
  const known = new Map<string, T>();
  return (name) => {
    if (!known.has(name)) known.set(name, make(name));
    return known.get(name) as T;
  };
}

/** Björn Ottosson's Oklab, in which hues that lie equally far apart look so. In HSL a quarter of all names would be green. */
export function fromOklch(lightness: number, chroma: number, degrees: number): RGB {
  const angle = (degrees * Math.PI) / 180;
  const [a, b] = [chroma * Math.cos(angle), chroma * Math.sin(angle)];
  const long = (lightness + 0.3963 * a + 0.2158 * b) ** 3;
  const medium = (lightness - 0.1056 * a - 0.0639 * b) ** 3;
  const short = (lightness - 0.0895 * a - 1.2915 * b) ** 3;
  const encoded = (linear: number) => Math.round(255 * Math.min(1, Math.max(0, linear)) ** (1 / 2.2));
  return [
    encoded(4.0767 * long - 3.3077 * medium + 0.231 * short),
    encoded(-1.2684 * long + 2.6098 * medium - 0.3413 * short),
    encoded(-0.0042 * long - 0.7034 * medium + 1.7076 * short),
  ];
}

/** Light in both themes, so that one ink reads on all. The golden angle parts names that differ in one letter. */
export const rgbOf = remembered((name): RGB => {
  if (/^\(?unmapped\)?$/.test(name)) return [195, 204, 208];
  const hash = hashName(name.replace(/\(\)$/, "")); // tools differ in whether a function has its brackets
  return fromOklch(0.76 + (hash % 4) * 0.03, 0.085 + (hash % 3) * 0.02, hash * 137.508);
});

export const colourOf = (name: string) => `rgb(${rgbOf(name).join(" ")})`;

export const namesRegions = ({ name, unit }: Column) => unit === "name" && ["name", "region"].includes(name);

export const parsed = (hex: string) => mixed([hex, hex], 0);

/** The colour at a share of the way along stops such as "#0b7c84". */
export function mixed(stops: string[], share: number): RGB {
  const position = Math.min(0.999, share) * (stops.length - 1);
  const read = (stop: number, at: number) => Number.parseInt(stops[stop]?.slice(at, at + 2) ?? "", 16);
  const [below, weight] = [Math.floor(position), position % 1];
  const channel = (at: number) => read(below, at) * (1 - weight) + read(below + 1, at) * weight;
  return [channel(1), channel(3), channel(5)];
}
