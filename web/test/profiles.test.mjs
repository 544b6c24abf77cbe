// Profiles in the page: opening, the flame graph, the rule editor, and comparing runs.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { cliTable, corpus, needsCorpus, scratch, serveAndLaunch, writeScratch } from "./harness.mjs";
import { Workbench } from "./workbench.mjs";

const { server, browser } = await serveAndLaunch();

const HOSTILE = "</script><img src=x onerror=alert(1)>";
const stacks = (advect) => `main 1\nmain;Ice::advect ${advect}\nmain;Ice::advect;MPI_Send 8\nmain;${HOSTILE} 16\n`;
const column = (rows, key, value) => Object.fromEntries(rows.map((row) => [row[key], row[value]]));

const paints = ({ page }, selector, colour) =>
  page.$eval(
    selector,
    (canvas, [red, green, blue]) => {
      const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      return data.some((value, i) => i % 4 === 0 && value === red && data[i + 1] === green && data[i + 2] === blue);
    },
    colour.match(/\d+/g).map(Number),
  );

test("a TAU folder, a zip of it and a .cubex give the command's numbers", needsCorpus, async (t) => {
  const tau = join(corpus, "profiles/tau/message-size-4");
  const zip = join(scratch, "run.zip");
  execFileSync("zip", ["-qr", zip, "."], { cwd: tau });
  const expected = JSON.parse(readFileSync(join(tau, "expected.json"))).top_flat_timers_summed_over_threads.TIME[0];
  const bench = await Workbench.visit(t, browser, server.url);
  for (const [path, name] of [
    [tau, "message-size-4"],
    [zip, "run.zip"],
    [join(corpus, "profiles/cube/blast-big-endian-64/profile.cubex"), "profile.cubex"],
  ]) {
    await bench.drop(path);
    await bench.ready(name);
    assert.ok((await bench.findings()).length > 0);
    await bench.openTab("profile");
    const [top] = await bench.table("flat");
    const [printed] = cliTable("flat", "profile", path);
    assert.deepEqual([top.name, top.calls], [printed.name, printed.calls]);
    assert.ok(
      Math.abs(top.exclusive / (name.endsWith("cubex") ? printed.exclusive : expected.exclusive / 1e6) - 1) < 1e-9,
    );
  }
});

test("rules apply as they are typed, hold in other views, and save as the command takes them", async (t) => {
  const run = writeScratch("run.folded", stacks(2));
  const bench = await Workbench.visit(t, browser, server.url);
  await bench.drop(run);
  await bench.ready("run.folded");
  await bench.openTab("map");
  await bench.page.type("#option-rules", "- {match: {name: '('}, set: {k: v}}");
  await bench.waitForText("[role=alert]", "line 1");
  await bench.page.$eval("#option-rules", (editor) => editor.select());
  await bench.page.keyboard.type("- {match: {within: '^(\\w+)::'}, set: {part: $1}}");
  await bench.waitForText('[data-table="entities"]', "Ice");
  await bench.ready();
  const entities = column(await bench.table("entities"), "part", "exclusive");
  assert.deepEqual(entities, { Ice: 10, "(unmapped)": 17 });

  const saved = await bench.downloaded(() => bench.click("Save rules.yaml"));
  const printed = cliTable("entities", "map", run, "--rules", writeScratch(saved.name, saved.content));
  assert.deepEqual(column(printed, "part", "exclusive"), entities);

  await bench.openTab("profile");
  assert.deepEqual(column(await bench.table("flat"), "name", "exclusive"), entities);
  const colour = await bench.page.$eval(
    '[data-table="flat"] tr:last-child .swatch',
    ({ style }) => style.backgroundColor,
  );
  assert.ok(await paints(bench, ".flame .canvas-stage canvas", colour), `no frame is ${colour}`);
  await bench.openTab("map");
  assert.ok(await paints(bench, ".picture canvas", colour), `no bar is ${colour}`);
  await bench.page.type("#find", "unmapped");
  await bench.waitForText(".chart-card header", "1 of 2 names match");
  await bench.ready();
  assert.ok(!(await paints(bench, ".picture canvas", colour)), "the bar that does not match is dimmed");
  await bench.page.click('.crumb [aria-label^="Remove: Find"]');
  await bench.click("Ice", '[data-table="entities"] a');
  await bench.ready();
  assert.ok(await paints(bench, ".picture canvas", colour), "the selected bar stays lit");
  await bench.openTab("profile");
  assert.match(await bench.text('[data-table="flat"] [aria-current]'), /^Ice/);
  await bench.page.click('.crumb [aria-label^="Remove: Mapped"]');
  await bench.waitForText('[data-table="flat"]', "MPI_Send");
  await bench.waitForText(".picked", "Ice::advect"); // part of a name will do
  await bench.page.evaluate(() => location.assign(location.hash.replace("region=Ice", "region=gone")));
  await bench.waitForText(".warnings", "Shown without --region");
});

