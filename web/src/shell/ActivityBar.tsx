// The progress of whatever is running.
import { formatBytes } from "../report/units";
import { analysing, libraryWork, loading } from "../state/activity";
import { useStore } from "../state/store";
import { CommandLine } from "./Copy";

/** Three quarters of what wasm can address. */
const MEMORY_WARNING_BYTES = 3 * 2 ** 30;

export function ActivityBar() {
  const opening = useStore(loading);
  const keeping = useStore(libraryWork);
  const running = useStore(analysing);
  const activity = opening ?? keeping ?? running;
  if (!activity) return null;
  const { title, progress, command, cancel } = activity;
  const details = progress
    ? [
        progress.stage,
        `${Math.round(progress.done * 100)}%`,
        progress.bytesPerSecond > 0 && `${formatBytes(progress.bytesPerSecond)}/s`,
      ]
    : ["Starting"];
  return (
    <section class="activity" aria-label="Progress">
      <div>
        <strong role="status">{title}</strong>
        <span class="muted">{details.filter(Boolean).join(" · ")}</span>
      </div>
      <button type="button" onClick={cancel}>
        Cancel
      </button>
      <progress aria-label={title} value={progress?.done ?? 0} />
      {command && progress && progress.memoryBytes > MEMORY_WARNING_BYTES && (
        <div class="whole-row">
          This is close to the browser's memory limit. A terminal has no such limit:
          <CommandLine command={command} />
        </div>
      )}
    </section>
  );
}
