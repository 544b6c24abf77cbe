// The keys of the timeline, the flame graph and the address map. They work anywhere on the view's own tab, and
// elsewhere while its canvas has the focus. The arrows and Enter always need the focus.
import type { RefObject } from "preact";
import { useLayoutEffect } from "preact/hooks";
import type { Command } from "../shell/commands";
import { dialog } from "../shell/Dialog";

interface Binding {
  title: string;
  keys: string[];
}

export const MOVES = {
  zoomIn: { title: "Zoom in", keys: ["W", "+", "="] },
  zoomOut: { title: "Zoom out", keys: ["S", "-"] },
  panLeft: { title: "Pan left", keys: ["A"] },
  panRight: { title: "Pan right", keys: ["D"] },
  showAll: { title: "Show everything", keys: ["0"] },
};

/** These also work in the Find field. */
export const MATCHES = {
  previousMatch: { title: "Previous match", keys: ["Shift+Enter"] },
  nextMatch: { title: "Next match", keys: ["Enter"] },
};

export interface Controls<Name extends string> {
  /** The view's name in the palette. */
  title: string;
  bindings: Record<Name, Binding>;
  actions: Record<Name, () => unknown>;
}

let onShow: Controls<string> | undefined;

export const canvasCommands = (): Command[] =>
  Object.entries(onShow?.bindings ?? {}).map(([name, { title, keys }]) => ({
    title: `${onShow?.title}: ${title}`,
    keys: keys.slice(0, 2),
    hasOwnListener: true,
    run: () => onShow?.actions[name]?.(),
  }));

function keyName({ key, shiftKey }: KeyboardEvent): string {
  if (key.length === 1) return key.toUpperCase();
  return shiftKey && ["Enter", "F10"].includes(key) ? `Shift+${key}` : key;
}

/** `stage` holds the canvas, and no buttons. */
export function useKeys(controls: Controls<string>, stage: RefObject<HTMLElement | null>, isOnShow: boolean): void {
  useLayoutEffect(() => {
    const onKey = (event: KeyboardEvent) => {
      const { target } = event;
      if (!(target instanceof HTMLElement) || event.ctrlKey || event.metaKey || event.altKey) return;
      const key = keyName(event);
      const isInFind = target.id === "find";
      if (!stage.current?.contains(target)) {
        const needsFocus = key.length > 1 && key !== "Escape";
        const hasOwnKeys = target.matches("input:not([type=checkbox]), textarea, select, .menu *");
        if (!isOnShow || dialog.value || (!isInFind && (needsFocus || hasOwnKeys))) return;
      }
      const [name = ""] =
        Object.entries(isInFind ? MATCHES : controls.bindings).find(([, { keys }]) => keys.includes(key)) ?? [];
      const action = controls.actions[name];
      if (!action) return;
      if (key !== "Escape") event.preventDefault();
      action();
    };
    if (isOnShow) onShow = controls;
    document.addEventListener("keydown", onKey);
    return () => {
      if (onShow === controls) onShow = undefined;
      document.removeEventListener("keydown", onKey);
    };
  });
}

/** Makes the buttons that stand for keys. One with a sign for its label is named by its action. */
export function buttonsOf<Name extends string>({ bindings, actions }: Controls<Name>) {
  return (label: string, name: Name, { run = actions[name], disabled = false } = {}) => {
    const { title, keys } = bindings[name];
    return (
      <button
        type="button"
        class="small"
        aria-label={label.length === 1 ? title : undefined}
        title={`${title}. Key: ${keys[0]}`}
        disabled={disabled}
        onClick={run}
      >
        {label}
      </button>
    );
  };
}

export function MoveButtons({ controls }: { controls: Controls<keyof typeof MOVES> }) {
  const button = buttonsOf(controls);
  return (
    <>
      {button("+", "zoomIn")}
      {button("−", "zoomOut")}
      {button("←", "panLeft")}
      {button("→", "panRight")}
      {button("Show everything", "showAll")}
    </>
  );
}
