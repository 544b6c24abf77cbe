// Access: axe-core over every view and dialog in both themes, the keyboard alone, terms and presentation mode.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { test } from "node:test";
import { serveAndLaunch, writeScratch } from "./harness.mjs";
import { plantedTrace, Workbench } from "./workbench.mjs";

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");
const run = writeScratch("run.folded", "main 1\nmain;solve 2\nmain;solve;dot 8\nmain;setup;dot 4\nmain;setup;read 5\n");

const { server, browser } = await serveAndLaunch();

async function auditor(t) {
  const bench = await Workbench.visit(t, browser, server.url);
  await bench.page.evaluate(AXE);
  const found = [];
  const audit = async (place) => {
    const violations = await bench.page.evaluate(async () => {
      const all = [];
      // A theme changes only colours, so the second needs only the rules about them.
      for (const [theme, runOnly] of [["dark", ["color-contrast", "link-in-text-block"]], ["light"]]) {
        document.documentElement.dataset.theme = theme;
        const { violations } = await axe.run({ resultTypes: ["violations"], ...(runOnly && { runOnly }) });
        for (const { id, impact, nodes } of violations)
          if (["serious", "critical"].includes(impact)) all.push(`${theme}: ${id}: ${nodes[0].html}`);
      }
      return all;
    });
    found.push(...violations.map((violation) => `${place}, ${violation}`));
  };
  return { bench, audit, found };
}

async function goTo({ page }, fragment, selector) {
  await page.evaluate(() => location.assign("#"));
  await page.waitForSelector(".welcome");
  await page.evaluate((fragment) => location.assign(fragment), fragment);
  await page.waitForSelector(selector);
}

test("axe-core finds nothing serious in any view or dialog, in either theme", async (t) => {
  const { bench, audit, found } = await auditor(t);
  const { page } = bench;
  const seen = new Set();
  const auditViews = async (input) => {
    await bench.ready();
    await audit(`findings of ${input}`);
    for (const id of await page.$$eval("[data-tab]", (tabs) => tabs.map(({ dataset }) => dataset.tab))) {
      if (seen.has(id)) continue;
      seen.add(id);
      await bench.openTab(id);
      await audit(id);
    }
  };
  const auditDialog = async (button) => {
    await bench.click(button);
    await page.waitForSelector('dialog[open]:not(:has([aria-busy="true"]))');
    await audit(button);
    await page.keyboard.press("Escape");
    await page.waitForSelector("dialog", { hidden: true });
  };

  await page.click(".recipes summary");
  await audit("first screen");
  await auditDialog("Open a link");
  for (const algorithm of ["teiresias", "cart"]) {
    await goTo(bench, `#view=${algorithm}&${algorithm}.step=4`, '.walk[aria-busy="false"]');
    await audit(algorithm);
  }
  for (const sample of [
    "late-rank-before",
    "false-sharing-before",
    "synthetic-counters",
    "synthetic-history",
    "mummi",
  ]) {
    await goTo(bench, `#sample=${sample}&region=main&accessmap.box=0_64_0_2`, ".tabs");
    await auditViews(sample);
  }

  await bench.drop(
    writeScratch("cut.folded", "main 1\nmain;solve 2\nmain;sol"),
    writeScratch("trace.csv", plantedTrace()),
  );
  await page.waitForSelector(".input-links");
  await auditViews("two inputs");
  await page.click(".more-views summary");
  await audit("more views");
  await page.keyboard.press("Escape");
  await auditDialog("warning");
  await auditDialog("Share");
  await page.keyboard.press("?");
  await page.waitForSelector(".palette");
  await audit("palette");
  await page.keyboard.press("Escape");
  await bench.click("Add to library");
  await bench.fill("tags", "nightly");
  await audit("add to library");
  await bench.click("Add", "dialog button");
  await bench.click("Show the library");
  await page.waitForSelector("[data-trial]");
  await audit("library");
  await bench.drop(writeScratch("empty.csv", ""));
  await page.waitForSelector("[role=alert]");
  await audit("error");
  await goTo(bench, "#v=1", "[data-lesson]");
  await page.click('[data-lesson="late-senders"]');
  await page.waitForSelector(".lesson");
  while (!(await page.$(".question"))) await bench.click("Next", ".lesson footer button");
  await page.waitForSelector(".question button:enabled");
  await page.click('.question [name="answer"]');
  await page.keyboard.type("99\n");
  await page.waitForSelector(".verdict");
  await audit("lesson");
  assert.deepEqual(found, []);

  await page.evaluate(() => document.querySelector("main").append(document.createElement("button")));
  await audit("a button with no name");
  assert.match(found.join(), /button-name/);
});

