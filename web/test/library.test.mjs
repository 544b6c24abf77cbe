// The library in the page, and dropped and served archives.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { perfloom, scratch, serve, serveAndLaunch, writeScratch } from "./harness.mjs";
import { Workbench } from "./workbench.mjs";

const { server, browser } = await serveAndLaunch();

const HOSTILE = "<img src=x onerror=alert(1)>";
const runs = [10, 20, 30].map((cost) => writeScratch(`run${cost}.folded`, `main;setup 1\nmain;solve${cost} ${cost}\n`));

const settled = (bench) => bench.page.waitForFunction(() => !document.querySelector('.activity, [aria-busy="true"]'));
const told = (bench, text) => bench.waitForText(".notice", text);

async function listed(bench, count) {
  await bench.page.waitForSelector(".catalogue");
  await bench.page.waitForFunction((count) => document.querySelectorAll("[data-trial]").length === count, {}, count);
  await settled(bench);
  return bench.page.$$eval("[data-trial]", (rows) => rows.map((row) => row.dataset.trial).sort());
}

async function add(bench, fields) {
  await bench.click("Add to library", ".top button");
  for (const [name, value] of Object.entries(fields)) await bench.fill(name, value);
  await bench.click("Add", "dialog button");
}

async function filter(bench, where) {
  await bench.page.$eval("#find", (field) => field.select());
  await bench.page.keyboard.sendCharacter(where);
}

function cliIds(...args) {
  const rows = JSON.parse(perfloom("archive", "list", ...args, "--format", "json", "--table", "trials"));
  return rows.map(({ id }) => id).sort();
}

test("trials are added once, survive a reload, and are filtered, tagged, exported, removed and imported", async (t) => {
  const bench = await Workbench.visit(t, browser, server.url);
  await bench.drop(...runs);
  await bench.ready("3 trials");
  const fields = { application: "ice", experiment: HOSTILE, tags: "nightly" };
  await add(bench, fields);
  await told(bench, "Added 3 trials");
  await add(bench, fields);
  await bench.click("Library", ".top button"); // which does not end the adding
  await told(bench, "Already in the library");
  await bench.page.reload();
  const ids = await listed(bench, 3);
  await bench.waitForText(".group", `ice / ${HOSTILE}`);

  await bench.page.click(`[data-trial="${ids[1]}"] input`);
  await bench.page.type('[name="tags"]', "queue=debug\n");
  await told(bench, "Tagged 1 trial");
  await filter(bench, "ranks>>");
  await bench.waitForText(".catalogue small", "--where cannot hold");
  const where = "tag.nightly,tag.queue=debug";
  await filter(bench, where);
  assert.deepEqual(await listed(bench, 1), [ids[1]]);
  await bench.page.reload();
  assert.deepEqual(await listed(bench, 1), [ids[1]]);
  assert.equal(await bench.text(".command code"), `perfloom info library.zip --where ${where}`);

  const { name, content } = await bench.downloaded(() => bench.click("Export"));
  const zip = writeScratch(name, content);
  const summary = perfloom("info", "library.zip", "--where", where);
  assert.deepEqual(
    ids.filter((id) => summary.includes(id)),
    [ids[1]],
  );
  assert.match(perfloom("profile", zip, "--where", `id=${ids[1]}`), /solve\d0/);
  execFileSync("unzip", ["-q", zip, "-d", join(scratch, "unzipped")]);
  perfloom("archive", "verify", "unzipped");
  assert.deepEqual(cliIds("unzipped"), ids);

  await filter(bench, " ");
  await listed(bench, 3);
  await bench.page.click('[aria-label="Select all"]');
  await bench.click("Remove", "button:enabled");
  await told(bench, "Removed 3 trials");
  await listed(bench, 0);
  await bench.click("Undo");
  assert.deepEqual(await listed(bench, 3), ids);

  const other = await Workbench.visit(t, browser, server.url);
  await other.click("Library");
  await (await other.page.waitForSelector("#import-zip")).uploadFile(zip);
  assert.deepEqual(await listed(other, 3), ids);
  await other.waitForText(`[data-trial="${ids[1]}"]`, "queue=debug");
  await other.page.click(`[data-trial="${ids[0]}"] input`);
  await other.page.click(`[data-trial="${ids[2]}"] input`);
  await other.click("Open 2 trials");
  await other.ready(ids[2]);
  assert.doesNotMatch(await other.text(".input-name"), new RegExp(ids[1]));
});

