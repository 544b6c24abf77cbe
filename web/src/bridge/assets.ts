// The workbench's own files: beside the page, or inside it when it is one file.
import { config, embeddedText } from "../config";

const parsed = new Promise<unknown>((resolve) => {
  if (document.readyState === "loading") addEventListener("DOMContentLoaded", resolve);
  else resolve(undefined);
});

async function embedded(path: string): Promise<Response> {
  await parsed;
  if (path.startsWith("app.")) return new Response(embeddedText(path));
  return unpacked(embeddedText(path));
}

/** Undoes base64 and gzip. */
export function unpacked(base64: string): Response {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return gunzipped(new Blob([bytes]));
}

const gunzipped = (packed: Blob) => new Response(packed.stream().pipeThrough(new DecompressionStream("gzip")));

export async function asset(path: string): Promise<Response> {
  if (config.mode !== "site") return embedded(path);
  const response = await fetch(path).catch(() => undefined);
  if (!response?.ok)
    throw new Error(`Could not load ${path}, which is part of the workbench. Is its server still running?`);
  return response;
}

export const assetText = async (path: string) => (await asset(path)).text();

const GZIP_FIRST_BYTE = 0x1f;

/** It does not stream, which insists on a type that not every host sends, and keeps 80 MB more in Chromium. */
async function compile(response: Response): Promise<WebAssembly.Module> {
  const bytes = await response.arrayBuffer();
  // A host that limits the size of files may keep the core gzipped, under its usual name.
  const isPacked = new Uint8Array(bytes)[0] === GZIP_FIRST_BYTE;
  return WebAssembly.compile(isPacked ? await gunzipped(new Blob([bytes])).arrayBuffer() : bytes);
}

let compiled: Promise<WebAssembly.Module> | undefined;

/** Compiles the core once, for every worker. A failure is tried again on the next call. */
export function coreModule(): Promise<WebAssembly.Module> {
  compiled ??= asset("perfloom.wasm")
    .then(compile)
    .catch((error: unknown) => {
      compiled = undefined;
      throw error;
    });
  return compiled;
}

type WorkerName = "worker.js" | "courier.js";

const blobAddresses = new Map<WorkerName, string>();

/** The address to start a worker from. */
export async function workerAddress(name: WorkerName): Promise<string> {
  if (config.mode === "site") return name;
  const known = blobAddresses.get(name);
  if (known) return known;
  const scripts = await Promise.all((name === "worker.js" ? ["wasm_exec.js", name] : [name]).map(assetText));
  const address = URL.createObjectURL(new Blob([scripts.join("\n")], { type: "text/javascript" }));
  blobAddresses.set(name, address);
  return address;
}
