// Hosts the Go core. It handles one call at a time; the page cancels by ending the worker.
import type { Bytes, Call, FromWorker, Source, ToWorker, Turn } from "../bridge/protocol";
import { dropReadAhead, readingAhead } from "./ahead";

declare const Go: new () => { importObject: WebAssembly.Imports; run(instance: WebAssembly.Instance): Promise<void> };

interface HostFile {
  path: string;
  size: number;
  /** Puts as much of the range as fits into the inbox, and returns how much that is or why it failed. */
  read(start: number, end: number): number | string;
}

/** What wasm/workbench calls, and where it puts `answer` and `call`. */
interface Host {
  inbox: Bytes;
  progress(stage: string, done: number): void;
  ask(tasks: number): void;
  respond(reply: string, blob: Bytes): void;
  answer?(turn: Turn): void;
  call?(request: Omit<Call, "sources"> & { files: HostFile[] }): void;
}

const PROGRESS_INTERVAL_MS = 80;
const KEPT_OUTPUT = 300;
const INBOX_BYTES = 8 << 20;

const post = (message: FromWorker, transfer: Transferable[] = []) => self.postMessage(message, transfer);

let memory: WebAssembly.Memory | undefined;
let started: Promise<void> | undefined;
let output = "";
let job = { since: 0, reported: 0, bytes: 0, opening: 0 };

const host: Host = {
  inbox: new Uint8Array(INBOX_BYTES),
  progress(stage, done) {
    const now = performance.now();
    if (now - job.reported < PROGRESS_INTERVAL_MS) return;
    job.reported = now;
    const bytesPerSecond = (job.bytes * 1000) / Math.max(1, now - job.since);
    post({ progress: { stage, done, bytesPerSecond, memoryBytes: memory?.buffer.byteLength ?? 0 } });
  },
  ask: (tasks) => post({ ask: tasks }),
  respond(reply, blob) {
    dropReadAhead();
    post({ reply, blob, milliseconds: performance.now() - job.since }, [blob.buffer]);
  },
};

/** Keeps the start of what Go prints, which is the only account of why it died. */
function captureOutput(): void {
  const { fs } = self as unknown as { fs: { writeSync(fd: number, bytes: Uint8Array): number } };
  fs.writeSync = (_fd, bytes) => {
    if (output.length < KEPT_OUTPUT) output += new TextDecoder().decode(bytes);
    return bytes.length;
  };
}

const crash = (cause: unknown) => post({ crash: (output || String(cause)).slice(0, KEPT_OUTPUT) });

async function start(module: WebAssembly.Module): Promise<void> {
  if (typeof Go === "undefined") importScripts("wasm_exec.js");
  Object.assign(self, { perfloomHost: host });
  captureOutput();
  const go = new Go();
  const instance = await WebAssembly.instantiate(module, go.importObject);
  memory = instance.exports.mem as WebAssembly.Memory;
  go.run(instance).then(() => crash("the core exited"), crash);
}

function hostFiles(sources: Source[]): HostFile[] {
  const readRange = readingAhead(sources);
  return sources.map((source) => ({
    path: source.path,
    size: source.size,
    read(start, wantedEnd) {
      const end = Math.min(wantedEnd, start + INBOX_BYTES);
      job.bytes += end - start;
      // Opening a text file reads it through, and the core has no better measure of that than we do.
      if (job.opening > 0) host.progress("Reading", Math.min(1, job.bytes / job.opening));
      const bytes = readRange(source, start, end);
      if (typeof bytes === "string") return bytes;
      host.inbox.set(bytes);
      return bytes.length;
    },
  }));
}

async function call({ sources, ...request }: Call): Promise<void> {
  await started;
  const opening = request.method === "open" ? sources.reduce((sum, { size }) => sum + size, 0) : 0;
  job = { since: performance.now(), reported: 0, bytes: 0, opening };
  output = "";
  if (!host.call) throw new Error("the core did not start");
  host.call({ ...request, files: hostFiles(sources) });
}

self.onmessage = ({ data }: MessageEvent<ToWorker>) => {
  if ("start" in data) started = start(data.start);
  else if ("turn" in data) host.answer?.(data.turn);
  else call(data.call).catch(crash);
};
