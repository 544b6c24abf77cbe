// Finds the lessons among files that were dropped or served.
import type { Source } from "../bridge/protocol";
import { readText } from "../shell/text";
import { type Lesson, LessonError } from "./lesson";
import { claimsToBeLesson, parseLesson } from "./parse";
import { type Item, slice, zipItems } from "./zip";

const LARGEST_LESSON = 64 * 1024;
// biome-ignore lint/suspicious/noControlCharactersInRegex: text that came through a terminal has them
const COLOUR_CODE = /\x1b\[[0-9;]*[mK]/g;

export interface Found {
  lessons: Lesson[];
  mistakes: string[];
  /** The files that came with them. */
  items: Item[];
}

// Names that start with "._" are the shadows that macOS adds.
const isMarkdown = ({ path }: { path: string }) => /(^|\/)(?!\._)[^/]*\.(md|markdown)$/i.test(path);
const isZip = ({ path }: Source) => /\.zip$/i.test(path);

export const mayHoldLessons = (sources: Source[]) => sources.some((source) => isMarkdown(source) || isZip(source));

export const isWithin = (path: string, place: string) =>
  `${path}/`.normalize().startsWith(place && `${place}/`.normalize());

const startOf = async (item: Item) =>
  readText(await slice(await item.open(), 0, Math.min(item.size, LARGEST_LESSON)), item.size > LARGEST_LESSON);

export async function findLessons(sources: Source[]): Promise<Found> {
  const loose = sources.map((source) => ({ path: source.path, size: source.size, open: async () => source }));
  const items = [...loose, ...(await Promise.all(sources.filter(isZip).map(zipItems))).flat()];
  const found: Found = { lessons: [], mistakes: [], items };
  const hasData = (place: string) => items.some(({ path }) => isWithin(path, place));
  for (const item of items.filter(isMarkdown).sort((a, b) => a.path.localeCompare(b.path, "en", { numeric: true }))) {
    const start = await startOf(item).catch(() => ""); // the core says what is wrong with a file that cannot be read
    const text = start.replace(COLOUR_CODE, "");
    if (!claimsToBeLesson(text)) continue;
    try {
      if (item.size > LARGEST_LESSON) throw new LessonError(item.path, 1, "a lesson may have 64 KiB at most.");
      const lesson = parseLesson(item.path, text, hasData);
      // Folders may each call theirs lesson.md.
      const isTaken = found.lessons.some(({ name }) => name === lesson.name);
      found.lessons.push(isTaken ? { ...lesson, name: lesson.path } : lesson);
    } catch (error) {
      found.mistakes.push(error instanceof LessonError ? error.message : `${item.path}: ${error}`);
    }
  }
  return found;
}
