// Files that are open for analysis. Results are kept by their options, so that Back is instant.
import { Core, type Reply, spareCore, wasCancelled } from "../bridge/core";
import type { Analysis, Input, Progress, ReadOptions, Source } from "../bridge/protocol";
import type { Warning } from "../bridge/view";
import { analysing, notice, terminalCommand } from "./activity";
import { CarriedOptions } from "./carried";
import {
  needsTerminal,
  type OpenDocument,
  openDocument,
  type Ranking,
  type Result,
  type Tab,
  toFailure,
} from "./document";
import { finished, listedInputs } from "./ranking";
import { optionValue, type Route, selectionOf } from "./route";

/** Wasm memory never shrinks, so a worker that has grown past this is replaced between jobs. */
const REPLACE_ABOVE_BYTES = 1.5 * 2 ** 30;
/** A job that nobody wants any more may still finish within this, which saves opening the files again. */
const GRACE_MS = 1000;
/** Besides those that the route needs. */
const KEPT_OUTCOMES = 40;
/** Past this many, inputs wait to be asked for. */
const MOST_UNASKED = 24;
/** These replay or search a whole trace, so the other inputs' findings come before theirs. */
const SLOW = ["placement", "locality", "patterns", "accessmap", "tree", "model", "advise"];

interface Job {
  key: string;
  input: number;
  analysis: Analysis;
  options: Record<string, string>;
}

type Outcome = Pick<Tab, "status" | "result" | "failure">;

function optionValues(analysis: Analysis, route: Route): Record<string, string> {
  const values = analysis.options.map((option) => [option.name, optionValue(analysis, option, route)]);
  return Object.fromEntries(values.filter(([, value]) => value));
}

function jobFor(input: number, analysis: Analysis, options: Record<string, string>): Job {
  return { key: JSON.stringify([input, analysis.name, options]), input, analysis, options };
}

const withoutRegion = ({ analysis, options }: Job) =>
  JSON.stringify(
    analysis.options.map((option) => (selectionOf(analysis, option) === "region" ? "" : options[option.name])),
  );

export class Workspace implements OpenDocument {
  readonly inputs: string[];
  warnings: Warning[] = [];
  ranking: Ranking = { sections: [], order: [] };
  isRanking = false;
  /** The inputs that would be analysed unasked, if there were not so many. */
  readonly deferred: Set<number>;
  private readonly carried: CarriedOptions;
  private readonly outcomes = new Map<string, Outcome>();
  private readonly latest = new Map<string, { job: Job; result: Result }>();
  private wanted: Job[] = [];
  private running?: Job;
  private route?: Route;
  private isAllWanted = false;
  private isDescribing = false;
  private isClosed = false;

  /** `core` already has the sources open. */
  constructor(
    private core: Core,
    readonly sources: Source[],
    public readOptions: ReadOptions,
    private readonly offers: Input[],
    readonly trials: number,
  ) {
    this.inputs = offers.map((input) => input.name);
    this.carried = new CarriedOptions(offers.length);
    this.deferred = new Set([...offers.keys()].filter((input) => offers[input]?.leading).slice(MOST_UNASKED));
  }

  isLeading(input: number): boolean {
    return (this.offers[input]?.leading ?? false) && !this.deferred.has(input);
  }

  analyseDeferred(): void {
    this.deferred.clear();
    if (this.route) this.show(this.route);
    openDocument.changed();
  }

  offersAnalysis(name: string): boolean {
    return this.offers.some(({ analyses }) => analyses?.some((analysis) => analysis.name === name));
  }

  /** Keeps every input's analyses running while a single view is on show, as sharing needs. */
  wantAll(isWanted: boolean): void {
    this.isAllWanted = isWanted;
    if (this.route) this.show(this.route);
  }

  /** Takes the summary that loading made, so that it is not made again. */
  adoptSummary(input: number, reply: Reply<"run">): void {
    const analysis = this.offers[input]?.analyses?.find(({ name }) => name === reply.result.sections[0]?.analysis);
    if (analysis) this.record(jobFor(input, analysis, {}), this.succeeded(jobFor(input, analysis, {}), reply));
  }