test("full storage is explained, and leaves no half trial", async (t) => {
  const bench = await Workbench.visit(t, browser, server.url);
  const session = await bench.page.createCDPSession();
  await session.send("Storage.overrideQuotaForOrigin", { origin: server.origin, quotaSize: 20_000 });
  const stacks = Array.from({ length: 3000 }, () => `main;f${randomBytes(16).toString("hex")} 1\n`);
  await bench.drop(writeScratch("large.folded", stacks.join("")));
  await bench.ready("large.folded");
  await add(bench, { application: "large" });
  await told(bench, "Nothing was added");
  assert.match(await bench.text("[role=alert]"), /storage is full/);
  await bench.click("Library", ".top button");
  await bench.waitForText(".catalogue", "0 trials in 0 B");
});

test("blocked storage is explained", async (t) => {
  const bench = await Workbench.visit(t, browser, server.url);
  await bench.page.evaluate(() => {
    indexedDB.open = () => {
      throw new DOMException("access is denied", "SecurityError");
    };
  });
  await bench.click("Library");
  await told(bench, "does not let the page store data");
});

test("a dropped archive and a served one browse as the library does", async (t) => {
  const folder = join(scratch, "history");
  perfloom("archive", "add", folder, runs[0], runs[1], "--application", "ice");
  perfloom("archive", "add", folder, runs[2], "--application", "sea");
  const [sea] = cliIds(folder, "--where", "application=sea");
  const served = await serve(["--archive", folder]);
  t.after(served.stop);
  const dropped = await Workbench.visit(t, browser, server.url);
  await dropped.drop(folder);
  for (const bench of [dropped, await Workbench.visit(t, browser, served.url)]) {
    assert.deepEqual(await listed(bench, 3), cliIds(folder));
    await filter(bench, "application=sea");
    assert.deepEqual(await listed(bench, 1), [sea]);
    await bench.page.click("[data-trial] a");
    await bench.ready(sea);
    await bench.waitForText("main", "solve30");
    await bench.openTab("profile");
    assert.match(await bench.text("aside .command code"), new RegExp(`^perfloom profile history .*--where id=${sea}$`));
    await bench.click("Back to the list", "a");
    await listed(bench, 1);
  }
  await dropped.click("Add 1 trial to the library");
  await dropped.click("Show the library");
  await dropped.waitForText("h1", "Library");
  assert.deepEqual(await listed(dropped, 1), [sea], "a trial keeps its id");
});

test("a library of version 1 opens, here in the single file", async (t) => {
  const stored = JSON.parse(readFileSync(new URL("testdata/library-v1.json", import.meta.url)));
  perfloom("site", "--single", "-o", "single.html");
  const bench = await Workbench.visit(t, browser, pathToFileURL(join(scratch, "single.html")).href);
  await bench.page.evaluate(async ({ database, version, store, keyPath, records }) => {
    const request = indexedDB.open(database, version);
    const decoded = ({ path, base64, blob }) => {
      const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
      return { path, content: blob ? new Blob([bytes]) : bytes };
    };
    request.onupgradeneeded = () => {
      const trials = request.result.createObjectStore(store, { keyPath });
      for (const { id, files } of records) trials.add({ id, files: files.map(decoded) });
    };
    await new Promise((resolve) => request.addEventListener("success", resolve));
    request.result.close();
  }, stored);
  await bench.click("Library");
  const [id] = await listed(bench, 1);
  await bench.waitForText(".trial-list", "ice / fixture");
  await bench.waitForText("[data-trial]", "nightly");
  await bench.page.click("[data-trial] a");
  await bench.ready(id);
  await bench.waitForText("main", "advect");
});

test("among hundreds of inputs, the picker finds one and it is analysed", async (t) => {
  for (let i = 0; i < 210; i++) writeScratch(`many/${i}/trace.csv`, `thread,address\n${"0,0x1000\n".repeat(i + 1)}`);
  const bench = await Workbench.visit(t, browser, server.url);
  await bench.drop(join(scratch, "many"));
  await bench.waitForText(".input-name", "10 more");
  await bench.waitForText(".coverage", "The other");
  assert.match(await bench.text(".coverage"), /^From 24 inputs.* The other 18\d are analysed when you pick them/);
  await bench.page.type(".input-search", "many/209/");
  const option = await bench.waitForText("option", "many/209/");
  await bench.page.select(".input-name", await option.evaluate(({ value }) => value));
  await bench.click("Summary", ".tabs a");
  await bench.waitForText("main", "210 accesses");
  await bench.click("Findings", ".tabs a");
  await bench.click("Analyse them all");
  await bench.waitForText(".page-title", "From every input");
});
