// Lessons as a class takes them: offline, from one file, and dropped on the page or served by a lecturer.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { launch, perfloom, root, scratch, serve, writeScratch } from "./harness.mjs";
import { Workbench } from "./workbench.mjs";

const FIXTURE = join(root, "web/test/testdata/lesson-v1");
const VERSION_1 = readFileSync(join(FIXTURE, "amdahl.md"), "utf8");
const RUNS = join(FIXTURE, "runs.csv");

// A right and a wrong answer for each step. The right ones follow from the programs in samples/programs,
// the formulas of the synthetic data, and the MuMMI paper's figure.
const ANSWERS = {
  strides: [
    [`${72 * 8} B`, "8"],
    [`${(8 / 64) * 100}%`, "100%"],
    [(2 * 600 * 72) / 8, "86,400"],
  ],
  "struct-layout": [
    [8 / 64, "37.5%"],
    ["67", "33%"],
    [2000 * 13, "78000"], // a line for each particle, in the fill and in 12 steps
  ],
  "false-sharing": [
    [0, 4],
    ["false", "true"],
    [4 + 3, 4],
  ],
  "first-touch": [
    [((27648 * 64) / 4096 / 3) * 2, 144],
    ["85,7 %", "80%"], // six of seven
    [0, 1],
  ],
  "message-sizes": [
    [16 * 8, "128 KiB"],
    ["latency-bound", "bandwidth-bound"],
    [20 * 3 * 2, 240], // steps, fields and sides
  ],
  "late-senders": [
    [], // only to look at
    [`rank ${32 / 16}`, 0],
    ["update_cells()", "MPI_Sendrecv"],
    ["100%", "63%"],
  ],
  "task-mapping": [
    ["rank 1", 0],
    ["React", "advect"],
    [1, 0.57],
  ],
  energy: [
    ["dense", "stencil"],
    ["stencil", "dense"],
    ["−15.5%", "-18.35%"],
  ],
  "regression-hunt": [
    ["f3e9ed9", "a77ed5c"], // commits 26 and 25
    ["50%", "118%"], // twice as long on half the ranks
    [40, 26],
  ],
};

let browser;
before(async () => {
  browser = await launch();
});
after(() => browser.close());

async function atStep(bench, step) {
  const panel = await bench.page.waitForSelector(
    `.lesson[data-step="${step}"]:is([data-status="ready"], [data-status="mistake"])`,
  );
  assert.equal(await panel.evaluate(({ dataset }) => dataset.status), "ready", await bench.text(".lesson-body"));
}

/** Returns the verdict's text. */
async function answer({ page }, value) {
  const field = await page.$('.question input[type="text"]');
  if (field) {
    await field.evaluate((input) => input.select());
    await page.keyboard.sendCharacter(String(value));
  } else {
    await page.focus(`.question input[value="${value}"]`);
    await page.keyboard.press("Space");
  }
  await page.waitForFunction(() => !document.querySelector(".question .verdict"), { polling: 20 });
  await page.keyboard.press("Enter");
  return (await page.waitForSelector(".question .verdict")).evaluate((verdict) => verdict.textContent);
}

async function finish(bench, name, answers, first = 1) {
  for (const [index, [right, wrong]] of answers.entries()) {
    const place = `${name}, step ${index + first}`;
    await atStep(bench, index + first);
    if (right !== undefined) {
      assert.match(await answer(bench, wrong), /^Not quite\. \S/, place);
      assert.equal(await bench.page.$(".question ~ .prose"), null, place);
      assert.match(await answer(bench, right), /^Right\./, place);
    }
    if (index < answers.length - 1) await bench.click("Next", ".lesson footer button");
  }
}

test("every lesson can be finished with the server stopped, and rejects wrong answers", async (t) => {
  const server = await serve();
  const bench = await Workbench.visit(t, browser, server.url, { offline: true });
  await bench.page.waitForSelector('.offline[data-ready="true"]');
  await server.stop();
  await bench.page.reload();
  await bench.page.waitForSelector("[data-lesson]");
  const offered = await bench.page.$$eval("[data-lesson]", (all) => all.map(({ dataset }) => dataset.lesson));
  assert.deepEqual(offered, Object.keys(ANSWERS));
  assert.deepEqual(readdirSync(join(root, "samples/lessons")).sort(), offered.map((name) => `${name}.md`).sort());

  await bench.page.click("[data-lesson]");
  for (const [name, answers] of Object.entries(ANSWERS)) {
    await finish(bench, name, answers);
    await bench.page.waitForSelector("main [data-evidence]");
    assert.match(await bench.text(".score"), /Lesson finished/, name);
    await bench.click("", ".score a");
  }
  await bench.page.waitForSelector(".lesson-list");
  assert.equal((await bench.page.$$('.lesson-number[data-passed="true"]')).length, offered.length);
});