  tabs(route: Route): Tab[] {
    return this.jobs(route).map((job) => {
      const { key, input, analysis } = job;
      const latest = this.latest.get(`${input} ${analysis.name}`);
      return {
        id: analysis.name,
        title: analysis.title,
        analysis,
        status: "pending",
        result: latest?.result,
        isCurrent: latest && withoutRegion(latest.job) === withoutRegion(job),
        ...this.outcomes.get(key),
      };
    });
  }

  show(route: Route): void {
    this.route = route;
    this.carried.follow(route);
    const onShow = this.jobs(route).filter(({ analysis }) => analysis.name === route.view);
    // A lesson goes from view to view, and would only wait for the others.
    const inputs = route.lesson && onShow.length > 0 && !this.isAllWanted ? [] : this.wantedInputs(route);
    const unasked = inputs
      .flatMap((input) => this.jobs({ ...route, input }))
      .filter(({ analysis }) => analysis.unasked);
    const isSlow = ({ analysis }: Job) => Number(inputs.length > 1 && SLOW.includes(analysis.name));
    this.wanted = [...onShow, ...unasked.sort((a, b) => isSlow(a) - isSlow(b))];
    void this.rank();
    const { running } = this;
    if (running)
      setTimeout(
        () => this.running === running && !this.wanted.some(({ key }) => key === running.key) && this.core.stop(),
        GRACE_MS,
      );
    void this.runNext();
  }

  retry(): void {
    for (const [key, { status }] of this.outcomes) if (status !== "done") this.outcomes.delete(key);
    void this.runNext();
  }

  /** Reads the files again with other options, and redoes every result. */
  reread(change: ReadOptions): void {
    this.readOptions = { ...this.readOptions, ...change };
    this.outcomes.clear();
    this.core.stop();
    void this.runNext();
  }

  close(): void {
    this.isClosed = true;
    this.wanted = [];
    this.core.stop();
  }

  /** A view has the worker to itself and its input, so that it answers at once. */
  private wantedInputs(route: Route): number[] {
    const isView = this.jobs(route).some(({ analysis }) => analysis.name === route.view);
    return isView && !this.isAllWanted ? [route.input] : listedInputs(this, route);
  }

  /** Has the core order the findings, if the results have changed. */
  private async rank(): Promise<void> {
    if (!this.route || this.isRanking || this.isClosed) return;
    const sections = finished(this, this.route).map(({ result }) => result.section);
    const known = this.ranking.sections;
    if (sections.length === known.length && sections.every((section, i) => section === known[i])) return;
    const core = this.core.alive ? this.core : spareCore();
    const params = { sections: sections.map(({ subject, group, findings }) => ({ subject, group, findings })) };
    this.isRanking = true;
    try {
      this.ranking = { sections, order: (await core.call("rank", params)).result };
    } catch (error) {
      if (core.alive || (core !== this.core && !wasCancelled(error))) {
        this.ranking = { sections, order: [] };
        notice.value = { ...toFailure(error), title: "Could not rank the findings" };
      }
    }
    this.isRanking = false;
    void this.rank();
    openDocument.changed();
  }

  private jobs(route: Route): Job[] {
    const input = route.input < this.offers.length ? route.input : 0;
    return (this.offers[input]?.analyses ?? []).map((analysis) =>
      jobFor(input, analysis, optionValues(analysis, route)),
    );
  }

  private cancel(): void {
    for (const job of this.wanted) if (!this.outcomes.has(job.key)) this.record(job, { status: "cancelled" });
    this.core.stop();
  }

