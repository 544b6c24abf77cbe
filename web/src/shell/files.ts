// Files coming in, by picker or drop.
import type { Source } from "../bridge/protocol";
import { addLessons } from "../lessons/course";
import { mayHoldLessons } from "../lessons/find";
import { openSources } from "../state/open";
import { nextTask } from "../state/tasks";

/** The browser takes about 0.4 ms for each, and answers all that were asked for without a pause. */
const ENTRIES_AT_ONCE = 64;

const toSource = (file: File, path: string): Source => ({ path, size: file.size, content: file });

export function pickedSources(input: HTMLInputElement): Source[] {
  const sources = [...(input.files ?? [])].map((file) => toSource(file, file.webkitRelativePath || file.name));
  input.value = ""; // so that picking the same file again is a change
  return sources;
}

/** Opens the lessons among the files, or else the files. */
export async function openChosen(sources: Source[]): Promise<void> {
  if (!mayHoldLessons(sources) || !(await addLessons(sources))) openSources(sources);
}

export function openPicked(input: HTMLInputElement): void {
  const sources = pickedSources(input);
  if (sources.length > 0) void openChosen(sources);
}

export const pickFiles = () => document.getElementById("pick-files")?.click();
export const pickFolder = () => document.getElementById("pick-folder")?.click();

/** Must be called during the drop event: the items are gone afterwards. */
export async function droppedSources(transfer: DataTransfer): Promise<Source[]> {
  const items = [...transfer.items].map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
  const found = items.map(({ entry, file }) => {
    if (entry?.isDirectory) return walk(entry);
    return file ? [toSource(file, file.name)] : [];
  });
  return (await Promise.all(found)).flat();
}

async function walk(folder: FileSystemEntry): Promise<Source[]> {
  const found: Source[] = [];
  const entries = [folder];
  const visit = async (entry: FileSystemEntry) => {
    if (entry.isDirectory) for (const child of await listing(entry as FileSystemDirectoryEntry)) entries.push(child);
    else found.push(toSource(await fileOf(entry as FileSystemFileEntry), entry.fullPath.replace(/^\//, "")));
  };
  while (entries.length > 0) {
    await Promise.all(entries.splice(0, ENTRIES_AT_ONCE).map(visit));
    await nextTask();
  }
  return found;
}

const fileOf = (entry: FileSystemFileEntry) => new Promise<File>((resolve, reject) => entry.file(resolve, reject));

async function listing(folder: FileSystemDirectoryEntry): Promise<FileSystemEntry[]> {
  const reader = folder.createReader();
  const batches: FileSystemEntry[][] = [];
  // A folder is listed in batches, until an empty one.
  while (batches.at(-1)?.length !== 0)
    batches.push(await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject)));
  return batches.flat();
}
