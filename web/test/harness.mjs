// Builds perfloom, runs it, and drives real browsers against it.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { delimiter, dirname, extname, join } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { fileURLToPath } from "node:url";
import puppeteer from "puppeteer-core";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const scratch = mkdtempSync(join(tmpdir(), "perfloom-test-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

export const corpus = process.env.PERFLOOM_CORPUS;
export const needsCorpus = { skip: !corpus && "PERFLOOM_CORPUS is not set" };

// scripts/test builds it once for all test files.
let built = process.env.PERFLOOM_TEST_BINARY;

function binary() {
  if (!built) {
    built = join(scratch, "perfloom");
    execFileSync("go", ["build", "-o", built, "./cmd/perfloom"], { cwd: root, stdio: "inherit" });
  }
  return built;
}

export const perfloom = (...args) =>
  execFileSync(binary(), args, { encoding: "utf8", cwd: scratch, stdio: "pipe", maxBuffer: 1 << 28 });

export const cliTable = (table, ...args) => JSON.parse(perfloom(...args, "--format", "json", "--table", table));

export function writeScratch(name, content) {
  const path = join(scratch, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

/** Starts `perfloom serve` on a free port. stop() resolves to its exit status. */
export async function serve(args = [], { command = binary(), env = process.env, cwd = scratch } = {}) {
  const child = spawn(command, ["serve", "--addr", "127.0.0.1:0", ...args], { env, cwd });
  let log = "";
  child.stderr.on("data", (text) => {
    log += text;
  });
  const kill = () => child.kill();
  process.on("exit", kill);
  const exited = once(child, "close").finally(() => process.off("exit", kill));
  const [url] = await Promise.race([once(createInterface(child.stdout), "line"), exited]);
  assert.match(String(url), /^http:/, log);
  const stop = async () => {
    child.kill("SIGINT");
    return (await exited)[0];
  };
  return { url, origin: new URL(url).origin, log: () => log, stop };
}

/** A plain file server with no special headers, which knows no type for wasm. The site lies under a sub-path. */
export async function staticHost(folder) {
  const types = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };
  const host = { held: Promise.resolve() };
  const server = createServer(async (request, response) => {
    const name = request.url.match(/^\/tools\/perf\/([\w./@-]*)$/)?.[1];
    const path = name !== undefined && !name.includes("..") && join(folder, name || "index.html");
    if (!path || !existsSync(path)) return response.writeHead(404).end();
    if (path.endsWith(".wasm")) await host.held;
    response
      .writeHead(200, { "Content-Type": types[extname(path)] ?? "application/octet-stream" })
      .end(readFileSync(path));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stop = () => {
    server.close();
    server.closeAllConnections();
  };
  return Object.assign(host, { url: `http://127.0.0.1:${server.address().port}/tools/perf/`, stop });
}

export const BROWSERS = ["chromium", "firefox"];

/** A name that both browsers resolve to loopback, and do not count as a secure context. */
export const INSECURE_HOST = "classroom.test";

const EXECUTABLES = {
  chromium: [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
  ],
  firefox: ["firefox-esr", "firefox", "/Applications/Firefox.app/Contents/MacOS/firefox"],
};

function findBrowser(name) {
  const setting = `PERFLOOM_${name.toUpperCase()}`;
  const folders = [...process.env.PATH.split(delimiter), "/"];
  const found =
    process.env[setting] ??
    EXECUTABLES[name].flatMap((file) => folders.map((folder) => join(folder, file))).find(existsSync);
  assert.ok(found, `${name} is not installed. Install it, or set ${setting} to its executable.`);
  return found;
}

/** Starts a browser with a new, empty profile. */
export function launch(name = "chromium") {
  const common = { executablePath: findBrowser(name), defaultViewport: { width: 1280, height: 720 } };
  if (name === "firefox") {
    const extraPrefsFirefox = {
      "network.dns.localDomains": INSECURE_HOST,
      "dom.security.https_first": false,
      "dom.security.https_first_pbm": false,
      "network.proxy.type": 0,
      // Otherwise every page load optimises the whole core in the background, and ends before it gains from that.
      "javascript.options.wasm_optimizingjit": false,
    };
    return puppeteer.launch({ ...common, browser: "firefox", extraPrefsFirefox });
  }
  const args = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    // Each window would start further processes for an address bar that nobody sees.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess",
    `--host-resolver-rules=MAP ${INSECURE_HOST} 127.0.0.1`,
    ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
  ];
  return puppeteer.launch({ ...common, args });
}

/** A server and a browser for all the tests of a file. */
export async function serveAndLaunch() {
  const server = await serve();
  after(server.stop);
  const browser = await launch();
  after(() => browser.close());
  return { server, browser };
}
