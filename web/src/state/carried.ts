// An option carries from input to input, and must not break a view of one where it makes no sense.
import type { Analysis } from "../bridge/protocol";
import { optionKey, type Route, selectionOf } from "./route";

const OBJECT = "object";

/** Remembers on which input each option was set. There, a bad value is the user's to mend. */
export class CarriedOptions {
  private origins?: Map<string, { value: string; input?: number }>;

  constructor(private readonly inputs: number) {}

  follow({ options, object, input }: Route): void {
    const known = this.origins;
    // An address does not say where its options were set.
    const origin = known || this.inputs === 1 ? input : undefined;
    this.origins = new Map(
      Object.entries({ ...options, [OBJECT]: object }).map(([key, value]) => {
        const earlier = known?.get(key);
        return [key, earlier?.value === value ? earlier : { value, input: origin }];
      }),
    );
  }

  /** The options to try without, after a failure: the carried ones that its message names, or else all of those. */
  suspects(input: number, analysis: Analysis, values: Record<string, string>, message: string): string[] {
    const carried = analysis.options
      .filter((option) => {
        // A function may have been selected in any view, and under another mapping.
        if (selectionOf(analysis, option) === "region") return option.name in values && message.startsWith("--region");
        const origin = this.origins?.get(option.type === "object" ? OBJECT : optionKey(analysis, option));
        return origin?.value && origin.value === values[option.name] && origin.input !== input;
      })
      .map(({ name }) => name);
    const named = carried.filter((name) => new RegExp(`--${name}(?![\\w-])`).test(message));
    return named.length > 0 ? named : carried;
  }
}
