// Links and exported files, in both browsers. Each visit has storage of its own, as a stranger's would.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import { deflateSync, inflateSync } from "node:zlib";
import {
  BROWSERS,
  cliTable,
  corpus,
  INSECURE_HOST,
  launch,
  needsCorpus,
  perfloom,
  root,
  scratch,
  serve,
  writeScratch,
} from "./harness.mjs";
import { startServedStore } from "./stores.mjs";
import { plantedTrace, Workbench } from "./workbench.mjs";

const planted = writeScratch("planted.csv", plantedTrace());
const policies = cliTable("policies", "placement", planted, "--cache", "512KiB", "--nodes", "2");

const HOSTILE = "</script><img src=x onerror=window.pwned=1>";

let server;
let other;
before(async () => {
  server = await startServedStore({}, ["--allow-host", INSECURE_HOST]);
  other = await serve();
});
after(() => Promise.all([server.stop(), other.stop()]));

async function expectPolicies(bench) {
  await bench.ready();
  await bench.openTab("placement");
  assert.deepEqual(await bench.table("policies"), policies);
}

for (const name of BROWSERS) {
  describe(name, () => {
    let browser;
    before(async () => {
      browser = await launch(name);
    });
    after(() => browser.close());
    const visit = (t, url) => Workbench.visit(t, browser, url);

    async function analysed(t, url = server.url) {
      const bench = await visit(t, `${url}#file=planted.csv&view=placement&placement.nodes=2`);
      await bench.pick(planted);
      await bench.ready("planted.csv");
      return bench;
    }

    test("both kinds of link show the same numbers and view, and the store holds no plain text", async (t) => {
      const bench = await analysed(t);
      const stored = () => readdirSync(server.folder).filter((file) => file.startsWith("report-"));
      const earlier = stored();
      await bench.share({ title: "Before the fix", notes: "On two sockets" });
      assert.match(await bench.text("dialog"), /\d+ findings, \d+ charts/);
      const inline = await bench.link("Put it in the link");
      assert.match(await bench.text(".caution"), /no use to others/);
      assert.deepEqual(stored(), earlier, "nothing is uploaded unasked");
      const short = await bench.link("Encrypt and upload");
      assert.ok(short.length < 300);

      const bytes = readFileSync(
        join(
          server.folder,
          stored().find((file) => !earlier.includes(file)),
        ),
      );
      assert.doesNotMatch(bytes.toString("latin1"), /Before the fix|planted|placement|perfloom/);
      for (let start = 0; start < 100; start++) assert.throws(() => inflateSync(bytes.subarray(start)));

      for (const link of [inline, short]) {
        const reader = await visit(t, link);
        await reader.waitForText("h1", "Page placement");
        assert.deepEqual(await reader.table("policies"), policies);
        await reader.page.reload();
        await expectPolicies(reader);
        assert.equal(await reader.page.title(), "Before the fix · perfloom");
        assert.equal(await reader.page.evaluate(() => location.href), link, "the address can be passed on");
        await reader.click("Findings", "nav a");
        await reader.waitForText(".provenance", createHash("sha256").update(readFileSync(planted)).digest("hex"));
        assert.deepEqual(cliTable("policies", "report", link), policies);
      }

      await bench.click("Your uploads", "summary");
      await bench.click("Delete");
      await bench.page.waitForSelector('[name="link"]', { hidden: true });
      await (await visit(t, short)).waitForText("[role=alert]", "expired or was deleted");
    });

    test("any copy opens a pasted link, and asks before it contacts another server", async (t) => {
      const flags = ["report", planted, "--option", "placement.nodes=2"];
      const stored = perfloom(...flags, "--upload", "--store-url", server.url, "--base-url", other.url).trim();
      const bench = await visit(t, stored);
      await bench.waitForText(".notice", "on another server");
      await bench.click("Fetch the report");
      await expectPolicies(bench);

      for (const link of [stored, perfloom(...flags, "--link", "--base-url", "https://example.org/").trim()]) {
        const copy = await visit(t, other.url);
        await copy.click("Open a link");
        await copy.fill("pasted", `<${link.slice(0, 70)} ${link.slice(70)}>`);
        await copy.click("Open the report");
        await expectPolicies(copy);
      }
    });

    test("a cut-off link says so, a bomb is refused, and version 1 still opens", async (t) => {
      const fixture = readFileSync(join(root, "formats/reportfile/testdata/v1-link.txt"), "utf8")
        .trim()
        .replace(/^[^#]*/, server.url);
      const bomb = deflateSync(Buffer.alloc(100 << 20)).toString("base64url");
      const bench = await visit(t, fixture.slice(0, -40));
      await bench.waitForText("[role=alert]", "the link is cut off");
      await bench.goto(`${server.url}#report=1.${bomb.length}.${bomb}`);
      await bench.waitForText("[role=alert]", "expands to more than");
      await bench.goto(`${fixture}&view=placement&focus=pages&v=1`);
      assert.deepEqual((await bench.table("pages"))[0], {
        name: "grid",
        page: "0xffffffff8187c000",
        count: -1,
        share: 0.1,
      });
    });

    test("links work on an insecure origin, where the page offers the single file", async (t) => {
      const url = server.url.replace("127.0.0.1", INSECURE_HOST);
      const first = await visit(t, url);
      assert.equal(await first.page.evaluate(() => isSecureContext), false);
      assert.match(await first.text(".offline"), /plain HTTP.*one file/);
      const bench = await analysed(t, url);
      await bench.share();
      for (const button of ["Put it in the link", "Encrypt and upload"]) {
        const link = await bench.link(button);
        assert.ok(link.startsWith(url));
        await expectPolicies(await visit(t, link));
      }
    });

    test("hostile names stay text in every view, tooltip and export", async (t) => {
      const rows = Array.from({ length: 40 }, (_, i) => `${i},${i < 25 ? "=1+1" : HOSTILE}`);
      const table = writeScratch("<img src=x onerror=window.pwned=1>.csv", `${HOSTILE},@home\n${rows.join("\n")}\n`);
      const bench = await visit(t, server.url);
      await bench.pick(table);
      await bench.ready("<img");

      const inspect = async (reader) => {
        await reader.ready();
        for (const tab of ["info", "tree"]) {
          await reader.openTab(tab);
          assert.ok((await reader.text("main")).includes(HOSTILE), tab);
        }
        let tips = "";
        // Tooltips come up late on a slow machine, which then needs another round.
        const pictures = await reader.page.$$(".picture");
        for (const picture of Array(20).fill(pictures).flat()) {
          await picture.scrollIntoView();
          const { x, y, width, height } = await picture.boundingBox();
          for (const across of [80, width / 2, width * 0.75]) {
            await reader.page.mouse.move(x + across, y + height / 2 + 3, { steps: 3 });
            await reader.page.evaluate(() => new Promise(requestAnimationFrame));
            tips += await reader.page.$$eval(".chart-tip", (all) => all.map((tip) => tip.textContent).join());
          }
          if (picture === pictures.at(-1) && tips.includes(HOSTILE)) break;
        }
        assert.ok(tips.includes(HOSTILE), `tooltips: ${tips}`);
        const csv = await reader.downloaded(() =>
          reader.page.$eval('[data-name="nodes"] .export', (button) => button.click()),
        );
        assert.match(csv.content.toString(), /,'=1\+1/);
        assert.doesNotMatch(csv.content.toString(), /(^|,)"?[=@]/m);
        assert.deepEqual(await reader.page.evaluate(() => [document.images.length, "pwned" in window]), [0, false]);
      };
      await inspect(bench);

      await bench.share({ title: HOSTILE, notes: HOSTILE });
      await bench.click("See everything", "summary");
      await bench.waitForText(".preview h1", HOSTILE);
      assert.doesNotMatch(
        (await bench.exported("Markdown")).content.toString().replace(/^ {4}.*/gm, ""),
        /<img|<\/script/,
      );
      const html = writeScratch(`hostile-${name}.html`, (await bench.exported("HTML file")).content);
      const link = await bench.link("Put it in the link");
      for (const url of [pathToFileURL(html).href, link]) await inspect(await visit(t, url));

      await bench.page.keyboard.press("Escape");
      await bench.share({ title: "Masked", notes: "" }, ["names"]);
      assert.doesNotMatch((await bench.exported("Report file")).content.toString("latin1"), /onerror|=1\+1|@home/);
    });

    test("an HTML report and the single file work from file://", async (t) => {
      perfloom("report", planted, "--option", "placement.nodes=2", "-o", "report.html");
      const report = await visit(t, pathToFileURL(join(scratch, "report.html")).href);
      await expectPolicies(report);
      assert.ok((await report.page.$$("canvas")).length > 3);

      perfloom("site", "--single", "-o", "single.html");
      const single = await analysed(t, pathToFileURL(join(scratch, "single.html")).href);
      await expectPolicies(single);
      await single.share({ "base-url": other.url });
      await expectPolicies(await visit(t, await single.link("Put it in the link")));
      const exported = writeScratch(`from-single-${name}.html`, (await single.exported("HTML file")).content);
      await expectPolicies(await visit(t, pathToFileURL(exported).href));
      assert.deepEqual(
        [...report.requests, ...single.requests].filter((url) => url.startsWith("http")),
        [],
      );

      await single.page.bringToFront(); // Firefox slows a page in the background
      await single.page.keyboard.press("Escape");
      await single.page.click(".brand");
      await single.click("Open a link");
      await single.fill(
        "pasted",
        perfloom("report", planted, "--option", "placement.nodes=2", "--upload", "--base-url", server.url),
      );
      await single.click("Open the report");
      await expectPolicies(single);
      await single.page.click(".brand");
      await (await single.page.waitForSelector("[data-sample]")).click();
      await single.ready(".parquet");
    });

    test("files named to serve open by ranges, for those with the token", async (t) => {
      perfloom("convert", planted, "-o", "served.parquet");
      const login = await serve(["served.parquet"]);
      t.after(login.stop);
      await expectPolicies(await visit(t, `${login.url.replace("127.0.0.1", "localhost")}&placement.nodes=2`));
      await (await visit(t, `${login.origin}/#served=guess`)).waitForText("[role=alert]", "needs the token");
      assert.match(login.log(), /ssh -N -L (\d+):127\.0\.0\.1:\1 /);
    });
  });
}

test("a real trace's HTML report is under 1.5 MB, and prints every section", needsCorpus, async (t) => {
  const html = join(scratch, "fft.html");
  perfloom("report", join(corpus, "memory/fft-32/trace.parquet"), "--title", "FFT on 32 nodes", "-o", html);
  assert.ok(statSync(html).size < 1_500_000, `${statSync(html).size} bytes`);
  const browser = await launch();
  await t.test("a long table saves whole", async (t) => {
    const bench = await Workbench.visit(t, browser, `${pathToFileURL(html).href}#view=patterns`);
    const { content } = await bench.downloaded(() => bench.click("CSV", '[data-name="patterns"] button'));
    const rows = String(content).trim().split("\n");
    assert.ok(content.length > 16 << 10 && rows.every((row) => row.includes(",")), rows[0]);
    assert.match(rows[0], /support,.*,pattern$/);
  });
  await t.test("print", async (t) => {
    const bench = await Workbench.visit(t, browser, pathToFileURL(html).href);
    const pdf = writeScratch("fft.pdf", await bench.page.pdf());
    const text = execFileSync("pdftotext", [pdf, "-"], { encoding: "utf8" });
    for (const words of ["FFT on 32 nodes", "Page placement", "Access patterns", "21,560", "SHA-256"])
      assert.ok(text.includes(words), words);
    assert.doesNotMatch(text, /Find in tables|PNG/);
  });
  await browser.close();
});
