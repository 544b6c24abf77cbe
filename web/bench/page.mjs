// Times the page for scripts/bench, in Chromium on Linux, and prints JSON.
//
//   node page.mjs PERFLOOM SCENARIO PATH [ARGUMENT...]
import { readdirSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import { launch, serve } from "../test/harness.mjs";
import { Workbench } from "../test/workbench.mjs";

const [command, scenario, path, ...settings] = process.argv.slice(2);

async function timed(work) {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

/** The peak resident size of the tab's process, which holds its workers too. */
function peakMegabytes(browser) {
  const peaks = readdirSync("/proc").map((pid) => {
    try {
      const [, , group] = readFileSync(`/proc/${pid}/stat`, "utf8").replace(/.*\) /s, "").split(" ");
      const isTab =
        Number(group) === browser.process().pid && readFileSync(`/proc/${pid}/cmdline`).includes("renderer");
      return isTab ? Number(readFileSync(`/proc/${pid}/status`, "utf8").match(/VmHWM:\s*(\d+)/)[1]) : 0;
    } catch {
      return 0; // not a process, or it has ended
    }
  });
  return (Math.max(...peaks) * 1024) / 1e6;
}

/** From the drop on a fresh tab, which may still be compiling the core, until every analysis that runs unasked has finished. */
function open(bench) {
  return timed(async () => {
    await bench.drop(path);
    await bench.ready(basename(path));
  });
}

/** From the change of an option until the page has drawn what the selector finds with that text. */
function redrawn(bench, option, value, selector, text) {
  return bench.page.evaluate(
    async (option, value, selector, text) => {
      const address = new URLSearchParams(location.hash.slice(1));
      address.set(option, value);
      const start = performance.now();
      location.hash = address.toString();
      do await new Promise(requestAnimationFrame);
      while (!document.querySelector(selector)?.textContent.includes(text));
      return (performance.now() - start) / 1000;
    },
    option,
    value,
    selector,
    text,
  );
}

/** Milliseconds for each frame that shows a new answer of the core, while a key is pressed on every frame. */
function panAndZoom(bench) {
  return bench.page.evaluate(async () => {
    const canvas = document.querySelector(".timeline-frame canvas");
    const keys = [..."wwddddaaaawwwwddddwwwwaaaawwwwddddssssaaaassssssdddsssswdsa"];
    let [frames, seen] = [0, canvas.dataset.answers];
    const start = performance.now();
    for (const key of [...keys, ...keys, ...keys]) {
      canvas.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
      await new Promise(requestAnimationFrame);
      if (canvas.dataset.answers !== seen) frames++;
      seen = canvas.dataset.answers;
    }
    return (performance.now() - start) / Math.max(1, frames);
  });
}

/** Keeps the longest time, in milliseconds, for which the page could not answer a key. */
function watchFreezes(page) {
  return page.evaluate(() => {
    globalThis.freeze = 0;
    new PerformanceObserver((tasks) => {
      globalThis.freeze = Math.max(globalThis.freeze, ...tasks.getEntries().map(({ duration }) => duration));
    }).observe({ type: "longtask" });
  });
}

/** Seconds from the start of placement, which follows opening, until its table is drawn. */
function placed(page) {
  return page.evaluate(
    () =>
      new Promise((resolve) => {
        let start;
        new MutationObserver(() => {
          if (document.querySelector(".activity strong")?.textContent.startsWith("Page placement"))
            start ??= performance.now();
          if (document.querySelector('[data-table="policies"]')) resolve((performance.now() - start) / 1000);
        }).observe(document.body, { subtree: true, childList: true, characterData: true });
      }),
  );
}

const SCENARIOS = {
  /** The address asks for the view, so that placement runs before the other analyses. */
  async placement(bench, cache, workers) {
    const view = { file: basename(path), view: "placement", "placement.cache": cache, v: 1 };
    await bench.page.evaluate(
      (address, workers) => {
        if (workers) Object.defineProperty(navigator, "hardwareConcurrency", { value: Number(workers) });
        location.hash = address;
      },
      String(new URLSearchParams(view)),
      workers,
    );
    const placing = placed(bench.page);
    const fromDrop = await timed(() => Promise.all([bench.drop(path), placing]));
    const peak = peakMegabytes(bench.page.browser());
    const remote = (await bench.table("policies")).map(({ policy, remote }) => [policy, remote ?? 0]);
    return { seconds: await placing, fromDrop, peak, ...Object.fromEntries(remote) };
  },

  async timeline(bench) {
    await bench.page.setViewport({ width: 1280, height: 800 });
    const figures = { open: await open(bench) };
    await bench.openTab("tracks");
    for (const mode of ["nested", "compact", "heat"]) {
      await bench.page.select('.timeline [name="mode"]', mode);
      await bench.click("Show everything");
      await bench.page.waitForSelector('canvas[data-current="true"]');
      figures[mode] = await panAndZoom(bench);
    }
    await (await bench.page.$("#find")).type("kernel");
    await bench.page.waitForFunction(
      () => document.querySelector('[data-details="span"] h3')?.textContent === "kernel",
    );
    const status = await bench.text(".timeline [role=status]");
    return { ...figures, kernels: Number(status.replace(/.* of |,/g, "")) };
  },

  async profile(bench) {
    const seconds = await open(bench);
    await bench.openTab("map");
    const remaps = [];
    for (const mark of ["a", "b", "c"]) {
      const rules = `[{match: {name: '^MPI'}, set: {component: mpi-${mark}}}, {match: {name: '^(\\w+)::'}, set: {component: $1}}]`;
      remaps.push(await redrawn(bench, "all.rules", rules, '[data-table="entities"]', `mpi-${mark}`));
      await bench.ready();
    }
    await bench.click("Show more", '[data-name="entities"] button');
    const total = (await bench.table("entities")).reduce((sum, { exclusive }) => sum + exclusive, 0);
    return { open: seconds, remap: remaps.sort()[1], total };
  },
};

const server = await serve([], { command });
const browser = await launch();
try {
  const bench = new Workbench(await browser.newPage());
  bench.page.setDefaultTimeout(600_000);
  await bench.goto(server.url);
  await watchFreezes(bench.page);
  const figures = await SCENARIOS[scenario](bench, ...settings);
  console.log(
    JSON.stringify({ peak: peakMegabytes(browser), freeze: await bench.page.evaluate("freeze"), ...figures }),
  );
} finally {
  await browser.close();
  await server.stop();
}
