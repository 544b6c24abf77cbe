// Tables of runs in the page: roles, what-if sliders, further inputs, the metrics file and the samples.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { cliTable, perfloom, root, serveAndLaunch, writeScratch } from "./harness.mjs";
import { Workbench } from "./workbench.mjs";

const { server, browser } = await serveAndLaunch();

/** Power is 20 W, 30 W per instruction in a cycle, and 4,000 W per miss in a cycle. No name says that `drawn` is power. */
function plantedRuns(count, first = 0) {
  const lines = ["workload,seconds,cycles,instructions,cache_misses,drawn"];
  for (let i = first; i < first + count; i++) {
    const [perCycle, misses] = [0.5 + ((i * 7) % 11) / 10, (1 + ((i * 5) % 13)) / 1000];
    const counts = [1, perCycle, misses].map((rate) => Math.round(rate * 2e10));
    lines.push([`w${i}`, 10, ...counts, (20 + 30 * perCycle + 4000 * misses + (i % 3) / 10).toFixed(2)].join());
  }
  return `${lines.join("\n")}\n`;
}

/** WebAssembly and the processor may round sums differently. */
function assertSame(shown, expected, columns) {
  assert.ok(expected.length > 0);
  assert.equal(shown.length, expected.length);
  for (const [i, row] of expected.entries()) {
    for (const name of columns) {
      const close = Math.abs(shown[i][name] - row[name]) <= 1e-6 * Math.abs(row[name]);
      assert.ok(close, `${name} in row ${i} is ${shown[i][name]}, not ${row[name]}`);
    }
  }
}

const PICKER = 'select[aria-label="Role of drawn"]';

test("a changed role and a moved slider give the command's numbers, also through a link", async (t) => {
  const path = writeScratch("planted.csv", plantedRuns(24));
  const bench = await Workbench.visit(t, browser, server.url);
  await bench.drop(path);
  await bench.ready("planted.csv");
  await bench.openTab("runs");
  const picker = await bench.page.waitForSelector(PICKER);
  assert.equal(await picker.evaluate(({ value }) => value), "counter");
  const offered = await picker.evaluate(({ options }) => [...options].map(({ value }) => value.replace(" ", "-")));
  assert.throws(
    () => perfloom("runs", path, "--roles", "drawn=nonsense"),
    ({ stderr }) =>
      !assert.deepEqual(
        offered.sort(),
        stderr
          .split("there are")[1]
          .match(/[a-z-]+/g)
          .sort(),
      ),
  );
  await picker.select("power");
  await bench.openTab("model");

  await bench.page.focus('input[aria-label="Change in cache_misses"]');
  for (let step = 0; step < 4; step++) await bench.page.keyboard.press("ArrowLeft");
  await bench.waitForText("aside code", "cache_misses=-0.2");
  await bench.ready();
  const expected = cliTable("effects", "model", path, "--roles", "drawn=power", "--what-if", "cache_misses=-0.2");
  assertSame(await bench.table("effects"), expected, ["before", "after", "change"]);
  // Misses cost 28 W on average, so a fifth fewer save 5.6 W.
  const power = expected.find(({ target }) => target === "drawn");
  assert.ok(Math.abs(power.before - power.after - 5.6) < 0.6, JSON.stringify(power));

  await bench.share();
  const reader = await Workbench.visit(t, browser, await bench.link("Put it in the link"));
  await reader.ready();
  await reader.openTab("model");
  assertSame(await reader.table("effects"), expected, ["before", "after", "change"]);
  await reader.page.waitForSelector('[data-kind="scatter"] canvas');
  assert.equal(await reader.page.$(`${PICKER}, input[type=range]`), null);
});

test("another dropped table is predicted, and the metrics file adds a column", async (t) => {
  const [measured, planned] = [
    ["measured.csv", plantedRuns(24)],
    ["planned.csv", plantedRuns(3, 24)],
  ].map(([name, text]) => writeScratch(name, text.replace("drawn", "power_w")));
  const bench = await Workbench.visit(t, browser, server.url);
  await bench.drop(measured, planned);
  await bench.ready("measured.csv");
  await bench.page.select("select.input-name", "1");
  await bench.openTab("model");
  await bench.page.click('#option-predict [value="planned.csv"]');
  await bench.waitForText("aside code", "--predict planned.csv");
  const expected = cliTable("predictions", "model", measured, "--predict", planned);
  assertSame(await bench.table("predictions"), expected, ["predicted"]);

  await bench.openTab("runs");
  await bench.click("Columns", "summary");
  await bench.click("Use the example", ".field:has(#option-metrics) button");
  await bench.page.waitForSelector('th[data-column="cpi"]');
  assert.equal((await bench.table("runs"))[0].cpi, 2);
});

test("the samples of tables carry their credit or their label", async (t) => {
  const bench = await Workbench.visit(t, browser, `${server.origin}/#sample=mummi`);
  await bench.ready("mummi");
  assert.match(await bench.text(".sample-note"), /Wu, Taylor.*divide by the optimised value/);
  await bench.openTab("scaling");
  await bench.page.waitForSelector('[data-kind="curve"] canvas');
  const tables = ["baseline", "optimised"].map((name) => join(root, `samples/tables/mummi-${name}.csv`));
  assertSame(await bench.table("predictions"), cliTable("predictions", "scaling", ...tables), ["predicted", "low"]);

  await bench.goto(`${server.origin}/#sample=synthetic-counters&view=advise`);
  await bench.ready("synthetic");
  assert.match(await bench.text(".warnings"), /synthetic: it was generated/);
});

test("the clock of a power log can be set", async (t) => {
  const log = "timestamp,system_w\n2024-03-01 10:00:00,100\n2024-03-01 10:00:01,100\n2024-03-01 10:00:02,100\n";
  const bench = await Workbench.visit(t, browser, server.url);
  await bench.drop(writeScratch("meter.csv", log));
  await bench.ready("meter.csv");
  await bench.openTab("energy");
  await bench.page.type('[name="power-clock"]', "UTC+2\n");
  await bench.waitForText("aside code", "UTC+2");
  await bench.page.waitForSelector('[data-kind="curve"] canvas');
});
