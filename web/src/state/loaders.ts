// Each way that data arrives, as a function from a new core to the opened document.
import { asset } from "../bridge/assets";
import type { Core } from "../bridge/core";
import type { Progress, ReadOptions, Source } from "../bridge/protocol";
import { config } from "../config";
import { Catalogue } from "../library/catalogue";
import { idsIn, whereOpen } from "../library/selection";
import { ARCHIVE_ROUTE, bundledSources } from "../library/served";
import { LIBRARY_FILE, librarySources, onlyTrials } from "../library/sources";
import { fetchSealed } from "../share/store";
import { type OpenDocument, SavedReport } from "./document";
import type { Origin, Route } from "./route";
import { Workspace } from "./workspace";

export type Loader = (core: Core, onProgress: (progress: Progress) => void, route: Route) => Promise<OpenDocument>;

export const topLevelNames = (sources: Source[]) => [...new Set(sources.map(({ path }) => path.split("/")[0] ?? path))];

/** An archive opens as its list, unless the route chooses trials. */
export function sourceLoader(all: Source[], reading: ReadOptions = {}): Loader {
  return async (core, onProgress, route) => {
    const options = route.trials ? { ...reading, where: whereOpen(route) } : reading;
    const ids = idsIn(route.trials);
    const sources = ids ? onlyTrials(all, ids) : all;
    const list = !route.trials && reading.where === undefined;
    const { result, blob } = await core.call("open", { ...options, list }, { sources, onProgress });
    if ("entries" in result)
      return new Catalogue(core, topLevelNames(sources), sources, result.entries, result.warnings);
    if ("report" in result) {
      core.stop();
      return new SavedReport(result.report, blob);
    }
    // The summary reads every byte, so damage shows before the open work is replaced.
    const input = result.inputs.findIndex(({ analyses }) => analyses?.some(({ name }) => name === "info"));
    const summary = await core.call("run", { input, analysis: "info", options: {} }, { onProgress });
    const workspace = new Workspace(core, sources, options, result.inputs, result.trials);
    workspace.adoptSummary(input, summary);
    return workspace;
  };
}

export function sampleLoader(name: string): Loader {
  return async (core, onProgress, route) => {
    const sample = config.samples.find((candidate) => candidate.name === name);
    if (!sample) throw new Error(`This copy of the workbench has no sample called “${name}”.`);
    const sources = sample.files.map(async (file) => {
      const content = await (await asset(file)).blob();
      return { path: file.replace(/.*\//, ""), size: content.size, content };
    });
    return sourceLoader(await Promise.all(sources))(core, onProgress, route);
  };
}

/** The library and a served archive may be empty, which a drop may not. */
function archiveLoader(name: string, sources: Source[]): Loader {
  return sources.length > 0 ? sourceLoader(sources) : async (core) => new Catalogue(core, [name], [], [], []);
}

export const libraryLoader: Loader = async (...args) => archiveLoader(LIBRARY_FILE, await librarySources())(...args);

async function getServed(url: string, token: string): Promise<Response | undefined> {
  const answer = await fetch(url, { headers: { Authorization: `Bearer ${token}` } }).catch(() => undefined);
  if (!answer) throw new Error("The server does not answer. Check that it and any ssh tunnel are still running.");
  if (answer.status === 404) return undefined;
  if (!answer.ok) throw new Error(await answer.text());
  return answer;
}

export async function servedSources(token: string): Promise<Source[]> {
  const folder = new URL("files/", location.href).href;
  const files: { path: string; size: number }[] = (await (await getServed(folder, token))?.json()) ?? [];
  return files.map((file, index) => ({ ...file, content: { url: folder + index, token } }));
}

/** The files named to `perfloom serve`, or else its archive. */
export function servedLoader(token: string, options?: ReadOptions, onListed?: (sources: Source[]) => void): Loader {
  return async (core, onProgress, route) => {
    const sources = await servedSources(token);
    onListed?.(sources);
    if (sources.length === 0) {
      const bundle = await getServed(`${ARCHIVE_ROUTE}bundle`, token);
      if (!bundle) throw new Error("This server was started without any files.");
      return archiveLoader(location.host, await bundledSources(await bundle.blob(), token))(core, onProgress, route);
    }
    return sourceLoader(sources, options)(core, onProgress, route);
  };
}

/** A link from a stranger must not make the browser contact another host unasked. */
export class ForeignStore extends Error {
  readonly problem = "none";

  constructor(host: string) {
    super(`This link's report is kept, encrypted, at ${host}. Fetching it shows that server your IP address.`);
  }
}

export function linkLoader({ kind: key, value: token }: Origin, mayFetchElsewhere: boolean): Loader {
  return async (core) => {
    let reply = await core.call("follow", { key, token });
    if ("url" in reply.result) {
      const { origin, host, href } = new URL(reply.result.url);
      if (origin !== location.origin && !mayFetchElsewhere) throw new ForeignStore(host);
      reply = await core.call("follow", { key, token }, { blobs: [await fetchSealed(href)] });
    }
    core.stop();
    if ("url" in reply.result) throw new Error("The store sent nothing.");
    return new SavedReport(reply.result.report, reply.blob);
  };
}
