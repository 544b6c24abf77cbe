// The views of the input on show. Those that suit its data are tabs, and the rest wait under More.
import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { Tab } from "../state/document";
import { hrefTo } from "../state/route";

const MARGIN = 12;

const suits = ({ analysis }: Tab) => analysis?.unasked !== false;

/** In the order that they are offered. */
export function splitTabs(tabs: Tab[]): [suited: Tab[], others: Tab[]] {
  return [tabs.filter(suits), tabs.filter((tab) => !suits(tab))];
}

export function TabBar({ tabs, current }: { tabs: Tab[]; current?: Tab }) {
  const [suited, others] = splitTabs(tabs);
  return (
    <nav class="bar tabs" aria-label="Views">
      <a href={hrefTo({ view: "" })} aria-current={current ? undefined : "page"}>
        Findings
      </a>
      {suited.map((tab) => (
        <TabLink key={tab.id} tab={tab} current={current} />
      ))}
      {others.length > 0 && <MoreViews tabs={others} current={current} />}
    </nav>
  );
}

interface LinkProps {
  tab: Tab;
  current?: Tab;
  onClick?(): void;
  children?: ComponentChildren;
}

function TabLink({ tab, current, onClick, children }: LinkProps) {
  return (
    <a
      href={hrefTo({ view: tab.id })}
      data-tab={tab.id}
      data-status={tab.status}
      aria-current={tab === current ? "page" : undefined}
      onClick={onClick}
    >
      {tab.title}
      {children}
    </a>
  );
}

function MoreViews({ tabs, current }: { tabs: Tab[]; current?: Tab }) {
  const list = useRef<HTMLDetailsElement>(null);
  const close = () => {
    list.current?.removeAttribute("open");
    list.current?.querySelector("summary")?.focus();
  };
  useEffect(() => {
    const listening = new AbortController();
    const closeOutside = ({ target }: Event) =>
      target instanceof Node && !list.current?.contains(target) && list.current?.removeAttribute("open");
    addEventListener("pointerdown", closeOutside, listening);
    addEventListener("focusin", closeOutside, listening);
    addEventListener("keydown", ({ key }) => key === "Escape" && list.current?.open && close(), listening);
    return () => listening.abort();
  }, []);
  useEffect(() => list.current?.removeAttribute("open"), [current?.id]);
  const keepInWindow = () => {
    const menu = list.current?.querySelector<HTMLElement>(".menu");
    const room = menu?.offsetParent?.clientWidth ?? 0;
    menu?.style.setProperty("--overhang", `${Math.max(0, menu.offsetLeft + menu.offsetWidth + MARGIN - room)}px`);
  };
  const shown = tabs.find((tab) => tab === current);
  return (
    <details ref={list} class="more-views" onToggle={keepInWindow}>
      <summary data-current={shown !== undefined}>{shown ? `More: ${shown.title}` : "More"}</summary>
      <div class="menu">
        {tabs.map((tab) => (
          <TabLink key={tab.id} tab={tab} current={current} onClick={close}>
            <small class="muted">{tab.analysis?.summary}</small>
          </TabLink>
        ))}
      </div>
    </details>
  );
}
