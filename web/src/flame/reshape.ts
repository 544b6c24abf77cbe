// Focusing on a function, folding it into its callers and dropping it. The steps live in the address, so Back undoes one.
import type { Flame } from "../bridge/view";
import { type Frame, layOut } from "./layout";

export const RESHAPINGS = { focus: "Focused on", fold: "Folded", drop: "Dropped" };
export type Step = [how: keyof typeof RESHAPINGS, name: string];

/** What a function's menu offers. */
export const reshapingMenu = (name: string, take: (step: Step) => void) => [
  { title: "Focus on this function", run: () => take(["focus", name]) },
  { title: "Fold it into its callers", run: () => take(["fold", name]) },
  { title: "Drop it and what it calls", run: () => take(["drop", name]) },
];

const isStep = (step: unknown): step is Step =>
  Array.isArray(step) && Object.hasOwn(RESHAPINGS, step[0]) && typeof step[1] === "string";

export function parseSteps(text: string): Step[] {
  try {
    return JSON.parse(text).filter(isStep);
  } catch {
    return [];
  }
}

type Call = Pick<Frame, "name" | "cost" | "change"> & { children: Call[] };

const sum = (calls: Call[], figure: "cost" | "change") => calls.reduce((total, call) => total + call[figure], 0);

/** Joins the calls of one function, and puts the heaviest first. */
function merged(calls: Call[]): Call[] {
  const byName = new Map<string, Call[]>();
  for (const call of calls) if (!byName.get(call.name)?.push(call)) byName.set(call.name, [call]);
  return [...byName]
    .map(([name, same]) => ({
      name,
      cost: sum(same, "cost"),
      change: sum(same, "change"),
      children: merged(same.flatMap(({ children }) => children)),
    }))
    .sort((a, b) => b.cost - a.cost);
}

function applied(calls: Call[], step: Step): Call[] {
  const [how, name] = step;
  return calls.flatMap((call) => {
    if (call.name === name) return how === "focus" ? [call] : how === "drop" ? [] : applied(call.children, step);
    const children = applied(call.children, step);
    if (how === "focus") return children;
    const left = (figure: "cost" | "change") =>
      call[figure] - (how === "drop" ? sum(call.children, figure) - sum(children, figure) : 0);
    return [{ name: call.name, cost: left("cost"), change: left("change"), children }];
  });
}

const flattened = (calls: Call[], depth: number): Flame["frames"] =>
  calls.flatMap(({ name, cost, change, children }) => [[depth, name, cost, change], ...flattened(children, depth + 1)]);

export function reshaped(flame: Flame, steps: Step[]): Flame {
  if (steps.length === 0) return flame;
  return { ...flame, frames: flattened(merged(steps.reduce<Call[]>(applied, layOut(flame)[0].children)), 0) };
}
