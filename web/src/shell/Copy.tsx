import { useState } from "preact/hooks";

async function copy(text: string, near: HTMLElement): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // Plain HTTP has no clipboard API. The field must be beside the button, since a dialog makes the rest inert.
    const field = document.createElement("textarea");
    field.value = text;
    near.after(field);
    field.select();
    const copied = document.execCommand("copy");
    field.remove();
    near.focus();
    return copied;
  }
}

export function CopyButton({ text, label = "Copy", primary }: { text: string; label?: string; primary?: boolean }) {
  const [outcome, setOutcome] = useState("");
  const run = async (button: HTMLElement) => {
    setOutcome((await copy(text, button)) ? "Copied" : "Could not copy");
    setTimeout(() => setOutcome(""), 1500);
  };
  return (
    <button
      type="button"
      class={primary ? "primary" : "small"}
      aria-live="polite"
      onClick={(event) => run(event.currentTarget)}
    >
      {outcome || label}
    </button>
  );
}

export function CommandLine({ command }: { command: string }) {
  return (
    <div class="command">
      <CopyButton text={command} />
      <code>
        {command.split(/(\s+)/).map((word, index) => (index % 2 === 1 ? word : <span key={index}>{word}</span>))}
      </code>
    </div>
  );
}
