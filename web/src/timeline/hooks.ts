// Asking the timeline's source for pictures and facts.
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { wasCancelled } from "../bridge/core";
import { toFailure } from "../state/document";
import type { Picture } from "./marks";
import type { Source, Viewport } from "./source";

interface Answer {
  picture: Picture;
  /** What it answers; nothing for the summary that the view starts with. */
  source?: Source;
  key?: string;
}

/** Asks one question at a time, and always the newest, so that a busy core builds no backlog. */
export function usePicture(source: Source, viewport: Viewport, summary: Picture, fail: (text: string) => void) {
  const [answer, setAnswer] = useState<Answer>({ picture: summary });
  const key = JSON.stringify(viewport);
  const state = useRef({ source, viewport, key, isAsking: false }).current;
  Object.assign(state, { source, viewport, key });
  const ask = async () => {
    const asked = { ...state };
    state.isAsking = true;
    try {
      setAnswer({ ...asked, picture: await asked.source.picture(asked.viewport) });
    } catch (error) {
      if (!wasCancelled(error)) fail(toFailure(error).message);
    }
    state.isAsking = false;
    if (asked.key !== state.key || asked.source !== state.source) void ask();
  };
  useLayoutEffect(() => {
    if (!state.isAsking && viewport.cells > 0) void ask();
  }, [source, key]);
  return { ...answer, isCurrent: answer.source === source && answer.key === key };
}

/** The answer to the latest question. While that is awaited, the one before it. */
export function useAnswer<T>(ask: () => Promise<T> | undefined, inputs: unknown[]): T | undefined {
  const [answer, setAnswer] = useState<T>();
  useEffect(() => {
    let isWanted = true;
    Promise.resolve(ask()).then(
      (value) => isWanted && setAnswer(value),
      () => isWanted && setAnswer(undefined), // usePicture reports what is wrong with the core
    );
    return () => {
      isWanted = false;
    };
  }, inputs);
  return answer;
}
