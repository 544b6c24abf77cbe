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

/** Light in both themes, so that one ink reads on all. The golden angle parts names that differ in one letter. */
export const rgbOf = remembered((name): RGB => {
  if (/^\(?unmapped\)?$/.test(name)) return [195, 204, 208];
  const hash = hashName(name.replace(/\(\)$/, "")); // tools differ in whether a function has its brackets
  const [hue, saturation, lightness] = [hash * 137.508, 0.5 + (hash % 3) * 0.1, 0.66 + (hash % 4) * 0.04];
  const channel = (offset: number) => {
    const turn = (offset + hue / 30) % 12;
    const swing = Math.max(-1, Math.min(turn - 3, 9 - turn, 1));
    return Math.round(255 * (lightness - saturation * (1 - lightness) * swing));
  };
  return [channel(0), channel(8), channel(4)];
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
