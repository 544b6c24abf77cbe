import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { navigateInPlace, type Route, route, withOptions } from "../state/route";

/** Browsers refuse an address that changes many times a second. */
const DELAY_MS = 200;

/**
 * Keeps some quickly changing state in the address as `OWNER.NAME`, each following the other. `text` is the state
 * as the address writes it, or undefined while it is not to be kept. `follow` is told what the address brings.
 */
export function useKept(
  now: Route,
  [owner, name]: [string, string],
  text: string | undefined,
  follow: (text: string) => void,
): void {
  const address = now.options[`${owner}.${name}`] ?? "";
  const written = useRef("");
  useLayoutEffect(() => {
    if (address === written.current) return;
    written.current = address;
    follow(address);
  }, [address]);
  const initial = useRef(text);
  useEffect(() => {
    // The address may have brought something that the state has yet to become.
    if (text === undefined || text === initial.current) return;
    initial.current = undefined;
    const { view } = route.value;
    const timer = setTimeout(() => {
      if (text === written.current || route.value.view !== view) return;
      written.current = text;
      navigateInPlace({ options: withOptions(owner, { [name]: text }) }, "replace");
    }, DELAY_MS);
    return () => clearTimeout(timer);
  }, [text]);
}
