// Further workers that share a long pass over a trace. They have no memory in common, since that needs
// headers which most hosts do not send. So each opens the same files and runs the same analysis, takes
// tasks from here until none is left, and hands its counts to the leader; see wasm/internal/bridge/team.go.
import type { Bytes, Methods, Progress, Source, Turn } from "./protocol";

/** Each worker adds about 80 MB, and its counts must be merged. */
const MOST_WORKERS = 4;
const IDLE_MS = 15_000;
const NO_TURN: Turn = { task: -1 };

export interface Extras {
  blobs?: Bytes[];
  sources?: Source[];
  onProgress?: (progress: Progress) => void;
  /** The size of the team, and what answers this worker when it asks for work. */
  team?: { size: number; ask(tasks: number): Promise<Turn> };
}

interface Assistant {
  call<M extends keyof Methods>(method: M, params: Methods[M][0], extras: Extras): Promise<{ blob: Bytes }>;
  stop(): void;
}

/** Deals the tasks of one pass. Those of an assistant that fails are dealt again. */
class Division {
  private readonly left: number[];
  private readonly taken = new Map<Assistant, number[]>();
  private readonly shares: Bytes[] = [];
  private wake?: () => void;

  constructor(tasks: number) {
    this.left = Array.from({ length: tasks }, (_, i) => tasks - 1 - i);
  }

  async forLeader(): Promise<Turn> {
    while (this.left.length === 0 && this.shares.length === 0 && this.taken.size > 0)
      await new Promise<void>((resolve) => {
        this.wake = resolve;
      });
    const task = this.left.pop();
    return task === undefined ? { ...NO_TURN, share: this.shares.pop() } : { task };
  }

  forAssistant(assistant: Assistant): Turn {
    const task = this.left.pop();
    if (task === undefined) return NO_TURN;
    this.taken.set(assistant, [...(this.taken.get(assistant) ?? []), task]);
    return { task };
  }

  /** Without a share, the assistant has failed. */
  settle(assistant: Assistant, share?: Bytes): void {
    const tasks = this.taken.get(assistant);
    if (!tasks) return;
    this.taken.delete(assistant);
    if (!share) this.left.push(...tasks);
    else if (share.length > 0) this.shares.push(share);
    this.wake?.();
  }

  /** Says whether assistants were still at work. */
  abandon(): boolean {
    this.left.length = 0;
    return this.taken.size > 0;
  }
}

export class Pool {
  private size = Math.min(MOST_WORKERS, navigator.hardwareConcurrency || 1);
  private assistants: Assistant[] = [];
  private idle?: ReturnType<typeof setTimeout>;

  /** `hire` starts a worker that has the leader's files open. */
  constructor(private readonly hire: () => Assistant) {}

  /** Wraps the leader's call of `run`. Assistants start only if it asks for a task. */
  async lead<R>(params: Methods["run"][0], extras: Extras, run: (extras: Extras) => Promise<R>): Promise<R> {
    const progress = new Map<Assistant | "leader", Progress>();
    const { size } = this;
    let division: Division | undefined;
    let isOver = false;
    const reporter = (from: Assistant | "leader") => (own: Progress) => {
      progress.set(from, own);
      if (!isOver) extras.onProgress?.(together(progress.get("leader") ?? own, [...progress.values()]));
    };
    const ask = (tasks: number) => {
      division ??= this.divide(size, tasks, params, reporter);
      return division.forLeader();
    };
    try {
      return await run({ onProgress: reporter("leader"), team: { size, ask } });
    } finally {
      isOver = true;
      if (division?.abandon()) this.dismiss();
      else if (division) this.idle = setTimeout(() => this.dismiss(), IDLE_MS);
    }
  }

  /** Frees the assistants' memory. */
  dismiss(): void {
    clearTimeout(this.idle);
    for (const assistant of this.assistants.splice(0)) assistant.stop();
  }

  private divide(
    size: number,
    tasks: number,
    params: Methods["run"][0],
    reporter: (from: Assistant) => (progress: Progress) => void,
  ): Division {
    clearTimeout(this.idle);
    const division = new Division(tasks);
    const wanted = Math.min(size, tasks) - 1;
    while (this.assistants.length < wanted) this.assistants.push(this.hire());
    for (const assistant of this.assistants.slice(0, wanted)) {
      const team = { size, ask: async () => division.forAssistant(assistant) };
      assistant.call("assist", params, { team, onProgress: reporter(assistant) }).then(
        ({ blob }) => division.settle(assistant, blob),
        () => {
          // What stopped one would stop the next.
          if (this.assistants.includes(assistant)) this.size = 1;
          division.settle(assistant);
        },
      );
    }
    return division;
  }
}

/** Each worker reports its own part of the whole stage. */
function together(leader: Progress, all: Progress[]): Progress {
  const sum = (key: "done" | "bytesPerSecond") =>
    all.filter(({ stage }) => stage === leader.stage).reduce((total, each) => total + each[key], 0);
  return { ...leader, done: Math.min(1, sum("done")), bytesPerSecond: sum("bytesPerSecond") };
}
