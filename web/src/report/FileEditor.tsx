// Edits an option that is a file in the terminal, such as mapping rules. It applies as the user types.
import { useEffect, useRef, useState } from "preact/hooks";
import type { Option } from "../bridge/protocol";
import { download } from "../shell/download";
import { readText } from "../shell/text";

const TYPING_PAUSE_MS = 250;

const EXAMPLES: Record<string, string> = {
  rules: `rules:
  - match: {name: '^MPI'}
    set: {component: communication}
  - match: {name: '^(\\w+)::(\\w+)'}
    set: {component: $1, task: $2}
`,
  ruleset: `version: 1
rules:
  - relative: 10%
    min_share: 5%
`,
  metrics: `metrics:
  - name: llc_misses
    events: [MY_L3_MISS_EVENT]
  - name: cpi
    formula: cycles / instructions
`,
};

interface Props {
  option: Option;
  value: string;
  common: Record<string, string>;
  set(option: Option, value: string, how: "push" | "replace"): void;
}

export function FileEditor({ option, value, common, set }: Props) {
  const [draft, setDraft] = useState(value);
  const picker = useRef<HTMLInputElement>(null);
  const sent = useRef(value);
  useEffect(() => {
    if (value !== sent.current) setDraft(value); // Back, or Reset
    sent.current = value;
  }, [value]);
  useEffect(() => {
    if (draft === sent.current) return;
    const timer = setTimeout(() => {
      sent.current = draft;
      set(option, draft, value ? "replace" : "push");
    }, TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [draft]);

  const load = async (input: HTMLInputElement) => {
    const [file] = input.files ?? [];
    if (file) setDraft(await readText(file));
    input.value = "";
  };
  const example = EXAMPLES[option.label === "Ruleset" ? "ruleset" : option.name];
  return (
    <>
      <textarea
        {...common}
        class="editor"
        rows={draft || example ? 9 : 3}
        wrap="off"
        spellcheck={false}
        value={draft}
        placeholder={example}
        onInput={(event) => setDraft(event.currentTarget.value)}
      />
      <div class="buttons">
        {example && !draft && (
          <button type="button" class="small" onClick={() => setDraft(example)}>
            Use the example
          </button>
        )}
        <button type="button" class="small" onClick={() => picker.current?.click()}>
          Load
        </button>
        <button
          type="button"
          class="small"
          disabled={!draft}
          onClick={() => download(option.file, draft, "text/plain")}
        >
          Save {option.file}
        </button>
        <input ref={picker} type="file" hidden onChange={(event) => load(event.currentTarget)} />
      </div>
    </>
  );
}
