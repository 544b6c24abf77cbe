// Working with no server, on static hosts, and being updated.
import assert from "node:assert/strict";
import { appendFileSync, cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { BROWSERS, cliTable, launch, perfloom, scratch, serve, staticHost, writeScratch } from "./harness.mjs";
import { plantedTrace, Workbench } from "./workbench.mjs";

const planted = writeScratch("planted.csv", plantedTrace());
const policies = cliTable("policies", "placement", planted, "--cache", "512KiB");
perfloom("site", "-o", "site");

async function expectAnalysis(bench) {
  await bench.pick(planted);
  await bench.ready("planted.csv");
  await bench.openTab("placement");
  assert.deepEqual(await bench.table("policies"), policies);
}

const kept = (bench) => bench.page.waitForSelector('.offline[data-ready="true"]');

for (const name of BROWSERS) {
  describe(name, () => {
    let browser;
    before(async () => {
      browser = await launch(name);
    });
    after(() => browser.close());

    test("after one visit it analyses and exports with the server stopped", async (t) => {
      const server = await serve();
      t.after(server.stop);
      const bench = await Workbench.visit(t, browser, server.url, { offline: true });
      await kept(bench);
      await server.stop();
      await bench.page.reload();
      await (await bench.page.waitForSelector("[data-sample]")).click();
      await bench.ready(".parquet");
      await expectAnalysis(bench);
      await bench.share();
      assert.match((await bench.exported("HTML file")).content.toString(), /^<!doctype html>/);
    });

    test("a plain static host serves it under a sub-path, and an update waits for the user", async (t) => {
      const folder = join(scratch, `site-${name}`);
      cpSync(join(scratch, "site"), folder, { recursive: true });
      const host = await staticHost(folder);
      t.after(host.stop);

      // The first screen is usable while the wasm is still on its way.
      let release;
      host.held = new Promise((resolve) => {
        release = resolve;
      });
      const bench = await Workbench.visit(t, browser, host.url, { offline: true });
      await bench.pick(planted);
      await bench.waitForText(".activity", "Opening planted.csv");
      release();
      await bench.ready("planted.csv");
      await bench.page.click(".brand");
      await kept(bench);

      appendFileSync(join(folder, "app.js"), "\nwindow.updated = true;");
      writeFileSync(
        join(folder, "sw.js"),
        readFileSync(join(folder, "sw.js"), "utf8").replace('"build":"', '"build":"next'),
      );
      await bench.page.reload();
      await bench.waitForText(".notice", "A new version");
      assert.equal(await bench.page.evaluate(() => window.updated), undefined);
      await Promise.all([bench.page.waitForNavigation(), bench.click("Reload")]);
      await kept(bench);
      assert.equal(await bench.page.evaluate(() => window.updated), true);
      await expectAnalysis(bench);

      // Another program takes the address.
      rmSync(join(folder, "sw.js"));
      writeFileSync(join(folder, "index.html"), "<h1>Something else</h1>");
      await bench.page.reload();
      assert.equal(await bench.text("h1"), "Something else");
    });
  });
}

test("it can be installed, and its download is under 8 MB with gzip", async (t) => {
  const server = await serve();
  t.after(server.stop);
  const browser = await launch();
  t.after(() => browser.close());
  const bench = new Workbench(await browser.newPage());
  await bench.goto(server.url);
  await kept(bench);
  const session = await bench.page.createCDPSession();
  assert.deepEqual((await session.send("Page.getInstallabilityErrors")).installabilityErrors, []);

  const { paths } = JSON.parse(readFileSync(join(scratch, "site/sw.js"), "utf8").match(/{.*}/)[0]);
  let bytes = 0;
  for (const path of paths.filter((path) => !path.startsWith("samples/"))) {
    const response = await new Promise((resolve) =>
      get(server.url + path, { headers: { "Accept-Encoding": "gzip" } }, resolve),
    );
    for await (const chunk of response) bytes += chunk.length;
  }
  t.diagnostic(`${bytes} bytes`);
  assert.ok(paths.includes("perfloom.wasm") && bytes < 8_000_000, `${bytes} bytes`);
});
