// The history sample in the page: splitting, comparing at a change, trying a ruleset, and sharing all that.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { cliTable, root, serveAndLaunch, writeScratch } from "./harness.mjs";
import { Workbench } from "./workbench.mjs";

const { server, browser } = await serveAndLaunch();

const SAMPLE = join(root, "samples/histories/synthetic-history.tar.gz");
const RULES = "regions: remesh\nrelative: 20%\n";

const marked = (bench, key) => bench.page.$$eval(`[data-${key}]`, (all, key) => all.map((e) => e.dataset[key]), key);

/** WebAssembly and the processor may round sums differently. */
async function assertCommandGives(bench, table, columns, flags) {
  const brief = (rows) => rows.map((row) => columns.map((name) => row[name]?.toPrecision?.(8) ?? row[name]));
  const expected = cliTable(table, "panorama", SAMPLE, ...flags).slice(0, 12);
  assert.ok(expected.length > 0);
  assert.deepEqual(brief(await bench.table(table)), brief(expected));
}

test("the panorama splits, compares and tries a ruleset as the command does, also through a link", async (t) => {
  const bench = await Workbench.visit(t, browser, `${server.origin}/#sample=synthetic-history`);
  const { page } = bench;
  await bench.ready("80 trials");
  assert.match(await bench.text(".sample-note"), /synthetic/);
  assert.match((await bench.findings())[0], /The total .* worse.*remesh/);
  await bench.openTab("panorama");
  assert.deepEqual((await marked(bench, "series")).slice(0, 3), ["(total)", "solve_pressure", "advect"]);
  await page.hover('[data-change="2"] .arrow');
  assert.match(await bench.text(".run-tip"), /^[0-9a-f]{7} 2026-03-2[78]/);

  const picture = await bench.downloaded(() => bench.click("PNG"));
  assert.equal(picture.content.readUInt32BE(16), 2 * (await page.$eval(".panorama", ({ offsetWidth }) => offsetWidth)));

  // The new compiler explains the change in advect.
  assert.ok(await page.$('[data-series="advect"] .change'));
  await page.select("#option-split", "compiler");
  await bench.waitForText(".legend", "gcc 14");
  await bench.ready();
  assert.equal((await marked(bench, "split")).length, 3);
  assert.equal(await page.$('[data-series="advect"] .change'), null);

  await page.click('[data-series="(total)"] [data-change="2"] .arrow');
  await bench.waitForText(".comparison h2", "change 2");
  await page.focus('table[data-table="changes"] a');
  await page.keyboard.press("Enter");
  await bench.waitForText(".comparison h2", "change 1");
  assert.match(page.url(), /panorama\.change=1/);

  await page.type("#option-ruleset", "relative: twenty");
  await bench.waitForText("[role=alert]", "line 1");
  await page.$eval("#option-ruleset", (editor) => editor.select());
  await page.type("#option-ruleset", RULES);
  await bench.waitForText(".finding-text", "would have flagged");
  await page.waitForFunction(() => location.hash.includes("20%25%0A"));
  await bench.ready();
  const saved = await bench.downloaded(() => bench.click("Save check.yaml"));
  assert.equal(saved.content.toString(), RULES);
  const flags = ["--split", "compiler", "--change", "1", "--ruleset", writeScratch(saved.name, saved.content)];

  const assertShown = async (shown) => {
    await assertCommandGives(shown, "changes", ["series", "split", "before", "after", "to_commit"], flags);
    await assertCommandGives(shown, "compared_regions", ["name", "before", "after"], flags);
    await assertCommandGives(shown, "flagged", ["commit", "region", "value", "verdict"], flags);
    const crosses = (name) => shown.page.$eval(`[data-series="${name}"] g:has(.regressed[d^=M])`, () => true);
    assert.ok(await crosses("remesh"));
    await assert.rejects(crosses("advect"));
  };
  await assertShown(bench);

  await bench.share();
  const reader = await Workbench.visit(t, browser, await bench.link("Put it in the link"));
  await reader.openTab("panorama");
  await assertShown(reader);
  await reader.page.type("#find", "mpi_");
  await reader.waitForText(".legend", "2 of 8 series");
  assert.deepEqual(await marked(reader, "series"), ["MPI_Allreduce", "MPI_Sendrecv"]);
});
