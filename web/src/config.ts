// What web/page puts into the HTML.

export interface Sample {
  name: string;
  /** The kind of question, under which the first screen lists it. */
  topic: string;
  question: string;
  about: string;
  note: string;
  synthetic: boolean;
  /** The analysis that answers the question, whose findings come first. */
  answer: string;
  /** The name of the sample whose fault is mended in this one. */
  fixes: string;
  files: string[];
}

interface Config {
  mode: "site" | "single" | "report";
  version: string;
  /** Where a report opens, unless its address says otherwise. */
  start?: string;
  samples: Sample[];
  /** Markdown files. A report has none. */
  lessons?: { path: string; text: string }[];
}

export function embeddedText(id: string): string {
  const text = document.getElementById(id)?.textContent;
  if (!text) throw new Error(`This page is incomplete: ${id} is missing. Download it again.`);
  return text;
}

export const config: Config = JSON.parse(embeddedText("config"));

export const sampleAt = (origin?: { kind: string; value: string }) =>
  config.samples.find(({ name }) => origin?.kind === "sample" && name === origin.value);

/** The samples to start from. Each leads to its fixed version. */
export const questions = config.samples.filter(({ fixes }) => !fixes);