test("the flame graph zooms and searches, its steps travel in a link, and names stay text", async (t) => {
  const bench = await Workbench.visit(t, browser, server.url);
  const { page } = bench;
  await bench.drop(writeScratch("run.folded", stacks(2)));
  await bench.ready("run.folded");
  await bench.openTab("check");
  await bench.waitForText(".notice", "needs more to go on");
  assert.match(await bench.text(".notice .command"), /perfloom archive add/);
  assert.equal(await page.$('.tabs > [data-status="failed"]'), null);
  await bench.openTab("profile");

  await page.keyboard.press("?");
  await bench.waitForText(".palette li", "Open a whole branch*");
  await page.keyboard.press("Escape");
  await bench.click("Ice::advect", '[data-table="flat"] a');
  await bench.waitForText(".picked", "Ice::advect");
  await bench.ready();
  await page.click('[data-table="callers"] [data-column="inclusive"] button');
  await page.click('[data-table="callers"] [data-column="inclusive"] button');
  await page.waitForSelector('[data-table="callers"] [aria-sort="ascending"]');
  assert.match(await bench.text('[data-table="callers"]'), /callermain.*Ice::advect callers above.*calleeMPI_Send/);
  await page.click('[data-table="callers"] .picked + tr a', { button: "right" });
  await bench.click("Drop it", ".menu button");
  await bench.waitForText(".reshaping", "Dropped: MPI_Send");
  await page.keyboard.press("u");
  await page.waitForSelector(".reshaping", { hidden: true });

  // The third row has the hostile name over 16 of the 27 samples, and then Ice::advect over 10.
  const advect = async () => {
    const { x, y, width } = await (await page.$(".flame .canvas-stage canvas")).boundingBox();
    return [x + (width * 21) / 27, y + 50];
  };
  await page.mouse.move(...(await advect()));
  assert.match(await bench.text(".canvas-tip"), /Ice::advect10 with its callees, 37% of the total2 without/);
  await page.mouse.click(...(await advect()), { button: "right" });
  await bench.click("Fold it", ".menu button");
  await bench.waitForText(".reshaping", "Folded: Ice::advect");
  await page.mouse.click(...(await advect()), { count: 2 }); // MPI_Send is there now, from 16 to 24
  await page.waitForFunction(() => /flame.at=0.592\d+_0.888\d+&flame.frame=/.test(location.hash));
  await bench.waitForText(".picked", "MPI_Send");
  await bench.ready();
  assert.match(await bench.text(".frame-details"), /^MPI_Send 8 /);

  await bench.share({}, ["names"]);
  assert.doesNotMatch(await bench.link("Put it in the link"), /advect|MPI_Send|flame\./);
  await page.keyboard.press("Escape");
  await bench.share({}, ["names"]);
  const other = await Workbench.visit(t, browser, await bench.link("Put it in the link"));
  await other.waitForText(".reshaping", "Folded: Ice::advect");
  await other.waitForText(".frame-details", "MPI_Send 8 ");
  await other.waitForText('[data-table="flat"] [aria-current]', "MPI_Send");
  await other.page.waitForSelector('[data-table="callers"] [data-column="inclusive"][aria-sort="ascending"]');
  await other.page.type("#find", "onerror");
  await other.waitForText(".flame .hint", "1 of 1 matching, 59.3%");
  await other.waitForText(".frame-details", HOSTILE);
  assert.equal(await other.page.$("main img"), null);

  const { content } = await bench.exported("HTML file");
  await other.goto(pathToFileURL(writeScratch("flame.html", content)).href);
  await other.waitForText(".reshaping", "Folded: Ice::advect");
});

test("a folder of runs becomes trials to compare", async (t) => {
  writeScratch("versions/before/run.folded", stacks(20));
  writeScratch("versions/after/run.folded", stacks(50));
  const bench = await Workbench.visit(t, browser, server.url);
  await bench.drop(join(scratch, "versions"));
  await bench.ready("2 trials");
  await bench.openTab("compare");
  assert.match((await bench.findings()).join("\n"), /Ice::advect/);
  await bench.page.waitForSelector(".flame .canvas-stage canvas");
});
