import { CommandLine } from "../shell/Copy";
import { shellCommand } from "../state/activity";
import type { OpenDocument } from "../state/document";
import { topLevelNames } from "../state/loaders";
import type { Route } from "../state/route";
import { Workspace } from "../state/workspace";

/** The command that starts with the same findings. Once options are set, only each view's own command has them. */
export function ReportCommand({ open, route }: { open: OpenDocument; route: Route }) {
  if (!(open instanceof Workspace) || route.trials || route.object || !open.isLeading(route.input)) return null;
  if (open.deferred.size > 0 || Object.keys({ ...route.options, ...open.readOptions }).length > 0) return null;
  return (
    <div>
      <h2 class="caption">The same in a terminal</h2>
      <CommandLine command={shellCommand(["report", ...topLevelNames(open.sources).sort()])} />
    </div>
  );
}
