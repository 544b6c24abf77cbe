// From a recorded sample to its named fault, and the views that lead there.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { cliTable, root, serve, serveAndLaunch, writeScratch } from "./harness.mjs";
import { Workbench } from "./workbench.mjs";

const { server, browser } = await serveAndLaunch();

function faultLine(program) {
  const lines = readFileSync(join(root, "samples/programs", program, "before.c"), "utf8").split("\n");
  return `before.c:${lines.findIndex((line) => line.includes("fault:")) + 1}`;
}

async function withSample(t, name) {
  const bench = await Workbench.visit(t, browser, server.url);
  await bench.page.click(`[data-sample="${name}"]`);
  await bench.ready(name);
  return bench;
}

for (const [program, fault] of [
  ["false-sharing", /falsely shared/],
  ["serial-init", /first to touch/],
]) {
  test(`${program}: the top finding names the fault's line, and the fix removes it`, async (t) => {
    const bench = await withSample(t, `${program}-before`);
    const [top] = await bench.findings();
    assert.match(top, fault);
    assert.ok(top.includes(faultLine(program)), top);
    await bench.click("after the fix");
    await bench.ready(`${program}-after`);
    assert.doesNotMatch((await bench.findings()).join("\n"), fault);
  });
}

test("choosing an object narrows the other views, as --object does", async (t) => {
  const rows = Array.from({ length: 96 }, (_, i) => `${i % 2},W,${(i < 64 ? 0x10000 : 0x80000) + (i % 64) * 64}`);
  const trace = writeScratch("named/trace.csv.gz", gzipSync(`thread,op,address\n${rows.join("\n")}\n`));
  writeScratch(
    "named/allocations.csv",
    `seq,thread,address,size,site\n0,0,${0x10000},4096,grid\n0,0,${0x80000},4096,halo\n`,
  );
  const served = await serve([trace]);
  t.after(served.stop);
  const bench = await Workbench.visit(t, browser, served.url);
  await bench.ready("trace.csv");
  await bench.openTab("locality");
  await bench.click("halo", '[data-table="objects"] a');
  await bench.ready();
  await bench.openTab("placement");
  const policies = await bench.table("policies");
  // Thread 1 makes half of the 32 accesses to halo.
  assert.equal(policies.find(({ policy }) => policy === "host").remote, 16);
  assert.deepEqual(policies, cliTable("policies", "placement", trace, "--cache", "512KiB", "--object", "halo"));
});

test("the address map zooms, and travels in a link", async (t) => {
  const bench = await withSample(t, "column-order-before");
  await bench.openTab("accessmap");
  const picture = (from) => from.page.$eval(".map-frame canvas", (canvas) => canvas.toDataURL());
  const whole = await picture(bench);
  await bench.page.keyboard.press("b");
  const trace = join(root, "samples/traces/column-order-before.parquet");
  const count = (...flags) =>
    cliTable("rows", "accessmap", trace, ...flags)
      .reduce((sum, { accesses }) => sum + accesses, 0)
      .toLocaleString("en-US");
  await bench.waitForText('[data-details="box"] h3', `${count()} accesses, from 0% to 100%`);
  await bench.page.evaluate(() => location.assign(location.hash.replace("box=0_128", "box=0_64")));
  await bench.waitForText('[data-details="box"] h3', `${count("--to", "0.5")} accesses, from 0% to 50%`);
  await bench.page.keyboard.press("Escape");
  await bench.page.waitForSelector(".drawer", { hidden: true });
  await bench.page.keyboard.press("w"); // on its own tab, the map needs no focus
  await bench.page.waitForFunction(() => location.hash.includes("accessmap."));
  await bench.ready();
  assert.notEqual(await picture(bench), whole);

  await bench.share();
  const other = await Workbench.visit(t, browser, await bench.link("Put it in the link"));
  await other.ready();
  await other.openTab("accessmap");
  assert.ok((await picture(other)).length > 5000);
});
