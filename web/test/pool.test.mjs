// Long passes that several workers share, and files too large to hold.
import assert from "node:assert/strict";
import { closeSync, ftruncateSync, openSync, readFileSync, truncateSync, writeSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { buildSync } from "esbuild";
import { cliTable, launch, perfloom, root, scratch, serve, writeScratch } from "./harness.mjs";
import { Workbench } from "./workbench.mjs";

/** Takes tasks as the core does, and returns those that it did or merged. */
async function work(team, tasks, quitAfter = Number.POSITIVE_INFINITY) {
  const done = [];
  for (let turn = await team.ask(tasks); turn.task >= 0 || turn.share; turn = await team.ask(tasks)) {
    done.push(...(turn.share ?? [turn.task]));
    if (done.length >= quitAfter) throw new Error("crashed");
    await setImmediate();
  }
  return done;
}

test("every task is done once, even if an assistant fails with some in hand", async () => {
  const outfile = join(scratch, "pool.mjs");
  buildSync({ entryPoints: [join(root, "web/src/bridge/pool.ts")], format: "esm", outfile });
  Object.defineProperty(globalThis, "navigator", { value: { hardwareConcurrency: 3 } });
  const { Pool } = await import(pathToFileURL(outfile));
  const lives = [Number.POSITIVE_INFINITY, 3];
  let stopped = 0;
  const pool = new Pool(() => {
    const quitAfter = lives.pop();
    const call = async (_method, _params, { team }) => ({ blob: Uint8Array.from(await work(team, 20, quitAfter)) });
    return { call, stop: () => stopped++ };
  });
  const done = await pool.lead({}, {}, ({ team }) => work(team, 20));
  assert.deepEqual(
    done.sort((a, b) => a - b),
    [...Array(20).keys()],
  );
  assert.equal(await pool.lead({}, {}, async ({ team }) => team.size), 1);
  pool.dismiss();
  assert.equal(stopped, 2);
});

function tarHeader(name, size) {
  const header = Buffer.alloc(512);
  header.write(name);
  header.write(size.toString(8).padStart(11, "0"), 124);
  header.write("        0", 148);
  header.write("ustar\x0000", 257);
  header.write(
    `${header
      .reduce((sum, byte) => sum + byte)
      .toString(8)
      .padStart(6, "0")}\0`,
    148,
  );
  return header;
}

/** A tar file that takes little disk, with the content after 4.5 GiB of zeros. */
function buried(name, content) {
  const [path, zeros] = [join(scratch, "large.tar"), 4.5 * 2 ** 30];
  const file = openSync(path, "w");
  writeSync(file, tarHeader("core", zeros));
  const member = Buffer.concat([tarHeader(name, content.length), content]);
  writeSync(file, member, 0, member.length, 512 + zeros);
  ftruncateSync(file, 512 + zeros + 512 * Math.ceil(member.length / 512) + 1024);
  closeSync(file);
  return path;
}

test("two workers give the terminal's numbers for a trace that lies past 4 GB in its file, and a refusal gives the command", async (t) => {
  const rows = Array.from({ length: 70_000 }, (_, i) => `${(i >> 7) % 4},${i % 9 ? "R" : "W"},${(i * 7919) % 2e6}\n`);
  const trace = join(scratch, "trace.parquet");
  perfloom("convert", writeScratch("trace.csv", `thread,op,address\n${rows.join("").repeat(60)}`), "-o", trace);
  const server = await serve();
  const browser = await launch();
  const bench = await Workbench.visit(t, browser, `${server.url}#file=large.tar&view=placement&v=1`);
  t.after(() => Promise.all([browser.close(), server.stop()]));
  await bench.page.evaluate(() => {
    Object.defineProperty(navigator, "hardwareConcurrency", { value: 2 });
    const post = Worker.prototype.postMessage;
    const [working, both] = [new Set(), Promise.withResolvers()];
    // The first task is held back, or a quick leader could finish alone.
    Worker.prototype.postMessage = async function (message, transfer) {
      if (message.turn?.share) window.merged = true;
      if (message.turn && working.add(this).size === 2) both.resolve();
      if (message.turn) await both.promise;
      post.call(this, message, transfer);
    };
  });
  await bench.drop(buried("trace.parquet", readFileSync(trace)));
  assert.deepEqual(await bench.table("policies"), cliTable("policies", "placement", trace, "--cache", "512KiB"));
  assert.ok(await bench.page.evaluate(() => window.merged));

  const profile = writeScratch("my run.json", '{"column_metadata": [{"is_value": true}], "data": [');
  truncateSync(profile, 129 << 20);
  await bench.drop(profile);
  await bench.waitForText("[role=alert]", "over 128 MiB");
  assert.equal(await bench.text("[role=alert] .command code"), "perfloom report 'my run.json'");
});
