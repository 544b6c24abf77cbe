// A profile, a timeline, a memory trace and a history, dropped together.
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { cliTable, perfloom, root, scratch, serveAndLaunch, writeScratch } from "./harness.mjs";
import { Workbench } from "./workbench.mjs";

const { server, browser } = await serveAndLaunch();

const FILES = [
  "samples/traces/false-sharing-before.parquet",
  "formats/testdata/profiles/ipm/full/halo.ipm.xml",
  "samples/traces/late-rank-before.parquet",
  "samples/histories/synthetic-history.tar.gz",
].map((path) => {
  cpSync(join(root, path), join(scratch, basename(path)));
  return basename(path);
});
const [TRACE, PROFILE, TIMELINE, HISTORY] = FILES;

const listed = (bench) =>
  bench.page.$$eval(".ranked > li", (cards) =>
    cards.map((card) => [card.querySelector(".from").textContent, card.querySelector(".finding-text").textContent]),
  );

async function goTo(bench, input, view) {
  await bench.click(input, ".input-links a");
  await bench.waitForText(".input-links [aria-current]", input);
  await bench.openTab(view);
}

test("four kinds of input make one workspace", async (t) => {
  const bench = await Workbench.visit(t, browser, server.url);
  const { page } = bench;
  await bench.drop(...FILES.map((name) => join(scratch, name)));
  const report = JSON.parse(perfloom("report", ...FILES, "--format", "json"));
  const expected = report.ranking.map(({ section, finding }) => {
    const { subject, findings } = report.sections[section];
    return [subject, findings[finding].text.replaceAll("`", "")];
  });

  await t.test("findings are ranked as in the terminal", async () => {
    await bench.ready(HISTORY);
    assert.deepEqual(await listed(bench), expected);
    await bench.waitForText(".overview code", `perfloom report ${FILES.join(" ")}`);
    const problems = await page.$$eval('[data-kind="problem"] .from', (all) => all.map((e) => e.textContent));
    assert.deepEqual([...new Set(problems)].sort(), [TRACE, PROFILE, TIMELINE, `${HISTORY} (80 trials)`]);
  });

  await t.test("a finding leads to its evidence, in its own input", async () => {
    await bench.click("Evidence in", `.ranked > li:nth-child(${expected.findIndex(([from]) => from === TRACE) + 1}) a`);
    await bench.waitForText("aside code", `perfloom locality ${TRACE}`);
    await page.waitForSelector('[data-name="advice"]:focus');
  });

  await t.test("a selection carries to where it makes sense, and steps back", async () => {
    await goTo(bench, TIMELINE, "profile");
    const tabsPlace = () => page.$eval(".tabs", ({ offsetTop, offsetHeight }) => [offsetTop, offsetHeight]);
    const unselected = await tabsPlace();
    for (const option of ["all.to=2", "all.ranks=3"]) {
      await page.evaluate((option) => location.assign(`${location.hash}&${option}`), option);
      await bench.waitForText("aside code", `--${option.slice(4).replace("=", " ")}`);
    }
    assert.deepEqual(await tabsPlace(), unselected);
    await bench.openTab("timeline");
    await bench.waitForText("aside code", "--ranks 3 --to 2");

    await goTo(bench, PROFILE, "profile"); // which has two ranks and no times
    await bench.waitForText("main", "Shown without --ranks");
    assert.doesNotMatch(await bench.text("aside code"), /--ranks|--to/);
    assert.equal((await bench.table("flat"))[0].exclusive, cliTable("flat", "profile", PROFILE)[0].exclusive);

    assert.match(await bench.text(".crumbs"), /Time start to 2 s \(not used here\).*Ranks 3/);
    await bench.click("Time", ".crumb a");
    await page.waitForFunction(() => !location.hash.includes("ranks") && location.hash.includes("all.to"));
    await bench.click("Everything", ".crumbs a");
    await page.waitForSelector(".crumbs", { hidden: true });
  });

  await t.test("the list holds still under the pointer", async () => {
    await bench.click("Findings", ".tabs a");
    await bench.ready();
    const topmost = async () => (await listed(bench))[0];
    await page.hover(".ranked > li");
    // Without its advice the trace loses the top place, and it regains that only once the pointer has left.
    await page.evaluate(() => location.assign(`${location.hash}&locality.tries=0`));
    await page.waitForFunction((name) => document.querySelector(".ranked .from").textContent !== name, {}, TRACE);
    await bench.ready();
    const held = await topmost();
    await page.goBack();
    await bench.waitForText(".ranked .finding-text", expected[0][1]);
    assert.deepEqual(await topmost(), held);
    await page.mouse.move(0, 0);
    await bench.waitForText(".ranked > li:first-child", expected[0][1]);
  });

  await t.test("sharing covers every input", async () => {
    await goTo(bench, PROFILE, "profile");
    await bench.share();
    const { content } = await bench.exported("Report file");
    await page.keyboard.press("Escape");
    await bench.drop(writeScratch("shared.msgpack", content));
    await page.waitForSelector(".provenance");
    assert.deepEqual(await listed(bench), expected);
  });
});

test("a second run can be compared with the open one, even under the same name", async (t) => {
  const bench = await Workbench.visit(t, browser, server.url);
  await bench.drop(writeScratch("old/run.folded", "main;solve 100\nmain;read 100\n"));
  await bench.ready("run.folded");
  await bench.drop(writeScratch("new/run.folded", "main;solve 300\nmain;read 100\n"));
  await bench.waitForText(".notice button", "Add to one workspace");
  await bench.click("Compare the two");
  await bench.waitForText('[data-tab="compare"][aria-current]', "");
  await bench.ready();
  assert.match((await bench.findings())[0], /solve.* from 100.* to 300/);
});
