// One analysis: its options beside its findings, charts and tables.
import { useEffect } from "preact/hooks";
import { type Chart, type Finding, isDrawn, type Table } from "../bridge/view";
import { ChartCard } from "../charts/ChartCard";
import { VIEW as PANORAMA_VIEW } from "../panorama/address";
import { PanoramaBody } from "../panorama/PanoramaBody";
import { CommandLine } from "../shell/Copy";
import { NoticeBox } from "../shell/Notice";
import type { OpenDocument, Result, Tab } from "../state/document";
import { route as currentRoute, navigate, optionKey, type Route } from "../state/route";
import { Workspace } from "../state/workspace";
import { VIEW as TIMELINE_VIEW } from "../timeline/address";
import { RangePicker } from "../timeline/RunStrip";
import { FindingCard } from "./FindingCard";
import { OptionsForm } from "./OptionsForm";
import { PowerClock } from "./PowerClock";
import { ROLES } from "./RolePicker";
import { Sentence } from "./Sentence";
import { TableCard } from "./TableCard";
import { TrialParameters } from "./TrialParameters";
import { Warnings } from "./Warnings";

/** How many charts come before the later findings. */
const LEADING_CHARTS = 2;
/** How many of a long list of findings come before those charts. */
const LEADING_FINDINGS = 4;
/** Of more main tables than `above`, only the first `open` start open. */
const MANY_TABLES = { above: 5, open: 3 };

export function TabView({ open, tab, route }: { open: OpenDocument; tab: Tab; route: Route }) {
  const { analysis, result } = tab;
  const hasResult = result !== undefined;
  useEffect(() => {
    const target = route.focus && document.querySelector<HTMLElement>(`[data-name="${CSS.escape(route.focus)}"]`);
    if (!target) return;
    target.scrollIntoView({ block: "center" });
    target.focus({ preventScroll: true });
  }, [route.focus, hasResult]);
  const isFresh = tab.status === "done" || (tab.status === "pending" && tab.isCurrent);
  const countsRange =
    tab.id !== TIMELINE_VIEW && analysis?.options.some(({ name, shared }) => shared && name === "from");
  const tracks = countsRange ? open.tabs(route).find(({ id }) => id === TIMELINE_VIEW) : undefined;

  return (
    <div class={tab.id === TIMELINE_VIEW ? "analysis wide" : "analysis"}>
      <aside class="stack">
        <header class="page-title">
          <h1>{tab.title}</h1>
          {analysis && (
            <p class="muted">
              <Sentence text={`${analysis.summary}.`} terms />
            </p>
          )}
        </header>
        {analysis && analysis.options.length > 0 && (
          <OptionsForm analysis={analysis} route={route} tables={result?.section.tables} />
        )}
        {tab.id === "energy" && <PowerClock open={open} />}
        {result && (
          <div>
            <h2 class="caption">The same in a terminal</h2>
            <CommandLine command={result.section.command} />
          </div>
        )}
      </aside>
      <div class="stack">
        {tracks && <RangePicker timeline={tracks.result?.section.charts[0]?.timeline} route={route} />}
        {(tab.status !== "pending" || !result) && <TabStatus open={open} tab={tab} />}
        {result && (
          <div class={isFresh ? "stack" : "stack stale"} aria-busy={tab.status === "pending"}>
            <SectionBody result={result} view={tab.id} route={route} open={open} />
          </div>
        )}
      </div>
    </div>
  );
}

interface BodyProps {
  result: Result;
  view: string;
  route: Route;
  /** Lets the parameters of its trials be edited, unless it is a saved report. */
  open?: OpenDocument;
}

export function SectionBody({ result, view, route, open }: BodyProps) {
  if (result.section.analysis === PANORAMA_VIEW) return <PanoramaBody result={result} view={view} route={route} />;
  const { findings, warnings, charts, tables } = result.section;
  const drawn = charts.filter(isDrawn);
  const leading = findings.length > LEADING_FINDINGS + 2 ? LEADING_FINDINGS : findings.length;
  const leadingCharts = leading < findings.length ? LEADING_CHARTS : drawn.length;
  const findingCards = (some: Finding[]) => (
    <ol class="findings">
      {some.map((finding) => (
        <FindingCard key={finding.text} finding={finding} view={view} />
      ))}
    </ol>
  );
  const chartCards = (some: Chart[]) =>
    some.length > 0 && (
      <div class="charts">
        {some.map((chart) => (
          <ChartCard key={chart.name} result={result} chart={chart} route={route} />
        ))}
      </div>
    );
  const tableCards = (some: Table[]) =>
    some.map((table, index) =>
      open instanceof Workspace && result.section.analysis === "info" && table.name === "trials" ? (
        <TrialParameters key={table.name} workspace={open} result={result} table={table} />
      ) : (
        <TableCard
          key={table.name}
          result={result}
          table={table}
          route={route}
          isLate={some.length > MANY_TABLES.above && index >= MANY_TABLES.open}
        />
      ),
    );
  return (
    <>
      {findingCards(findings.slice(0, leading))}
      <Warnings warnings={warnings} />
      {chartCards(drawn.slice(0, leadingCharts))}
      {findingCards(findings.slice(leading))}
      {chartCards(drawn.slice(leadingCharts))}
      {tableCards(tables.filter(({ detail }) => !detail))}
      {tableCards(tables.filter(({ detail }) => detail))}
    </>
  );
}

/** Says why a tab has no current result. */
export function TabStatus({ open, tab }: { open: OpenDocument; tab: Tab }) {
  const actions = [{ label: "Run again", run: () => open.retry() }];
  if (tab.status === "pending") return <p class="card empty pending">{tab.title}: working…</p>;
  if (tab.status === "cancelled") {
    return (
      <NoticeBox
        shown={{ problem: "none", title: `${tab.title} was cancelled`, message: "The file is still open.", actions }}
      />
    );
  }
  if (tab.id !== "runs" && tab.analysis?.options.some(({ name }) => name === ROLES))
    actions.unshift({ label: "Check the roles", run: () => navigate({ view: "runs", focus: ROLES }) });
  const { analysis, failure } = tab;
  const isUntouched = !analysis?.options.some((option) => optionKey(analysis, option) in currentRoute.value.options);
  // Opening a view that the data cannot yet answer is no mistake of the user's.
  if (failure && isUntouched && analysis?.unasked === false && !failure.command && failure.problem !== "crashed") {
    const shown = {
      message: failure.message.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase()),
      title: `${tab.title} needs more to go on`,
      actions: actions.slice(0, -1),
    };
    return <NoticeBox shown={{ ...shown, problem: "none", lacking: analysis.name }} />;
  }
  return tab.failure ? <NoticeBox shown={{ ...tab.failure, title: `${tab.title} could not finish`, actions }} /> : null;
}