  private async runNext(): Promise<void> {
    if (this.running || this.isDescribing || this.isClosed) return;
    const job = this.wanted.find(({ key }) => !this.outcomes.has(key));
    const needed = this.route
      ? [this.route.input, ...(job || this.isCancelled() ? [] : this.wantedInputs(this.route))]
      : [];
    const undescribed = needed.find((input) => this.offers[input] && !this.offers[input].analyses);
    if (undescribed !== undefined) return this.describe(undescribed);
    if (!job) return;
    this.running = job;
    const name = this.inputs[job.input] ?? "";
    const command = terminalCommand(job.analysis.name, [name], job.options);
    const activity = { title: `${job.analysis.title}: ${name}`, command, cancel: () => this.cancel() };
    analysing.value = activity;
    openDocument.changed();
    try {
      await this.replaceSpentCore();
      const onProgress = (progress: Progress) => {
        analysing.value = { ...activity, progress };
      };
      this.record(job, await this.attempt(job, onProgress));
    } catch (error) {
      const failure = { ...toFailure(error), command: needsTerminal(error) ? command : undefined };
      if (!wasCancelled(error)) this.record(job, { status: "failed", failure });
    }
    this.running = undefined;
    if (analysing.value?.cancel === activity.cancel) analysing.value = undefined;
    void this.rank(); // calls take turns, so this is answered before the next job starts
    openDocument.changed();
    void this.runNext();
  }

  private isCancelled(): boolean {
    return this.wanted.some(({ key }) => this.outcomes.get(key)?.status === "cancelled");
  }

  /** Runs a job, without any options from other inputs that it cannot take. */
  private async attempt(job: Job, onProgress: (progress: Progress) => void): Promise<Outcome> {
    const { input, analysis, options } = job;
    try {
      return this.succeeded(
        job,
        await this.core.call("run", { input, analysis: analysis.name, options }, { onProgress }),
      );
    } catch (error) {
      const { message } = toFailure(error);
      const suspects = this.core.alive ? this.carried.suspects(input, analysis, options, message) : [];
      if (suspects.length === 0) throw error;
      const rest = Object.fromEntries(Object.entries(options).filter(([name]) => !suspects.includes(name)));
      const outcome = await this.attempt({ ...job, options: rest }, onProgress);
      const text = `Shown without ${suspects.map((name) => `--${name}`).join(" and ")}, which this input cannot take: ${message}`;
      outcome.result?.section.warnings.unshift({ file: this.inputs[input] ?? "", place: "", text });
      return outcome;
    }
  }

  /** Asks which analyses take an input that came without them. */
  private async describe(input: number): Promise<void> {
    const name = this.inputs[input] ?? "";
    this.isDescribing = true;
    try {
      await this.replaceSpentCore();
      this.offers[input] = {
        name,
        leading: this.offers[input]?.leading ?? false,
        analyses: (await this.core.call("offers", { input })).result,
      };
    } catch (error) {
      if (!wasCancelled(error)) notice.value = { ...toFailure(error), title: `Could not open ${name}` };
      return;
    } finally {
      this.isDescribing = false;
    }
    if (this.route) this.show(this.route);
    openDocument.changed();
  }

  private async replaceSpentCore(): Promise<void> {
    if (this.core.alive && this.core.memoryBytes < REPLACE_ABOVE_BYTES) return;
    this.core.stop();
    this.core = new Core();
    await this.core.call("open", this.readOptions, { sources: this.sources }).catch((error: unknown) => {
      this.core.stop();
      throw error;
    });
  }

  private succeeded({ input, analysis, options }: Job, { result, blob }: Reply<"run">): Outcome {
    const known = new Set(this.warnings.map((warning) => JSON.stringify(warning)));
    this.warnings = [...this.warnings, ...result.warnings.filter((warning) => !known.has(JSON.stringify(warning)))];
    const [section] = result.sections;
    const askTimeline = async (query: object) => {
      if (!this.core.alive && !this.isClosed) await this.replaceSpentCore();
      return this.core.call("tracks", { input, options, query });
    };
    return { status: "done", result: section && { section, file: blob, position: 0, analysis, askTimeline } };
  }

  private record(job: Job, outcome: Outcome): void {
    this.outcomes.set(job.key, outcome);
    if (outcome.result) this.latest.set(`${job.input} ${job.analysis.name}`, { job, result: outcome.result });
    const { route } = this;
    const listed = route ? listedInputs(this, route).flatMap((input) => this.jobs({ ...route, input })) : [];
    const needed = new Set(listed.map(({ key }) => key));
    const spare = [...this.outcomes.keys()].filter((key) => !needed.has(key));
    for (const key of spare.slice(0, -KEPT_OUTCOMES)) this.outcomes.delete(key);
  }
}
