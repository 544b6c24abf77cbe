import { render } from "preact";
import { coreModule } from "./bridge/assets";
import { config, embeddedText } from "./config";
import { followLesson, settleOptions } from "./lessons/course";
import { preparePrinting } from "./report/print";
import { App } from "./shell/App";
import { loadFonts } from "./shell/fonts";
import { openDocument, SavedReport } from "./state/document";
import { workOffline } from "./state/offline";
import { followRoute } from "./state/open";
import { navigate, parseRoute, route } from "./state/route";
import "./styles/index.css";

if (config.mode === "report") {
  openDocument.value = new SavedReport(JSON.parse(embeddedText("report")));
  if (!location.hash && config.start) navigate(parseRoute(config.start), "replace");
} else {
  route.follow(followRoute);
  route.follow(followLesson);
  openDocument.follow(settleOptions);
  followRoute();
  followLesson();
  // A head start; opening a file reports any failure. Keeping the site waits, so that the wasm is downloaded once.
  coreModule()
    .then(() => (config.mode === "site" ? workOffline() : undefined))
    .catch(() => {});
}
preparePrinting();

render(<App />, document.getElementById("root") ?? document.body);
loadFonts();
