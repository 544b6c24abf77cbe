import type { Progress } from "../bridge/protocol";
import type { Failure } from "./document";
import { Store } from "./store";

export interface Activity {
  title: string;
  progress?: Progress;
  /** The same work in a terminal, offered when memory runs short. */
  command?: string;
  cancel(): void;
}

/** Opening new files. It goes on beside the open work, which is replaced only if it succeeds. */
export const loading = new Store<Activity | undefined>(undefined);

/** Work on the library, which opening something else must not end. */
export const libraryWork = new Store<Activity | undefined>(undefined);

export const analysing = new Store<Activity | undefined>(undefined);

export interface Notice extends Failure {
  title: string;
  actions?: { label: string; run(): void }[];
  /** The analysis that lacks data. The message says how to record it. */
  lacking?: string;
}

/** The message at the top of the page. */
export const notice = new Store<Notice | undefined>(undefined);

const shellWord = (word: string) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** A file's name must not be taken for a flag. */
const asPath = (path: string) => (path.startsWith("-") ? `./${path}` : path);

export const shellCommand = (command: string[], paths: string[], flags: string[] = []) =>
  ["perfloom", ...command, ...paths.map(asPath), ...flags].map(shellWord).join(" ");

/** For work that has no result yet; a finished section brings its own command. */
export function terminalCommand(analysis: string, paths: string[], options: Record<string, string> = {}): string {
  const flags = Object.entries(options).map(([name, value]) => `--${name}=${value}`);
  return shellCommand([analysis], paths, flags);
}
