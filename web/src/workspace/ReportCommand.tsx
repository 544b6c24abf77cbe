import type { Analysis } from "../bridge/protocol";
import { CommandLine } from "../shell/Copy";
import { shellCommand } from "../state/activity";
import type { OpenDocument } from "../state/document";
import { topLevelNames } from "../state/loaders";
import { listedInputs } from "../state/ranking";
import { optionKey, type Route } from "../state/route";
import { Workspace } from "../state/workspace";

/** The command that starts with the same findings. Once options are set, only each view's own command has them. */
export function ReportCommand({ open, route }: { open: OpenDocument; route: Route }) {
  if (!(open instanceof Workspace) || route.trials || route.object || !open.isLeading(route.input)) return null;
  const isSet = (analysis: Analysis) => analysis.options.some((option) => optionKey(analysis, option) in route.options);
  const tabs = listedInputs(open, route).flatMap((input) => open.tabs({ ...route, input }));
  const hasOptions =
    Object.keys(open.readOptions).length > 0 || tabs.some(({ analysis }) => analysis && isSet(analysis));
  if (open.deferred.size > 0 || hasOptions) return null;
  return (
    <div>
      <h2 class="caption">The same in a terminal</h2>
      <CommandLine command={shellCommand(["report"], topLevelNames(open.sources).sort())} />
    </div>
  );
}
