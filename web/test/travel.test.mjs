// A report of every analysis and every kind of chart, with hostile names, as a link and as an HTML file.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { launch, perfloom, root, scratch, serve } from "./harness.mjs";
import { Workbench } from "./workbench.mjs";

const saved = join(scratch, "every.msgpack");
execFileSync("go", ["test", "-vet=off", "-count=1", "-run", "^TestEveryAnalysisTravels$", "./cmd/perfloom"], {
  cwd: root,
  env: { ...process.env, PERFLOOM_TRAVEL_REPORT: saved },
  encoding: "utf8",
});
const { sections } = JSON.parse(perfloom("report", saved, "--format", "json"));
const kinds = [...readFileSync(join(root, "core/report/report.go"), "utf8").matchAll(/ ChartKind = "(.+)"/g)].map(
  ([, kind]) => kind,
);

let browser;
before(async () => {
  browser = await launch();
});
after(() => browser.close());

/** Compares each number that the tab's tables show with the command's, and returns how many there were. */
async function compareNumbers(bench, section) {
  let compared = 0;
  for (const name of await bench.page.$$eval(".table-card table", (all) => all.map((table) => table.dataset.table))) {
    const { rows, columns } = section.tables.find((table) => table.name === name);
    const numeric = columns.filter(({ unit }) => unit !== "" && unit !== "name").map((column) => column.name);
    const numbers = (row) => JSON.stringify(numeric.map((column) => row[column]));
    const expected = new Set(rows.map(numbers)); // a folded tree shows only some rows
    for (const row of await bench.table(name)) {
      assert.ok(expected.has(numbers(row)), `${section.analysis}, ${name}: ${numbers(row)}`);
      compared += numeric.length;
    }
  }
  return compared;
}

/** Moves the mouse across each chart, and returns the text of the tooltips that came up. */
async function hover({ page }) {
  let tips = "";
  for (const picture of await page.$$(".chart-card canvas, .chart-card svg[role=img]")) {
    await picture.evaluate((element) => element.scrollIntoView({ block: "center", behavior: "instant" }));
    const box = await picture.boundingBox();
    for (const across of box ? [0.35, 0.7] : []) {
      await page.mouse.move(box.x + box.width * across, box.y + box.height * across * 0.8);
      tips += await page.evaluate(async () => {
        await new Promise(requestAnimationFrame);
        if (document.images.length > 0) throw new Error("a name became markup");
        return [...document.querySelectorAll(".chart-tip, .canvas-tip, .run-tip")].map((tip) => tip.textContent).join();
      });
    }
  }
  return tips;
}

async function tour(t, url) {
  const bench = await Workbench.visit(t, browser, url);
  await bench.ready();
  assert.ok((await bench.text("main")).includes("<img src=x"));
  const drawn = new Set();
  let tips = "";
  for (const section of sections) {
    const tab = `[data-tab="${section.analysis}"]`;
    await bench.page.$eval(tab, (link) => link.click());
    await bench.page.waitForSelector(`${tab}[aria-current]`);
    await bench.ready();
    await bench.page.$$eval('.table-card .fold[aria-expanded="false"]', (all) => all.map((fold) => fold.click()));
    assert.ok((await compareNumbers(bench, section)) > 0, `${section.analysis} shows no number`);
    tips += await hover(bench);
    const charts = await bench.page.$$eval(".chart-card:has(canvas, svg)", (all) =>
      all.map((card) => card.dataset.kind),
    );
    for (const kind of charts) drawn.add(kind);
    const harm = await bench.page.evaluate(() => [document.images.length, "pwned" in window]);
    assert.deepEqual(harm, [0, false], section.analysis);
  }
  assert.deepEqual([...drawn].sort(), kinds.toSorted());
  assert.ok(tips.includes("<img src=x"), `tooltips: ${tips}`);
}

test("as a link", async (t) => {
  const server = await serve();
  t.after(server.stop);
  await tour(t, perfloom("report", saved, "--link", "--base-url", server.url).trim());
});

test("as an HTML file", (t) => {
  perfloom("report", saved, "-o", "every.html");
  return tour(t, pathToFileURL(join(scratch, "every.html")).href);
});
