import { MATCHES, MOVES } from "../canvas/keys";

export const BINDINGS = {
  ...MOVES,
  fit: { title: "Zoom to the selected frame", keys: ["F", "Enter"] },
  previous: { title: "Previous frame", keys: [",", "ArrowLeft"] },
  next: { title: "Next frame", keys: [".", "ArrowRight"] },
  up: { title: "The caller", keys: ["ArrowUp"] },
  down: { title: "The heaviest callee", keys: ["ArrowDown"] },
  reshape: { title: "Focus, fold or drop", keys: ["M", "Shift+F10", "ContextMenu"] },
  undo: { title: "Undo the last focus, fold or drop", keys: ["U"] },
  deselect: { title: "Deselect", keys: ["Escape"] },
  ...MATCHES,
};
