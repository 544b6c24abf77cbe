// Lays a call tree out as frames. Positions are in the metric's own unit.
import type { Flame } from "../bridge/view";

export interface Frame {
  name: string;
  depth: number;
  start: number;
  cost: number;
  change: number;
  parent?: Frame;
  children: Frame[];
}

/** The first frame is a root that spans all others. The rest follow in pre-order. */
export function layOut({ frames }: Flame): [Frame, ...Frame[]] {
  const root: Frame = { name: "all", depth: 0, start: 0, cost: 0, change: 0, children: [] };
  const all: [Frame, ...Frame[]] = [root];
  const path = [root];
  for (const [depth, name, cost, change] of frames) {
    const parent = path[depth];
    if (!parent) continue;
    const before = parent.children.at(-1);
    const start = before ? before.start + before.cost : parent.start;
    const frame: Frame = { name, depth: depth + 1, start, cost: Math.max(0, cost), change, parent, children: [] };
    if (parent === root) Object.assign(root, { cost: root.cost + frame.cost, change: root.change + change });
    parent.children.push(frame);
    path.length = depth + 1;
    path.push(frame);
    all.push(frame);
  }
  return all;
}

interface Matches {
  /** The heaviest first. */
  frames: Frame[];
  /** Of the outermost ones, so that nothing counts twice. */
  cost: number;
}

export function search(frames: Frame[], query: string): Matches {
  const wanted = query.trim().toLowerCase();
  const matches: Matches = { frames: [], cost: 0 };
  let within = Number.POSITIVE_INFINITY; // the depth of the match that we are under
  for (const frame of frames) {
    if (frame.depth <= within) within = Number.POSITIVE_INFINITY;
    if (!wanted || !frame.parent || !frame.name.toLowerCase().includes(wanted)) continue;
    matches.frames.push(frame);
    if (within === Number.POSITIVE_INFINITY) {
      matches.cost += frame.cost;
      within = frame.depth;
    }
  }
  matches.frames.sort((a, b) => b.cost - a.cost);
  return matches;
}

export function frameAt(root: Frame, position: number, depth: number): Frame | undefined {
  let frame: Frame | undefined = root;
  while (frame && frame.depth < depth)
    frame = frame.children.find(({ start, cost }) => position >= start && position < start + cost);
  return frame;
}

/** The frame after it under the same caller, or with -1 the one before. */
export function sibling(frame: Frame, step: 1 | -1): Frame | undefined {
  const siblings = frame.parent?.children ?? [];
  return siblings[siblings.indexOf(frame) + step];
}

/** What the frames below do not account for. Rounding would otherwise leave a speck where that is nothing. */
export function ownCost({ cost, children }: Frame): number {
  const own = children.reduce((left, child) => left - child.cost, cost);
  return own > cost * 1e-9 ? own : 0;
}
