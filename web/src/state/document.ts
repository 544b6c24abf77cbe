// What is open: files to analyse, or a finished report. The views treat both alike.
import type { CoreError, Reply } from "../bridge/core";
import type { Analysis, Bytes } from "../bridge/protocol";
import type { Ranked, Report, Section, Warning } from "../bridge/view";
import type { Route } from "./route";
import { Store } from "./store";

export interface Result {
  section: Section;
  /** The report file that holds the section, and its position there. An HTML report has none. */
  file?: Bytes;
  position: number;
  /** Present if the data is open, so that it can be run again. */
  analysis?: Analysis;
  /** Present if the data is open. It asks with the options that gave this result. */
  askTimeline?(query: object): Promise<Reply<"tracks">>;
}

export interface Tab {
  id: string;
  title: string;
  status: "done" | "pending" | "failed" | "cancelled";
  /** Unless the status is "done", this is the last result with other options. */
  result?: Result;
  /** Whether that last result differs only in its selected function, and so still holds. */
  isCurrent?: boolean;
  failure?: Failure;
  /** Present if it can be run again with other options. */
  analysis?: Analysis;
}

export interface Failure {
  message: string;
  problem: string;
  /** A terminal command that may succeed where the page did not. */
  command?: string;
}

/** The order of the findings in some sections. */
export interface Ranking {
  sections: Section[];
  order: Ranked[];
}

export interface OpenDocument {
  /** Present if this is a finished report. */
  readonly report?: Report;
  readonly inputs: string[];
  readonly warnings: Warning[];
  readonly ranking?: Ranking;
  /** Whether the ranking lags behind the results. */
  readonly isRanking?: boolean;
  /** Whether an input is analysed without being asked for. */
  isLeading?(input: number): boolean;
  tabs(route: Route): Tab[];
  /** Starts whatever the route needs. */
  show(route: Route): void;
  /** Runs again what was cancelled or has failed. */
  retry(): void;
  close(): void;
}

export const openDocument = new Store<OpenDocument | undefined>(undefined);

export class SavedReport implements OpenDocument {
  readonly inputs: string[];
  readonly warnings: Warning[];
  readonly ranking: Ranking;
  private readonly results: Result[];

  constructor(
    readonly report: Report,
    readonly file?: Bytes,
  ) {
    this.inputs = [...new Set(report.sections.map((section) => section.subject))];
    this.warnings = report.warnings;
    this.ranking = { sections: report.sections, order: report.ranking };
    this.results = report.sections.map((section, position) => ({ section, file, position }));
  }

  tabs(route: Route): Tab[] {
    const subject = this.inputs[route.input] ?? this.inputs[0];
    const taken = new Set<string>([""]);
    return this.results
      .filter(({ section }) => section.subject === subject)
      .map((result) => {
        const { analysis, title } = result.section;
        const id = taken.has(analysis) ? `${analysis}-${result.position}` : analysis;
        taken.add(id);
        return { id, title, status: "done", result };
      });
  }

  show(): void {}
  retry(): void {}
  close(): void {}
}

export function toFailure(error: unknown): Failure {
  const { message = String(error), problem = "" } = error as Partial<Failure>;
  return { message, problem };
}

/** Whether a terminal could do what failed here. */
export function needsTerminal(error: unknown): boolean {
  const { problem = "", pageLimit = false } = error as Partial<CoreError>;
  return pageLimit || ["out of memory", "crashed"].includes(problem);
}
