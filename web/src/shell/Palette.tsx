import { useEffect, useState } from "preact/hooks";
import { type Command, commands } from "./commands";
import { Dialog, showDialog } from "./Dialog";

const isMac = /Mac|iPhone|iPad/.test(navigator.userAgent);
const KEY_CAPS: Record<string, string> = {
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
  Escape: "Esc",
};

/** Whether the query's letters appear in the title, in order. */
function looselyMatches(title: string, query: string): boolean {
  let at = 0;
  for (const letter of query.replaceAll(" ", "")) {
    at = title.indexOf(letter, at) + 1;
    if (at === 0) return false;
  }
  return true;
}

function matching(query: string): Command[] {
  const exact = ({ title }: Command) => Number(title.toLowerCase().includes(query));
  return commands()
    .filter(({ title }) => looselyMatches(title.toLowerCase(), query))
    .sort((a, b) => exact(b) - exact(a));
}

export function Palette() {
  const [query, setQuery] = useState("");
  const [chosen, setChosen] = useState(0);
  const shown = matching(query.toLowerCase());
  useEffect(() => {
    document.querySelector('.palette [aria-current="true"]')?.scrollIntoView({ block: "nearest" });
  }, [chosen]);
  const run = (command?: Command) => {
    if (!command) return;
    showDialog("");
    setTimeout(command.run); // once the dialog has let go of the focus
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const step = { ArrowDown: 1, ArrowUp: shown.length - 1 }[event.key];
    if (step !== undefined) setChosen((chosen + step) % Math.max(1, shown.length));
    else if (event.key === "Enter") run(shown[chosen]);
    else return;
    event.preventDefault();
  };
  return (
    <Dialog title="Commands and keys">
      <input
        data-first
        type="text"
        aria-label="Command"
        placeholder="Type a command"
        value={query}
        onKeyDown={onKeyDown}
        onInput={(event) => {
          setQuery(event.currentTarget.value);
          setChosen(0);
        }}
      />
      <ul class="palette">
        {shown.map((command, index) => (
          <li key={command.title}>
            <button type="button" aria-current={index === chosen} onClick={() => run(command)}>
              <span>{command.title}</span>
              {command.keys?.map((key) => (
                <kbd key={key}>{KEY_CAPS[key] ?? (isMac ? key.replace("Ctrl+", "⌘") : key)}</kbd>
              ))}
            </button>
          </li>
        ))}
      </ul>
      {shown.length === 0 && <p class="muted">No command matches.</p>}
    </Dialog>
  );
}
