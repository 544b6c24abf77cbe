// The findings of every analysis of every input in one ranked list, beside the charts behind them.
import { isDrawn } from "../bridge/view";
import { ChartCard } from "../charts/ChartCard";
import { sampleAt } from "../config";
import { SampleNote } from "../shell/SampleNote";
import type { OpenDocument } from "../state/document";
import { answerFirst, entries, finished, listedInputs, unfinished } from "../state/ranking";
import { navigate, type Route } from "../state/route";
import { FindingList } from "../workspace/FindingList";
import { Coverage, InputViews } from "../workspace/Inputs";
import { ReportCommand } from "../workspace/ReportCommand";
import { Provenance } from "./Provenance";
import { Sentence } from "./Sentence";
import { TabStatus } from "./TabView";
import { Warnings } from "./Warnings";

const MAX_CHARTS = 3;

export function Overview({ open, route }: { open: OpenDocument; route: Route }) {
  const done = finished(open, route);
  const ranked = answerFirst(entries(open, done), sampleAt(route.origin)?.answer);
  const isSeveral = listedInputs(open, route).length > 1;

  const evidence = ranked.flatMap(({ input, tab, result, finding }) => {
    const { charts } = result.section;
    const chart =
      charts.find(({ name }) => name === finding.evidence) ??
      charts.find(({ table }) => table === finding.evidence) ??
      charts[0];
    return chart && isDrawn(chart) ? [[`${input} ${tab.id} ${chart.name}`, { input, result, chart }] as const] : [];
  });
  const warnings = done.flatMap(({ result: { section } }) =>
    section.warnings.map((warning) => (isSeveral && !warning.file ? { ...warning, file: section.subject } : warning)),
  );
  const headline = done.find(({ input, tab }) => tab.id === "info" && input === route.input)?.result.section
    .findings[0];
  const choose = (input: number) => input !== route.input && navigate({ input }, "replace");
  const waiting = unfinished(open, route);
  const running = waiting.filter(({ tab }) => tab.status === "pending");
  const isBusy = running.length > 0 || open.isRanking === true;

  return (
    <div class="overview" aria-busy={isBusy}>
      <header class="page-title">
        <h1>{open.report?.title || "Findings"}</h1>
        {open.report?.notes && <p class="notes">{open.report.notes}</p>}
        {isSeveral && <Coverage open={open} route={route} />}
        {!isSeveral && headline && (
          <p class="muted">
            <Sentence text={headline.text} />
          </p>
        )}
        <SampleNote origin={route.origin} />
      </header>
      <div class="stack">
        <FindingList ranked={ranked} inputs={isSeveral ? open.inputs : undefined} />
        {ranked.length === 0 && waiting.length === 0 && !isBusy && (
          <p class="card empty">Nothing stands out. The tabs above have the details.</p>
        )}
        {running.length > 0 && (
          <p class="card empty pending">{[...new Set(running.map(({ tab }) => tab.title))].join(", ")}: working…</p>
        )}
        {waiting
          .filter(({ tab }) => tab.status !== "pending")
          .map(({ input, tab }) => (
            <TabStatus
              key={`${input} ${tab.id}`}
              open={open}
              tab={isSeveral ? { ...tab, title: `${tab.title} of ${open.inputs[input]}` } : tab}
            />
          ))}
        <Warnings warnings={[...new Map(warnings.map((warning) => [warning.file + warning.text, warning])).values()]} />
        <ReportCommand open={open} route={route} />
        {open.report && <Provenance report={open.report} />}
      </div>
      <div class="stack">
        {isSeveral && <InputViews open={open} route={route} />}
        {[...new Map(evidence)].slice(0, MAX_CHARTS).map(([key, { input, result, chart }]) => (
          // A chart's links and options act on the input on show.
          <div key={key} onPointerDownCapture={() => choose(input)} onFocusInCapture={() => choose(input)}>
            {isSeveral && <p class="caption">{open.inputs[input]}</p>}
            <ChartCard result={result} chart={chart} route={{ ...route, input }} />
          </div>
        ))}
      </div>
    </div>
  );
}
