import type { Warning } from "../bridge/view";
import { Icon } from "../shell/Icon";
import { Sentence } from "./Sentence";

export function Warnings({ warnings }: { warnings: Warning[] }) {
  if (warnings.length === 0) return null;
  return (
    <ul class="warnings">
      {warnings.map(({ file, place, text, severity }) => (
        <li key={file + place + text} class={severity === "note" ? "routine" : undefined}>
          <Icon name={severity === "note" ? "info" : "warning"} />
          <span>
            {(file || place) && <strong>{[file, place].filter(Boolean).join(", ")}: </strong>}
            <Sentence text={text} terms />
          </span>
        </li>
      ))}
    </ul>
  );
}
