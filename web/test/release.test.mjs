// What scripts/release builds must stand on its own.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import { launch, root, scratch, serve } from "./harness.mjs";
import { startWorkerStore } from "./stores.mjs";
import { Workbench } from "./workbench.mjs";

const out = join(scratch, "release");
const target = execFileSync("go", ["env", "GOOS", "GOARCH"], { encoding: "utf8" }).trim().split("\n");

function unpack(name) {
  execFileSync("tar", ["-xzf", join(out, `perfloom-v0.0.1-${name}.tar.gz`), "-C", scratch]);
  return join(scratch, `perfloom-v0.0.1-${name}`);
}

describe("a release", () => {
  let browser;
  before(async () => {
    execFileSync(join(root, "scripts/release"), ["v0.0.1", out], {
      env: { ...process.env, PERFLOOM_TARGETS: target.join("/") },
      stdio: "pipe",
    });
    browser = await launch();
  });
  after(() => browser?.close());

  async function withSample(t, url) {
    const bench = await Workbench.visit(t, browser, url, { offline: true });
    assert.match(await bench.text(".offline"), /v0\.0\.1/);
    await bench.page.click("[data-sample]");
    await bench.ready(".parquet");
    assert.ok((await bench.findings()).length > 0);
    return bench;
  }

  test("has checksums and notices", () => {
    const files = readdirSync(out).filter((file) => file !== "SHA256SUMS");
    const sums = files.map(
      (file) =>
        `${createHash("sha256")
          .update(readFileSync(join(out, file)))
          .digest("hex")}  ${file}`,
    );
    assert.deepEqual(readFileSync(join(out, "SHA256SUMS"), "utf8").trim().split("\n").sort(), sums.sort());
    const notices = readFileSync(join(out, "THIRD-PARTY-NOTICES.txt"), "utf8");
    for (const name of ["Go", "github.com/parquet-go/parquet-go", "github.com/spf13/cobra", "preact", "echarts"])
      assert.ok(notices.includes(`== ${name}`), name);
  });

  test("serves the workbench with no Go or Node on the PATH", async (t) => {
    const folder = unpack(target.join("-"));
    const home = join(scratch, "empty-home");
    const options = { command: join(folder, "perfloom"), env: { PATH: "", HOME: home }, cwd: folder };
    assert.equal(
      execFileSync(options.command, ["--version"], { ...options, encoding: "utf8" }),
      "perfloom version v0.0.1\n",
    );
    const server = await serve([], options);
    t.after(server.stop);
    await withSample(t, server.url);
    assert.equal(existsSync(home), false, "it builds and caches nothing");
  });

  test("has a single file that works", (t) => withSample(t, pathToFileURL(join(out, "perfloom-v0.0.1.html")).href));

  test("has a Worker that hosts the site and its store", async (t) => {
    const worker = await startWorkerStore({}, unpack("cloudflare"));
    t.after(worker.stop);
    const bench = await withSample(t, worker.url);
    await bench.share();
    const reader = await Workbench.visit(t, browser, await bench.link("Encrypt and upload"));
    await reader.ready();
    await bench.page.keyboard.press("Escape");
    assert.deepEqual(await reader.findings(), await bench.findings());
  });
});