async function tabTo({ page }, selector, text = "") {
  const isThere = (selector, text) =>
    document.activeElement.matches(selector) && document.activeElement.textContent.includes(text);
  for (let presses = 0; !(await page.evaluate(isThere, selector, text)); presses++) {
    assert.ok(presses < 150, `Tab never reaches ${selector} ${text}`);
    await page.keyboard.press("Tab");
  }
}

async function press({ page }, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

test("a file is opened, explored and shared by keyboard alone", async (t) => {
  const bench = await Workbench.visit(t, browser, server.url);
  const { page } = bench;
  const chooser = page.waitForFileChooser(); // first, so that the browser has heard of it before the key comes
  await tabTo(bench, "button", "Open files");
  await press(bench, "Enter");
  await (await chooser).accept([run]);
  await bench.ready("run.folded");
  await press(bench, "?");
  await page.waitForSelector(".palette");
  await page.keyboard.type("go prof\n");
  await page.waitForSelector(".flame");

  // The heaviest call comes first: all, main, solve, dot.
  const described = (pattern) => bench.waitForText(".frame-details", pattern);
  const reshape = async (item, step) => {
    await press(bench, "m");
    await tabTo(bench, ".menu button");
    await press(bench, ...Array(item).fill("ArrowDown"), "Enter");
    await bench.waitForText(".reshaping", step);
  };
  const down = (levels) => press(bench, ...Array(levels).fill("ArrowDown"));
  const undo = async () => {
    await press(bench, "u");
    await page.waitForSelector(".reshaping", { hidden: true });
  };
  await tabTo(bench, ".flame .canvas-stage canvas");
  await down(4);
  await described("dot 8 ");
  await reshape(0, "Focused on: dot");
  await down(2);
  await described("dot 12 ");
  await undo();
  await down(4);
  await reshape(2, "Dropped: dot");
  await down(2);
  await described("main 8 ");
  await undo();
  await down(3);
  await reshape(1, "Folded: solve");
  await down(2);
  await described("main 20 ");
  await down(1);
  await press(bench, "ArrowRight");
  await described("dot 8 ");

  const treeRows = (count) =>
    page.waitForFunction((count) => document.querySelectorAll(".twisty").length === count, {}, count);
  await tabTo(bench, ".fold", "Call tree");
  await press(bench, "Enter");
  await treeRows(6);
  await tabTo(bench, ".twisty");
  await press(bench, "ArrowDown", "ArrowLeft");
  await treeRows(5);
  await press(bench, "ArrowLeft", "ArrowLeft");
  await treeRows(1);
  await press(bench, "*");
  await treeRows(6);

  await page.keyboard.down("Control");
  await press(bench, "s");
  await page.keyboard.up("Control");
  await page.waitForSelector('.share[aria-busy="false"]');
  await tabTo(bench, "dialog button", "link");
  await press(bench, "Enter");
  const link = await (await page.waitForSelector('dialog [name="link"]')).evaluate(({ value }) => value);
  const reader = await Workbench.visit(t, browser, link);
  assert.deepEqual((await reader.table("flat"))[0].exclusive, 12);
});

test("terms explain themselves by hover, focus and touch, and presentation mode is larger and remembered", async (t) => {
  const bench = await Workbench.visit(t, browser, `${server.url}#sample=late-rank-before`);
  const { page } = bench;
  await bench.ready();
  assert.match((await bench.findings())[0], /rank 2 makes others wait/, "a sample's question is answered first");
  const term = await page.waitForSelector("abbr");
  const meaning = await term.evaluate(({ dataset }) => dataset.meaning);
  for (const how of ["hover", "focus", "tap"]) {
    await term[how]();
    await bench.waitForText("[role=tooltip]", meaning);
    await press(bench, "Escape");
    await page.waitForSelector("[role=tooltip]", { hidden: true });
  }
  await bench.openTab("profile");
  await page.focus('[data-column="exclusive"] button');
  await bench.waitForText("[role=tooltip]", "self time");

  const sizes = () =>
    page.evaluate(() => [
      Number.parseFloat(getComputedStyle(document.body).fontSize),
      ...[".flame .canvas-stage canvas", ".picture"].map((selector) => document.querySelector(selector).clientHeight),
    ]);
  const usual = await sizes();
  await press(bench, "z");
  await page.reload();
  await page.waitForSelector('[aria-label="Presentation mode"][aria-pressed="true"]');
  await page.waitForSelector(".picture");
  for (const [index, size] of (await sizes()).entries()) assert.ok(size > 1.3 * usual[index], `${size} of ${usual}`);
});
