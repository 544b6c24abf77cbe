import { config } from "../config";
import { install, offlineReady, update } from "../state/offline";
import { useStore } from "../state/store";
import { NoticeBox } from "./Notice";

export function UpdateNotice() {
  const reload = useStore(update);
  const later = () => {
    update.value = undefined;
  };
  if (!reload) return null;
  const message = "Reload when it suits you. Dropped files will have to be opened again.";
  return (
    <NoticeBox
      shown={{
        problem: "none",
        title: "A new version of perfloom is ready",
        message,
        actions: [{ label: "Reload", run: reload }],
      }}
      onClose={later}
    />
  );
}

/** The first screen's last line. */
export function OfflineNote() {
  const ready = useStore(offlineReady);
  const installApp = useStore(install);
  if (config.mode === "single")
    return <p class="offline">This one file is the whole of perfloom {config.version}. It needs no network.</p>;
  return (
    <p class="offline" data-ready={ready}>
      perfloom {config.version}. {ready && "It now works offline in this browser. "}
      {!isSecureContext && "Over plain HTTP a browser cannot keep it for offline use. "}
      <a href="perfloom.html" download>
        Download it as one file
      </a>{" "}
      that needs no network.{" "}
      {installApp && (
        <button type="button" class="small" onClick={installApp}>
          Install as an app
        </button>
      )}
    </p>
  );
}
