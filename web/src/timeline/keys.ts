import { MATCHES, MOVES } from "../canvas/keys";

export const BINDINGS = {
  ...MOVES,
  fit: { title: "Fit the selection", keys: ["F"] },
  previous: { title: "Previous span", keys: [",", "ArrowLeft"] },
  next: { title: "Next span", keys: [".", "ArrowRight"] },
  up: { title: "The span above", keys: ["ArrowUp"] },
  down: { title: "The span below", keys: ["ArrowDown"] },
  selectRange: { title: "Count only this range in every view", keys: ["B"] },
  pin: { title: "Pin the span's row", keys: ["P"] },
  deselect: { title: "Deselect", keys: ["Escape"] },
  ...MATCHES,
};
