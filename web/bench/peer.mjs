// Runs one of peers/ on a trace in Chromium, for scripts/bench, and prints JSON.
//
//   node peer.mjs PERFLOOM PEER PACKAGES_FOLDER TRACE
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { launch, root, staticHost } from "../test/harness.mjs";

const [peer, folder, trace] = process.argv.slice(3);

await build({
  entryPoints: [join(root, "web", "bench", "peers", `${peer}.js`)],
  nodePaths: [join(folder, "node_modules")],
  outfile: join(folder, "peer.js"),
  bundle: true,
  logLevel: "error",
});
writeFileSync(join(folder, "index.html"), '<input type="file"><script src="peer.js"></script>');

const host = await staticHost(folder);
const browser = await launch();
try {
  const page = await browser.newPage();
  await page.goto(host.url);
  await (await page.$("input")).uploadFile(trace);
  await page.$eval("input", (input) => {
    count(input.files[0]).then(
      (figures) => Object.assign(globalThis, { figures }),
      (error) => Object.assign(globalThis, { figures: { failure: String(error) } }),
    );
  });
  const figures = await (await page.waitForFunction("globalThis.figures", { timeout: 0, polling: 500 })).jsonValue();
  if (figures.failure) throw new Error(figures.failure);
  console.log(JSON.stringify(figures));
} finally {
  await browser.close();
  host.stop();
}
