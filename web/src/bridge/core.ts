import { coreModule, workerAddress } from "./assets";
import { type Extras, Pool } from "./pool";
import type { Bytes, FromWorker, Methods, ToWorker } from "./protocol";

/** Files that take longer to open are read through or held in memory, which no second worker should repeat. */
const QUICK_OPEN_MS = 2000;

/** `problem` is a model.Problem, "crashed", "out of memory", "cancelled" or empty. */
export class CoreError extends Error {
  constructor(
    message: string,
    readonly problem: string,
    /** Whether the input passed a limit that is higher in a terminal. */
    readonly pageLimit = false,
  ) {
    super(message);
  }
}

export const wasCancelled = (error: unknown) => error instanceof CoreError && error.problem === "cancelled";

export interface Reply<M extends keyof Methods> {
  result: Methods[M][1];
  blob: Bytes;
  milliseconds: number;
}

/** One worker running the Go core. Calls take turns. Once stopped or crashed it stays so: make a new one. */
export class Core {
  private worker?: Worker;
  private turn: Promise<unknown> = Promise.resolve();
  private failure?: CoreError;
  private rejectCurrent?: (error: unknown) => void;
  private pool?: Pool;
  memoryBytes = 0;

  get alive(): boolean {
    return !this.failure;
  }

  call<M extends keyof Methods>(method: M, params: Methods[M][0], extras: Extras = {}): Promise<Reply<M>> {
    const send = (extras: Extras) =>
      new Promise<Reply<M>>((resolve, reject) => {
        this.rejectCurrent = reject;
        this.send(method, params, extras, resolve, reject).catch(reject);
      });
    const reply = this.turn.then(async () => {
      if (method === "run" && this.pool) return this.pool.lead(params as Methods["run"][0], extras, send);
      const reply = await send(extras);
      if (method === "open") this.opened(params as Methods["open"][0], extras, reply.milliseconds);
      return reply;
    });
    this.turn = reply.catch(() => {});
    return reply;
  }

  /** Ends the worker at once, whatever it is doing. */
  stop(failure = new CoreError("Cancelled.", "cancelled")): void {
    this.failure ??= failure;
    this.worker?.terminate();
    this.pool?.dismiss();
    this.rejectCurrent?.(this.failure);
  }

  private opened(options: Methods["open"][0], { sources }: Extras, milliseconds: number): void {
    const hire = () => {
      const assistant = new Core();
      assistant.call("open", options, { sources }).catch(() => assistant.stop());
      return assistant;
    };
    this.pool?.dismiss();
    this.pool = milliseconds < QUICK_OPEN_MS ? new Pool(hire) : undefined;
  }

  private async send<M extends keyof Methods>(
    method: M,
    params: Methods[M][0],
    { blobs = [], sources = [], onProgress, team }: Extras,
    resolve: (reply: Reply<M>) => void,
    reject: (error: unknown) => void,
  ): Promise<void> {
    const worker = await this.started();
    worker.onmessage = ({ data }: MessageEvent<FromWorker>) => {
      if ("crash" in data) return this.stop(crashError(data.crash));
      if ("ask" in data)
        return team
          ?.ask(data.ask)
          .then((turn) => worker.postMessage({ turn } satisfies ToWorker, turn.share ? [turn.share.buffer] : []));
      if ("progress" in data) {
        this.memoryBytes = data.progress.memoryBytes;
        return onProgress?.(data.progress);
      }
      const { result, error } = JSON.parse(data.reply);
      if (error) reject(new CoreError(error.message, error.problem, error.pageLimit));
      else resolve({ result, blob: data.blob, milliseconds: data.milliseconds });
    };
    const call = { method, params: JSON.stringify(params), blobs, sources, team: team?.size ?? 1 };
    worker.postMessage({ call } satisfies ToWorker);
  }

  private async started(): Promise<Worker> {
    if (this.failure) throw this.failure;
    const [module, address] = await Promise.all([coreModule(), workerAddress("worker.js")]);
    if (this.failure) throw this.failure;
    if (!this.worker) {
      this.worker = new Worker(address);
      this.worker.onerror = (event) => {
        event.preventDefault();
        this.stop(crashError(event.message || "it could not be started"));
      };
      this.worker.postMessage({ start: module } satisfies ToWorker);
    }
    return this.worker;
  }
}

function crashError(output: string): CoreError {
  if (/out of memory|cannot allocate/i.test(output)) {
    return new CoreError("The analysis needed more than the 4 GB of memory that a browser gives it.", "out of memory");
  }
  return new CoreError(`The background worker stopped unexpectedly: ${output.trim().split("\n")[0]}.`, "crashed");
}

let spare: Core | undefined;

/** A core for quick jobs such as exports, which must not wait behind an analysis. */
export function spareCore(): Core {
  if (!spare?.alive) spare = new Core();
  return spare;
}
