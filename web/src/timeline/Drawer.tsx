// Details of what is selected: a span, a box, or both.
import type { ComponentChildren } from "preact";
import { colourOf } from "../canvas/colours";
import { formatPosition } from "../canvas/range";
import { Sentence } from "../report/Sentence";
import { formatBytes, formatValue, shorten } from "../report/units";
import { hrefTo } from "../state/route";
import type { Box } from "./address";
import { formatSeconds } from "./draw";
import type { Link, Span, Totals } from "./source";

const SHOWN_TOTALS = 8;

const isSize = (key = "", value = "") => key === "message size" && /^\d+$/.test(value);

interface SpanProps {
  span: Span;
  labelOf(row: number): string;
  follow(link: Link): void;
  children: ComponentChildren;
}

export function SpanDetails({ span, labelOf, follow, children }: SpanProps) {
  const facts = [
    ["row", labelOf(span.row)],
    ["start", `${formatPosition(span.start)} s`],
    ["duration", formatSeconds(span.end - span.start)],
    ...(span.self === undefined ? [] : [["self time", formatSeconds(span.self)]]),
    ...(span.entity === span.name ? [] : [["entity", span.entity]]),
    ...span.facts.map(([key, value]) => [key, isSize(key, value) ? formatBytes(Number(value)) : value]),
  ];
  return (
    <section data-details="span">
      <header class="buttons">
        <h3>{span.name}</h3>
        {children}
      </header>
      <dl>
        {facts.map(([key, value]) => (
          <div key={key}>
            <dt>{key}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      {span.links.map((link) => (
        <p key={JSON.stringify(link)}>
          <Sentence text={link.kind} terms />
          {link.seconds === undefined ? " " : `: ${formatSeconds(link.seconds)} for `}
          <button type="button" class="small" onClick={() => follow(link)}>
            {labelOf(link.row)}
          </button>
          {link.bytes !== undefined && link.bytes >= 0 && ` ${formatBytes(link.bytes)}`}
        </p>
      ))}
    </section>
  );
}

export function BoxDetails({ box, totals, children }: { box: Box; totals?: Totals; children: ComponentChildren }) {
  return (
    <section data-details="box">
      <header class="buttons">
        <h3>
          {formatSeconds(box.to - box.from)} from {formatSeconds(box.from)}, on{" "}
          {box.ranks ? `ranks ${shorten(box.ranks, 40)}` : "all ranks"}
        </h3>
        {children}
      </header>
      {totals && (
        <>
          <table>
            <thead>
              <tr>
                <th>Name</th>
                <th class="number">Self time</th>
                <th class="number">Share of the box's spans</th>
                <th class="number">Calls</th>
              </tr>
            </thead>
            <tbody>
              {totals.totals.slice(0, SHOWN_TOTALS).map(({ name, self, calls }) => (
                <tr key={name}>
                  <td title={name}>
                    <i class="swatch" style={{ background: colourOf(name) }} />
                    {shorten(name, 50)}
                  </td>
                  <td class="number" title={String(self)}>
                    {formatSeconds(self)}
                  </td>
                  <td class="number">{formatValue(self / (totals.whole || 1), "fraction")}</td>
                  <td class="number">{calls.toLocaleString("en-US")}</td>
                </tr>
              ))}
            </tbody>
          </table>
          <p class="muted">
            The other views now count only this box. <a href={hrefTo({ view: "profile" })}>See its whole profile</a>.
          </p>
        </>
      )}
    </section>
  );
}
