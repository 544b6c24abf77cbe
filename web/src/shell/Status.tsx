// Progress and errors.
import { config } from "../config";
import { Sentence } from "../report/Sentence";
import { formatBytes } from "../report/units";
import { analysing, libraryWork, loading, type Notice, notice } from "../state/activity";
import { useStore } from "../state/store";
import { CommandLine, CopyButton } from "./Copy";
import { Icon } from "./Icon";
import { RecipeList } from "./RecipeList";
import { recipesFor } from "./recipes";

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

/** The version and the kind of error. The message stays out unless it is ours alone, since it may quote the user's data. */
function details({ problem, message }: Notice): string {
  const ours = problem === "crashed" || message.startsWith("internal error");
  return [`perfloom ${config.version}`, navigator.userAgent, `Problem: ${problem || "other"}`, ours ? message : ""]
    .join("\n")
    .trim();
}

export function NoticeBox({ shown, onClose }: { shown: Notice; onClose?: () => void }) {
  const isError = shown.problem !== "none";
  const recipes = recipesFor(shown.lacking);
  return (
    <div class={isError ? "notice error" : "notice"} role={isError ? "alert" : "status"}>
      {isError && <Icon name="warning" />}
      <div class="notice-body">
        <strong>{shown.title}</strong>
        {shown.message && (
          <p>
            <Sentence text={shown.message} />
          </p>
        )}
        {shown.command && (
          <>
            <p>The page has recovered. The same work in a terminal has no browser limits:</p>
            <CommandLine command={shown.command} />
          </>
        )}
        <div class="buttons">
          {shown.actions?.map(({ label, run }) => (
            <button key={label} type="button" class="small" onClick={run}>
              {label}
            </button>
          ))}
          {isError && <CopyButton text={details(shown)} label="Copy details" />}
        </div>
        {recipes.length > 0 && <p>To record such data:</p>}
        <RecipeList recipes={recipes} />
      </div>
      {onClose && (
        <button type="button" class="quiet" aria-label="Dismiss" onClick={onClose}>
          <Icon name="close" />
        </button>
      )}
    </div>
  );
}

export function CurrentNotice() {
  const shown = useStore(notice);
  const dismiss = () => {
    notice.value = undefined;
  };
  return shown ? <NoticeBox shown={shown} onClose={dismiss} /> : null;
}
