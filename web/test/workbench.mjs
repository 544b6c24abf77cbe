// The page as a user handles it.
import assert from "node:assert/strict";

const PATIENCE_MS = 150_000;

export class Workbench {
  errors = [];
  requests = [];

  /**
   * Opens the URL with storage of its own. When the test ends, any script error or broken policy fails it.
   * Only with `offline` does the page get a service worker, which would fetch and store the whole site each time.
   */
  static async visit(t, browser, url, { offline = false } = {}) {
    const context = await browser.createBrowserContext();
    const bench = new Workbench(await context.newPage());
    t.after(async () => {
      await context.close();
      assert.deepEqual(bench.errors, []);
    });
    if (!offline) await bench.page.evaluateOnNewDocument(() => delete Navigator.prototype.serviceWorker);
    await bench.goto(url);
    return bench;
  }

  constructor(page) {
    this.page = page;
    page.setDefaultTimeout(PATIENCE_MS);
    page.on("request", (request) => this.requests.push(request.url()));
    page.on("pageerror", (error) => this.errors.push(error.message));
    page.on(
      "console",
      (message) => /Content.Security.Policy/i.test(message.text()) && this.errors.push(message.text()),
    );
  }

  async goto(url) {
    await this.page.goto(url);
    await this.page.waitForSelector("main");
  }

  /** A real drop, which only Chromium can be told to make. */
  async drop(...files) {
    const session = await this.page.createCDPSession();
    for (const type of ["dragEnter", "dragOver", "drop"]) {
      await session.send("Input.dispatchDragEvent", {
        type,
        x: 400,
        y: 300,
        data: { items: [], files, dragOperationsMask: 1 },
      });
      if (type === "dragOver") await this.page.waitForSelector(".drop-zone");
    }
  }

  async pick(...files) {
    await (await this.page.$("#pick-files")).uploadFile(...files);
  }

  /** Waits until the named input is open and every analysis has finished. */
  async ready(name = "") {
    const settled = await this.page.waitForFunction(
      (name) => {
        if (document.querySelector('.activity, [aria-busy="true"], .pending')) return false;
        if (document.querySelector(".input-name")?.textContent.includes(name)) return "open";
        return document.querySelector("[role=alert]")?.textContent;
      },
      { polling: 50 },
      name,
    );
    assert.equal(await settled.jsonValue(), "open");
  }

  async waitForText(selector, text) {
    const found = await this.page.waitForFunction(
      (selector, text) =>
        [...document.querySelectorAll(selector)].find((element) => element.textContent.includes(text)),
      { polling: 50 },
      selector,
      text,
    );
    return found;
  }

  async click(text, selector = "button") {
    const target = await this.waitForText(selector, text);
    await target.scrollIntoView(); // a dialog can hide what is within the window
    await target.click();
  }

  async text(selector) {
    return (await this.page.waitForSelector(selector)).evaluate((element) => element.textContent);
  }

  findings() {
    return this.page.$$eval(".finding-text", (all) => all.map((element) => element.textContent));
  }

  async openTab(id) {
    const link = await this.page.waitForSelector(`[data-tab="${id}"]`);
    if (await link.evaluate((link) => link.matches("details:not([open]) *")))
      await this.page.click(".more-views summary");
    await link.click();
    await this.page.waitForSelector(`[data-tab="${id}"][aria-current]`);
    await this.ready();
  }

  async setOption(name, value) {
    const field = await this.page.waitForSelector(`#option-${name}`);
    await field.evaluate((input) => input.select());
    await field.type(value);
    await field.press("Enter");
  }

  /** The rows on show, by column name: numbers at full precision, and text as it reads. */
  async table(name) {
    const table = await this.page.waitForSelector(`.table-card table[data-table="${name}"]`);
    return table.evaluate((table) => {
      const names = [...table.tHead.rows[0].cells].map((cell) => cell.dataset.column);
      const read = (cell) => {
        if (cell.textContent === "–") return null;
        if (!cell.matches(".number")) return cell.title || cell.textContent;
        return cell.matches(".mono") || !cell.title ? cell.textContent : Number(cell.title);
      };
      return [...table.tBodies[0].rows].map((row) =>
        Object.fromEntries([...row.cells].map((cell, i) => [names[i], read(cell)])),
      );
    });
  }

  async fill(name, value) {
    const field = await this.page.waitForSelector(`dialog [name="${name}"]`);
    await field.evaluate((input, value) => {
      input.closest("details")?.setAttribute("open", "");
      input.value = value;
      input.dispatchEvent(new Event("input"));
    }, value);
  }

  /** Opens the share dialog, fills in its fields and flips the named boxes. */
  async share(fields = {}, flipped = []) {
    await this.click("Share", ".top button");
    for (const [name, value] of Object.entries(fields)) await this.fill(name, value);
    for (const name of flipped) await this.page.click(`dialog [name="${name}"]`);
    await this.page.evaluate(() => new Promise((resolve) => setTimeout(resolve)));
    await this.page.waitForSelector('.share[aria-busy="false"]');
  }

  /** Presses one of the share dialog's buttons that make a link. */
  async link(button) {
    const shown = () => document.querySelector('dialog [name="link"]')?.value;
    const before = await this.page.evaluate(shown);
    await this.click(button, "dialog button:enabled");
    await this.page.waitForFunction(
      `(${shown})() !== ${JSON.stringify(before)} || document.querySelector("dialog [role=alert]")`,
      { polling: 50 },
    );
    const link = await this.page.evaluate(shown);
    assert.notEqual(link, before, await this.text("dialog"));
    return link;
  }

  exported(button) {
    return this.downloaded(() => this.click(button, "dialog button:enabled"));
  }

  /** Returns the file that the action offers for saving. */
  async downloaded(action) {
    await this.page.evaluate(() => {
      const create = URL.createObjectURL;
      const blobs = new Map();
      URL.createObjectURL = (blob) => {
        const url = create(blob);
        blobs.set(url, blob);
        return url;
      };
      window.saved = undefined;
      HTMLAnchorElement.prototype.click = function () {
        const reader = new FileReader();
        reader.onload = () => {
          window.saved = [this.download, reader.result.replace(/^.*?base64,/, "")];
        };
        reader.readAsDataURL(blobs.get(this.href));
      };
    });
    await action();
    const [name, base64] = await (await this.page.waitForFunction(() => window.saved, { polling: 50 })).jsonValue();
    return { name, content: Buffer.from(base64, "base64") };
  }
}

/** A trace in which thread 0 touches every page first, and each thread then keeps to its own pages. */
export function plantedTrace({ threads = 4, pagesEach = 8, sweeps = 2 } = {}) {
  const lines = ["thread,op,address"];
  const address = (page, line) => `0x${(0x100000 + page * 4096 + line * 64).toString(16)}`;
  for (let page = 0; page < threads * pagesEach; page++) lines.push(`0,W,${address(page, 0)}`);
  for (let step = 0; step < sweeps * pagesEach * 64; step++) {
    for (let thread = 0; thread < threads; thread++) {
      lines.push(`${thread},R,${address(thread * pagesEach + ((step >> 6) % pagesEach), step % 64)}`);
    }
  }
  return `${lines.join("\n")}\n`;
}
