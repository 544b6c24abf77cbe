import type { ComponentChildren } from "preact";
import { TERMS } from "./terms";
import { shorten } from "./units";

const ANY_TERM = new RegExp(`\\b(${TERMS.map(([pattern]) => pattern.source).join("|")})`, "i");
const NAMES = /`([^`]*)`/;

/** The meaning of the first term in a text, for a control that cannot hold another. */
export function meaningOf(text: string): string | undefined {
  const term = ANY_TERM.exec(text.replace(new RegExp(NAMES, "g"), ""))?.[0];
  return term && TERMS.find(([pattern]) => pattern.test(term))?.[1];
}

/** A figure stays on one line with its unit, and a flag with its dashes. */
const UNBROKEN = /(\b\d[\d,.]{0,20} (?:[mµn]?s|[KMGT]i?B|B|[kM]?[JW]|[MG]Hz)\b|--[a-z][a-z-]{0,20})/;

const unbroken = (text: string) =>
  text.split(UNBROKEN).map((part, index) =>
    index % 2 === 1 ? (
      <span key={index} class="unbroken">
        {part}
      </span>
    ) : (
      part
    ),
  );

function explained(text: string, seen: Set<string>): ComponentChildren[] {
  return text.split(ANY_TERM).map((part, index) => {
    const meaning = index % 2 === 1 ? meaningOf(part) : undefined;
    if (!meaning || seen.has(meaning)) return unbroken(part);
    seen.add(meaning);
    return (
      <abbr key={part} tabIndex={0} data-meaning={meaning}>
        {part}
      </abbr>
    );
  });
}

const LONGEST_NAME = 60;

function Name({ text }: { text: string }) {
  return <code title={text.length > LONGEST_NAME ? text : undefined}>{shorten(text, LONGEST_NAME)}</code>;
}

/** Text from the core, in which names from the user's data stand between backticks. It is never markup. */
export function Sentence({ text, terms }: { text: string; terms?: boolean }) {
  const seen = new Set<string>();
  const parts = text.split(NAMES).map((part, index) => {
    if (index % 2 === 1) return <Name key={index} text={part} />;
    return terms ? explained(part, seen) : unbroken(part);
  });
  return <>{parts}</>;
}

export const namesIn = (text: string) => text.split(NAMES).filter((_, index) => index % 2 === 1);

export const withoutMarks = (text: string) => text.replaceAll("`", "");
