// Errors and other messages.
import { config } from "../config";
import { Sentence } from "../report/Sentence";
import { type Notice, notice } from "../state/activity";
import { useStore } from "../state/store";
import { CommandLine, CopyButton } from "./Copy";
import { Icon } from "./Icon";
import { RecipeList } from "./RecipeList";
import { recipesFor } from "./recipes";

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
