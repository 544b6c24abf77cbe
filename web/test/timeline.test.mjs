// The timeline view. In the fixture, rank 0 runs main for 200 µs, and writes from 150 to 160 and from 170 to 172.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { root, serveAndLaunch, writeScratch } from "./harness.mjs";
import { Workbench } from "./workbench.mjs";

const CANVAS = ".timeline-frame canvas";
const GUTTER = 150;
/** From the top of the canvas to the middle of rank 0's second level. */
const CALLS_Y = 51;

const { server, browser } = await serveAndLaunch();

async function openTimeline(t, path = join(root, "formats/testdata/timelines/otf2/two-ranks"), name = "two-ranks") {
  const bench = await Workbench.visit(t, browser, server.url);
  await bench.page.setViewport({ width: 1280, height: 900 });
  await bench.drop(path);
  await bench.ready(name);
  await bench.openTab("tracks");
  return bench;
}

/** Waits until this range of microseconds is drawn. */
const showing = ({ page }, from, to) =>
  page.waitForFunction(
    (selector, from, to) => {
      const shown = document.querySelector(selector)?.dataset;
      return shown?.current === "true" && Math.abs(shown.from * 1e6 - from) + Math.abs(shown.to * 1e6 - to) < 0.5;
    },
    { polling: 20 },
    CANVAS,
    from,
    to,
  );

const pointAt = ({ page }, micros, y) =>
  page.$eval(
    CANVAS,
    (canvas, seconds, y, gutter) => {
      const [{ left, top, width }, { from, to }] = [canvas.getBoundingClientRect(), canvas.dataset];
      return [left + gutter + ((seconds - from) / (to - from)) * (width - gutter), top + y];
    },
    micros / 1e6,
    y,
    GUTTER,
  );

const colourAt = async (bench, micros, y) =>
  bench.page.$eval(
    CANVAS,
    (canvas, [x, y]) => {
      const { left, top } = canvas.getBoundingClientRect();
      return canvas
        .getContext("2d")
        .getImageData(x - left, y - top, 1, 1)
        .data.join();
    },
    await pointAt(bench, micros, y),
  );

test("an OTF2 folder zooms, finds and selects, and the other views follow", async (t) => {
  const bench = await openTimeline(t);
  const { keyboard, mouse } = bench.page;
  await showing(bench, 0, 200);
  await keyboard.press("w");
  await showing(bench, 33.33, 166.67);
  await keyboard.press("d");
  await showing(bench, 53.33, 186.67);
  await bench.page.waitForFunction(() => location.hash.includes("tracks.at=0.0000533"));
  await bench.waitForText(".crumb", "Zoom 53.33 µs to 186.7 µs");

  await mouse.click(...(await pointAt(bench, 155, CALLS_Y)));
  await bench.waitForText('[data-details="span"]', "duration10 µs");
  assert.match(await bench.text('[data-details="span"]'), /message size[\d.]+ (Ki)?B/);
  await keyboard.press(".");
  await bench.waitForText('[data-details="span"]', "duration2 µs");
  await keyboard.press("f");
  await showing(bench, 169.9, 172.1);
  await bench.waitForText(".crumb", "Zoom 169.9 µs");
  await bench.page.click('.crumb [aria-label^="Remove: Zoom"]');
  await showing(bench, 0, 200);

  await mouse.move(...(await pointAt(bench, 145, 30)));
  await mouse.down();
  await mouse.move(...(await pointAt(bench, 180, CALLS_Y)));
  await mouse.up();
  await bench.waitForText('[data-details="box"] tr', "write12 µs");

  await (await bench.page.$("#find")).type("mpi_wait");
  await bench.waitForText(".timeline [role=status]", "1 of 4");
  await bench.waitForText('[data-details="span"]', "late sender: 15 µs for Rank 0");
  await bench.page.waitForFunction(() => location.hash.includes("tracks.span=1_"));
  await keyboard.press("Enter");
  await bench.waitForText(".timeline [role=status]", "2 of 4");
  for (const _ of "mpi_wait") await keyboard.press("Backspace");
  await bench.openTab("profile");
  assert.deepEqual(
    (await bench.table("flat")).map(({ name }) => name),
    ["main", "write"],
  );
  assert.match(await bench.text('[data-table="flat"] [aria-current]'), /^write/);

  // From 165 to 180 µs, only the second write counts.
  const { x, y, width } = await (await bench.page.$(".range-picker canvas")).boundingBox();
  await mouse.move(x + (width * 145) / 200, y + 10);
  await mouse.down();
  await mouse.move(x + (width * 165) / 200, y + 10);
  await mouse.up();
  await bench.waitForText(".crumb", "Time 16");
  await bench.ready();
  assert.equal((await bench.table("flat")).find(({ name }) => name === "write").calls, 1);
});

test("a mapping recolours it, a wait leads to it, and a shared link still zooms", async (t) => {
  const bench = await openTimeline(t);
  await showing(bench, 0, 200);
  const colours = async (of) => [await colourAt(of, 105, CALLS_Y - 7), await colourAt(of, 135, CALLS_Y - 7)];
  const [broadcast, wait] = await colours(bench);
  assert.notEqual(broadcast, wait);
  await bench.page.evaluate(() => {
    location.hash += `&all.rules=${encodeURIComponent("[{match: {name: ^MPI_}, set: {part: talking}}]")}`;
  });
  await bench.waitForText(".timeline-legend", "talking");
  await bench.page.waitForFunction(() => new Promise(requestAnimationFrame));
  await showing(bench, 0, 200);
  const mapped = await colours(bench);
  assert.equal(mapped[0], mapped[1]);
  assert.notEqual(mapped[0], await colourAt(bench, 155, CALLS_Y - 7));

  await bench.openTab("timeline");
  await bench.click("5 µs", '[data-table="longest_waits"] a');
  await showing(bench, 4.25, 20.75);

  await bench.share();
  const other = await Workbench.visit(t, browser, await bench.link("Put it in the link"));
  await other.waitForText(".timeline", "This is a summary");
  await showing(other, 4.25, 20.75);
  await other.click("Show everything");
  await showing(other, 0, 200);
  await other.page.keyboard.press("w");
  await showing(other, 33.33, 166.67);
  assert.deepEqual(await colours(other), mapped);
});

test("thousands of ranks start as a heat map, and a click opens one", async (t) => {
  const events = Array.from({ length: 2000 }, (_, pid) => ({
    ph: "X",
    name: "<b>solve",
    pid,
    tid: 0,
    ts: 0,
    dur: pid < 1000 ? 50 : 100,
  }));
  const bench = await openTimeline(t, writeScratch("many.json", JSON.stringify(events)), "many.json");
  await showing(bench, 0, 100);
  assert.equal(await colourAt(bench, 25, 100), await colourAt(bench, 75, 500));
  assert.notEqual(await colourAt(bench, 25, 100), await colourAt(bench, 75, 100));
  await bench.page.mouse.click(...(await pointAt(bench, 75, 500)));
  await bench.waitForText(".timeline-legend", "<b>solve");
  await bench.page.waitForFunction(() => document.querySelector(".timeline-frame").scrollTop > 25_000);
});
