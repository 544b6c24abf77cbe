// What can be done to the library. The core encodes, and storage.ts keeps the files.
import { Core, type Reply, wasCancelled } from "../bridge/core";
import type { Filing, Progress, ReadOptions, Source } from "../bridge/protocol";
import { download } from "../shell/download";
import { libraryWork, type Notice, notice } from "../state/activity";
import { toFailure } from "../state/document";
import { libraryChanged } from "../state/open";
import { navigate, route } from "../state/route";
import type { Workspace } from "../state/workspace";
import { LIBRARY, trialCount } from "./selection";
import { LIBRARY_FILE, librarySources, onlyTrials } from "./sources";
import { appendFiles, askToPersist, removeTrials, type StoredTrial, storeTrials } from "./storage";

export const showLibrary = () => navigate(LIBRARY);

type Work = (core: Core, onProgress: (progress: Progress) => void) => Promise<Partial<Notice>>;

let lastTurn: Promise<unknown> = Promise.resolve();

/** Changes take turns, so that a later one neither ends nor overtakes an earlier one. */
function attempt(...work: Parameters<typeof runAndReport>): Promise<void> {
  const turn = lastTurn.then(() => runAndReport(...work));
  lastTurn = turn.catch(() => {});
  return turn;
}

/** Runs work with a core of its own, and says how it went. */
async function runAndReport(title: string, failure: () => string, work: Work, changes = true): Promise<void> {
  const core = new Core();
  const activity = { title, cancel: () => core.stop() };
  libraryWork.value = activity;
  let outcome: Notice;
  try {
    const done = await work(core, (progress) => {
      libraryWork.value = { ...activity, progress };
    });
    outcome = { title, message: "", problem: "none", ...done };
  } catch (error) {
    outcome = { ...toFailure(error), title: failure(), ...(wasCancelled(error) && { problem: "none" }) };
  }
  core.stop();
  libraryWork.value = undefined;
  if (changes) await libraryChanged();
  notice.value = outcome;
}

/** A stored blob is a file of its own on disk, which is slow for thousands of small ones. */
const INLINE_BYTES = 16 << 10;

/** Cuts a reply's blob into the files that its result lists. */
function unpacked({ result, blob }: Reply<"encode" | "tag">): StoredTrial[] {
  return result.trials.map(({ id, files }) => ({
    id,
    files: files.map(({ path, start, end }) => ({
      path,
      content: end - start > INLINE_BYTES ? new Blob([blob.subarray(start, end)]) : blob.slice(start, end),
    })),
  }));
}

function add(sources: Source[], options: ReadOptions, filing: Filing): Promise<void> {
  let added = 0;
  const ids: string[] = [];
  const failure = () =>
    added > 0 ? `Added only ${trialCount(added)} to the library` : "Nothing was added to the library";
  return attempt("Adding to the library", failure, async (core, onProgress) => {
    void askToPersist();
    await core.call("open", { ...options, list: true }, { sources, onProgress });
    for (let more = true; more; ) {
      const reply = await core.call("encode", { ...filing, from: ids.length, now: new Date() }, { onProgress });
      added += await storeTrials(unpacked(reply));
      ids.push(...reply.result.trials.map(({ id }) => id));
      more = reply.result.more;
    }
    const known = ids.length - added;
    if (known > 0 && filing.tags) await changeTags(core, ids, filing.tags, false);
    return {
      title: added > 0 ? `Added ${trialCount(added)} to the library` : "Already in the library",
      message:
        known > 0
          ? `${trialCount(known)} with the same data and metadata ${known === 1 ? "was" : "were"} there before.`
          : "",
      actions: route.value.origin?.kind === "library" ? [] : [{ label: "Show the library", run: showLibrary }],
    };
  });
}

export const addOpenTrials = ({ sources, readOptions }: Workspace, filing: Filing) => add(sources, readOptions, filing);

export const importTrials = (sources: Source[], where = "") =>
  add(sources, { where }, { application: "", experiment: "", tags: "" });

/** Resolves to how many of the trials changed. */
async function changeTags(core: Core, ids: string[], tags: string, unset: boolean): Promise<number> {
  const sources = onlyTrials(await librarySources(), ids);
  const records = unpacked(await core.call("tag", { tags, unset, now: new Date() }, { sources }));
  await appendFiles(records);
  return records.length;
}

export const tag = (ids: string[], tags: string, unset: boolean) =>
  attempt(
    "Tagging",
    () => "No tag was changed",
    async (core) => ({
      title: `${unset ? "Untagged" : "Tagged"} ${trialCount(await changeTags(core, ids, tags, unset))}`,
    }),
  );

const restore = (removed: StoredTrial[]) =>
  attempt(
    "Restoring",
    () => "Nothing was restored",
    async () => ({ title: `Restored ${trialCount(await storeTrials(removed))}` }),
  );

export const remove = (ids: string[]) =>
  attempt(
    "Removing",
    () => "Nothing was removed",
    async () => {
      const removed = await removeTrials(ids);
      return {
        title: `Removed ${trialCount(removed.length)}`,
        actions: [{ label: "Undo", run: () => restore(removed) }],
      };
    },
  );

export const exportLibrary = () =>
  attempt(
    "Exporting the library",
    () => "Could not export the library",
    async (core, onProgress) => {
      const { blob } = await core.call("zip", { now: new Date() }, { sources: await librarySources(), onProgress });
      download(LIBRARY_FILE, blob, "application/zip");
      return {
        title: `Exported ${LIBRARY_FILE}`,
        message: "Every analysis reads it as it is. Unzip it for `perfloom archive`.",
      };
    },
    false,
  );
