// How the address says which of an archive's trials are open.
import type { Entry } from "../bridge/protocol";
import { type Route, START } from "../state/route";

const ALL = "all";

export const whereIds = (entries: Entry[]) => `id=${entries.map(({ id }) => id).join("|")}`;

/** The ids, if the conditions are those of `whereIds`. */
export const idsIn = (where: string) => where.match(/^id=([0-9a-f]{16}(?:\|[0-9a-f]{16})*)$/)?.[1]?.split("|");

/** The change of route that opens the trials that meet the conditions. */
export const opening = (where: string): Partial<Route> => ({ trials: where.trim() || ALL, input: 0, view: "" });

/** The --where of the open trials. */
export const whereOpen = ({ trials }: Route) => (trials === ALL ? "" : trials);

export const LIST: Partial<Route> = { trials: "", input: 0, view: "", object: "", region: "" };

export const LIBRARY: Route = { ...START, origin: { kind: "library", value: "" } };

export const trialCount = (count: number) => `${count.toLocaleString("en-US")} ${count === 1 ? "trial" : "trials"}`;