test("a step's link opens in the single file, and its check does not follow the student's options", async (t) => {
  const file = join(scratch, "class.html");
  perfloom("site", "--single", "-o", file);
  const bench = await Workbench.visit(t, browser, `${pathToFileURL(file)}#lesson=task-mapping&step=2&v=1`);
  await atStep(bench, 2);
  assert.equal((await bench.table("entities"))[0].task, "react");
  const widthOf = (selector) => bench.page.$eval(selector, ({ offsetWidth }) => offsetWidth);
  assert.equal(await widthOf("[data-evidence]"), await widthOf(".analysis"), "the evidence has all the room there is");
  await bench.page.evaluate(() => {
    location.hash = location.hash.replace("all.ranks=1", "all.ranks=0");
  });
  await bench.waitForText(".command", "--ranks 0");
  await finish(bench, "task-mapping", [["react", "advect"]], 2);
});

const FIXTURE_ANSWERS = [
  [`${(120 / 30 / 8) * 100}%`, "53%"],
  ["true", "false"],
];

test("a dropped version 1 lesson opens, stays text and follows its data; a mistake names its line", async (t) => {
  const server = await serve();
  t.after(server.stop);
  const bench = await Workbench.visit(t, browser, `${server.url}#lesson=amdahl&v=1`);
  await bench.waitForText(".notice", "Open the lesson “amdahl”");
  await bench.drop(FIXTURE);
  await atStep(bench, 1);
  assert.match(await bench.text(".lesson .prose"), /<img src=.*\[a plot\].*<script>/s);
  assert.equal(await bench.page.$(".lesson .prose :is(img, script, a)"), null);
  assert.match(await answer(bench, "half"), /Type one number/);
  await finish(bench, "amdahl", FIXTURE_ANSWERS);
  assert.equal(await bench.page.evaluate(() => window.hacked), undefined);
  assert.deepEqual(
    bench.requests.filter((url) => url.includes("classroom.test")),
    [],
  );

  // As Windows editors save it, with no-break spaces in its headings, a terminal's colour codes, and other data.
  await bench.click("Back", ".lesson footer button");
  const saved = Buffer.from(
    `\ufeff\x1b[1;32m${VERSION_1.replace("Where", "Där\x1b[0m").replaceAll("## ", "##\u00a0").replaceAll("\n", "\r\n")}`,
    "utf16le",
  );
  const faster = writeScratch("edited/runs.csv", "nodes,seconds\n1,120\n2,60\n4,30\n8,20\n");
  await bench.pick(writeScratch("edited/amdahl.md", saved), faster);
  await bench.waitForText(".lesson h2", "Där scaling stops");
  await finish(bench, "amdahl", [["75%", "50%"]]);

  const lineOf = (text) => VERSION_1.slice(0, VERSION_1.indexOf(text)).split("\n").length;
  for (const [from, to, at, cause] of [
    ["lesson: 1", "lesson: 2", "lesson: 1", "this lesson is of version 2"],
    ["tolerance: 2%", "tolerence: 2%", "tolerance", "“tolerence” is not a key"],
    ["data: runs.csv", "data: lost.csv", "data:", "“lost.csv” did not come with the lesson"],
    ["smallest:", "largest: a\nsmallest:", "column: kind", "give “largest” or “smallest”"],
    ["view: scaling", "view: scale", "```show", "this data has no view “scale”"],
    ["column: efficiency", "column: speed", "```check", "“measured” has no column “speed”"],
  ]) {
    await bench.pick(writeScratch("faulty/amdahl.md", VERSION_1.replace(from, to)), RUNS);
    await bench.waitForText("[role=alert]", `amdahl.md, line ${lineOf(at)}: ${cause}`);
  }
});

test("a zip of lessons that is named to serve is listed, and a step survives a reload", async (t) => {
  writeScratch("course/README.md", "# Not a lesson\n");
  for (const week of ["week1", "week2"]) {
    writeScratch(`course/${week}/${week}.md`, VERSION_1);
    writeScratch(`course/${week}/runs.csv`, readFileSync(RUNS));
  }
  execFileSync("python3", ["-m", "zipfile", "-c", "course.zip", "course"], { cwd: scratch });
  const server = await serve(["course.zip"]);
  t.after(server.stop);
  const bench = await Workbench.visit(t, browser, server.url);
  await (await bench.page.waitForSelector('[data-lesson="week2"]')).click();
  await atStep(bench, 1);
  await bench.page.reload();
  await finish(bench, "week2", FIXTURE_ANSWERS.slice(0, 1));
});
