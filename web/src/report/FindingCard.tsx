import type { Finding } from "../bridge/view";
import { isRegion } from "../state/region";
import { hrefTo, route } from "../state/route";
import { namesIn, Sentence } from "./Sentence";
import { formatEffect } from "./units";

interface Source {
  finding: Finding;
  /** The tab that has the evidence, and its title if the finding is shown elsewhere. */
  view: string;
  source?: string;
  /** Left out, it is the input on show. */
  input?: number;
  inputName?: string;
}

interface Props extends Source {
  /** Other analyses' findings of the same loss. */
  also?: Source[];
}

function EvidenceLink({ finding: { evidence }, view, source, input }: Source) {
  if (!evidence && !source) return null;
  const href = hrefTo({ view, focus: evidence, ...(input !== undefined && { input }) });
  return <a href={href}>{source ? `Evidence in ${source}` : "Evidence"} →</a>;
}

export function FindingCard({ also = [], ...own }: Props) {
  const { kind, text, next } = own.finding;
  const cost = kind === "problem" ? own.finding.cost : null;
  const { effect, measure } = cost ? { effect: cost.share, measure: cost.measure } : own.finding;
  const bases = [...new Set([own.finding.basis, cost?.basis])].filter(Boolean);
  const isSelected = namesIn(text).some(isRegion(route.value.region));
  return (
    <li class="finding" data-kind={kind} aria-current={isSelected || undefined}>
      {measure && effect !== null && (
        <div class="effect">
          <strong>
            {cost?.basis && "≈"}
            {formatEffect(effect)}
          </strong>
          <span>
            <Sentence text={measure} />
          </span>
          {cost?.amount && <span>{cost.amount}</span>}
        </div>
      )}
      <div class="finding-body">
        <p class="finding-text">
          <Sentence text={text} terms />
        </p>
        {next && (
          <p class="next">
            <strong>Next:</strong> <Sentence text={next} terms />
          </p>
        )}
        <p class="tags">
          {kind === "problem" && <span class="tag problem">can be improved</span>}
          {isSelected && <span class="tag selected">selected function</span>}
          {bases.map((basis) => (
            <span key={basis} class="tag">
              {basis}
            </span>
          ))}
          {own.inputName && <span class="from muted">{own.inputName}</span>}
          <EvidenceLink {...own} />
        </p>
        {also.length > 0 && (
          <details class="also">
            <summary>Also seen in {[...new Set(also.map(({ source }) => source))].join(" and ")}</summary>
            {also.map((other) => (
              <p key={`${other.input} ${other.view} ${other.finding.text}`}>
                <Sentence text={other.finding.text} /> <EvidenceLink {...other} />
              </p>
            ))}
          </details>
        )}
      </div>
    </li>
  );
}
