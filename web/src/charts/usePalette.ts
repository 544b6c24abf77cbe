import { useContext, useMemo } from "preact/hooks";
import { OnPaper } from "../report/paper";
import { PRESENTATION_SCALE, presenting } from "../shell/presentation";
import { theme } from "../shell/theme";
import { Store, useStore } from "../state/store";
import { PALETTES, type Palette } from "./palette";

const moreContrast = matchMedia("(prefers-contrast: more), (forced-colors: active)");
const wantsContrast = new Store(moreContrast.matches);
moreContrast.addEventListener("change", () => {
  wantsContrast.value = moreContrast.matches;
});

/** How to draw here and now. It stays the same object until that changes. */
export function usePalette(): Palette {
  const onPaper = useContext(OnPaper);
  const [chosen, isLarge, isStark] = [useStore(theme), useStore(presenting), useStore(wantsContrast)];
  return useMemo(() => {
    if (onPaper) return PALETTES.light;
    const usual = PALETTES[chosen];
    return {
      ...usual,
      isStark,
      scale: isLarge ? PRESENTATION_SCALE : 1,
      muted: isLarge || isStark ? usual.text : usual.muted,
    };
  }, [onPaper, chosen, isLarge, isStark]);
}
