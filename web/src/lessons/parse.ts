// Reads a lesson. Its prose stays as Markdown tokens, which Prose.tsx draws; nothing becomes HTML.
import { Lexer, type Token } from "marked";
import { config } from "../config";
import { Fields } from "./fields";
import { type Check, type Evidence, type Lesson, LessonError, listed, type Step } from "./lesson";

const VERSION = 1;
const MARK = "perfloom-lesson";

/** Whether the start of a file claims to be a lesson, even one with a faulty header. */
export const claimsToBeLesson = (text: string) =>
  new RegExp(`^\\s*(---[^\\n]*\\n([^\\n]*\\n){0,20}?)?\\s*${MARK}\\s*:`, "i").test(text.replace(/\r/g, "\n"));

const newlinesIn = (text: string) => text.split("\n").length - 1;

/** `hasData` says whether a file or folder came with the lesson. */
export function parseLesson(path: string, file: string, hasData: (path: string) => boolean): Lesson {
  // Many keyboards make a no-break space after a “#”, which would then start no step.
  const lines = file.replaceAll("\u00a0", " ").split(/\r\n?|\n/);
  const opening = lines.findIndex((line) => line.trim());
  const closing = lines.findIndex((line, index) => index > opening && line.trim() === "---");
  if (lines[opening]?.trim() !== "---" || closing < 0)
    throw new LessonError(path, opening + 1, "a lesson starts with a header between two lines of “---”.");
  checkVersion(path, lines.slice(0, closing));
  const header = new Fields(path, opening + 1, lines.slice(opening + 1, closing).join("\n"), [MARK, "title", "about"]);
  const lesson = {
    name: path.replace(/.*\//, "").replace(/\.\w+$/, ""),
    path,
    title: header.required("title"),
    about: header.optional("about"),
  };
  const steps: Step[] = [];
  for (const section of sections(path, lines.slice(closing + 1).join("\n"), closing + 2))
    steps.push(parseStep(path, section, steps.at(-1)?.evidence, hasData));
  if (steps.length === 0)
    throw new LessonError(path, closing + 1, "the lesson has no steps. Each starts with “## Title”.");
  return { ...lesson, steps };
}

/** Comes before the other keys, which a later version may have added to. */
function checkVersion(path: string, header: string[]): void {
  const index = header.findIndex((line) => line.trim().toLowerCase().startsWith(MARK));
  const version = Number(header[index]?.replace(/^[^:]*:|["']/g, ""));
  if (version === VERSION) return;
  const cause =
    version > VERSION
      ? `this lesson is of version ${version}, and this perfloom reads version ${VERSION}. Update perfloom.`
      : `the header must say “${MARK}: ${VERSION}”.`;
  throw new LessonError(path, Math.max(index, 0) + 1, cause);
}

interface Section {
  title: string;
  line: number;
  blocks: { token: Token; line: number }[];
}

function sections(path: string, body: string, firstLine: number): Section[] {
  const found: Section[] = [];
  let [line, offset] = [firstLine, 0];
  for (const token of Lexer.lex(body)) {
    // The lexer drops a few things, such as a repeated link definition, so each token is looked up.
    const start = Math.max(offset, body.indexOf(token.raw, offset));
    line += newlinesIn(body.slice(offset, start));
    if (token.type === "heading" && token.depth === 2) found.push({ title: token.text, line, blocks: [] });
    else if (found.length > 0) found.at(-1)?.blocks.push({ token, line });
    else if (!["space", "heading", "html"].includes(token.type))
      throw new LessonError(path, line, "this stands before the first step. Start one with “## Title”.");
    line += newlinesIn(token.raw);
    offset = start + token.raw.length;
  }
  return found;
}

const SHOW_KEYS = ["sample", "data", "input", "view", "option", "focus", "find"];
const CHECK_KEYS = ["question", "hint", "table", "where", "largest", "smallest", "column", "tolerance", "choice"];

function parseStep(
  path: string,
  { title, line: heading, blocks }: Section,
  earlier: Evidence | undefined,
  hasData: (path: string) => boolean,
): Step {
  let evidence: Evidence | undefined;
  let check: Check | undefined;
  const text: Token[] = [];
  const explanation: Token[] = [];
  for (const { token, line } of blocks) {
    const kind = token.type === "code" ? token.lang?.trim().toLowerCase() : undefined;
    if (token.type !== "code" || (kind !== "show" && kind !== "check")) (check ? explanation : text).push(token);
    else if (kind === "show" ? evidence : check)
      throw new LessonError(path, line, `a step has one ${kind} block at most. Start another step with “## Title”.`);
    else if (kind === "check") check = parseCheck(new Fields(path, line, token.text, CHECK_KEYS));
    else evidence = parseEvidence(path, new Fields(path, line, token.text, SHOW_KEYS), earlier, hasData);
  }
  evidence ??= earlier;
  if (!evidence) throw new LessonError(path, heading, "the first step needs a show block that names its data.");
  if (check && !evidence.view)
    throw new LessonError(
      path,
      check.line,
      "a check reads a table of the step's view, but its show block has no “view”.",
    );
  return { title, evidence, text, check, explanation };
}

/** Joins a path to the lesson's folder. */
function beside(lesson: string, path: string): string {
  const parts = lesson.split("/").slice(0, -1);
  for (const part of path.split(/[\\/]/)) {
    if (part === "..") parts.pop();
    else if (part && part !== ".") parts.push(part);
  }
  return parts.join("/");
}

function parseEvidence(
  path: string,
  fields: Fields,
  earlier: Evidence | undefined,
  hasData: (path: string) => boolean,
): Evidence {
  const sample = fields.optional("sample");
  const data = fields.all("data").map((name) => beside(path, name));
  const samples = config.samples.map(({ name }) => name);
  const missing = data.find((name) => !hasData(name));
  if (sample && data.length > 0) throw fields.mistake("data", "give “sample” or “data”, but not both.");
  if (sample && !samples.includes(sample))
    throw fields.mistake("sample", `there is no sample “${sample}”. The samples are ${listed(samples)}.`);
  if (missing !== undefined)
    throw fields.mistake("data", `“${missing}” did not come with the lesson. Open them together.`);
  const source = sample || data.length > 0 ? { sample, data } : earlier;
  if (!source) throw fields.mistake("data", "the first show block needs “data” or “sample”.");
  const input = Number(fields.optional("input") || 1);
  if (!Number.isInteger(input) || input < 1) throw fields.mistake("input", "“input” is a whole number from 1.");
  return {
    line: fields.line,
    sample: source.sample,
    data: source.data,
    input: input - 1,
    view: fields.optional("view"),
    options: Object.fromEntries(fields.pairs("option").map(([name, value]) => [name.replace(/^--/, ""), value])),
    focus: fields.optional("focus"),
    find: fields.optional("find"),
  };
}

function parseCheck(fields: Fields): Check {
  const [largest, smallest] = [fields.optional("largest"), fields.optional("smallest")];
  if (largest && smallest) throw fields.mistake("smallest", "give “largest” or “smallest”, but not both.");
  const [, amount, percent] = (fields.optional("tolerance") || "0").match(/^(\d*[.,]?\d+) ?(%?)$/) ?? [];
  if (!amount) throw fields.mistake("tolerance", "a tolerance is a number such as 0.5, or a percentage such as 5%.");
  const choices = fields.pairs("choice");
  if (choices.length === 1) throw fields.mistake("choice", "give at least two choices.");
  return {
    line: fields.line,
    question: fields.required("question"),
    hint: fields.required("hint"),
    table: fields.required("table"),
    where: fields.pairs("where"),
    extreme: largest || smallest ? { column: largest || smallest, sign: largest ? 1 : -1 } : undefined,
    column: fields.required("column"),
    tolerance: { amount: Number(amount.replace(",", ".")) / (percent ? 100 : 1), isRelative: Boolean(percent) },
    choices,
  };
}
