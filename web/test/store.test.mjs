// The same tests against `perfloom serve --store` and against the Cloudflare Worker under miniflare.
import assert from "node:assert/strict";
import { createHash, randomBytes } from "node:crypto";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { startServedStore, startWorkerStore } from "./stores.mjs";

const hash = (content) => createHash("sha256").update(content).digest("hex");

function client({ url }) {
  const send = async (method, id, { body, token, headers } = {}) => {
    const authorization = token && { Authorization: `Bearer ${token}` };
    const response = await fetch(`${url}store/v1/reports/${id}`, {
      method,
      body,
      duplex: "half",
      headers: { ...authorization, ...headers },
    });
    return { status: response.status, headers: response.headers, body: Buffer.from(await response.arrayBuffer()) };
  };
  return {
    send,
    put: (body, token) => send("PUT", hash(body), { body, token }),
    get: (content) => send("GET", hash(content)),
    remove: (content, token) => send("DELETE", hash(content), { token }),
  };
}

for (const [name, start] of [
  ["serve --store", startServedStore],
  ["Cloudflare Worker", startWorkerStore],
]) {
  describe(name, () => {
    const open = async (t, settings) => {
      const server = await start(settings);
      t.after(server.stop);
      return { ...client(server), url: server.url };
    };

    test("keeps what has the right hash, and only the uploader can delete it", async (t) => {
      const store = await open(t, {});
      const content = Buffer.concat([Buffer.from("<script>alert(1)</script>"), randomBytes(300_000)]);
      assert.equal((await store.get(content)).status, 404);
      assert.equal((await store.send("PUT", hash("other"), { body: content })).status, 400);
      assert.equal((await store.send("PUT", "ledger", { body: content })).status, 404);

      const made = await store.put(content);
      assert.equal(made.status, 201);
      const got = await store.get(content);
      assert.deepEqual(got.body, content);
      assert.equal(got.headers.get("Content-Type"), "application/octet-stream");
      assert.equal(got.headers.get("X-Content-Type-Options"), "nosniff");
      assert.equal(got.headers.get("Access-Control-Allow-Origin"), "*");
      assert.equal((await store.send("HEAD", hash(content))).status, 200);
      assert.equal((await store.send("POST", hash(content))).status, 405);

      const again = await store.put(content);
      assert.deepEqual([again.status, JSON.parse(again.body).delete_token], [200, undefined]);
      assert.equal((await store.remove(content, "guess")).status, 403);
      assert.equal((await store.remove(content)).status, 403);
      assert.equal((await store.remove(content, JSON.parse(made.body).delete_token)).status, 204);
      assert.equal((await store.get(content)).status, 404);
    });

    test("refuses a report that is too large, also when it is streamed", async (t) => {
      const store = await open(t, { "max-bytes": 1000 });
      const content = randomBytes(1001);
      assert.equal((await store.put(content.subarray(1))).status, 201);
      assert.equal((await (await fetch(`${store.url}store/v1/`)).json()).max_bytes, 1000);
      assert.equal((await store.put(content)).status, 413);
      // Last, since a server may close the connection on a stream that it has not read to its end.
      assert.equal((await store.send("PUT", hash(content), { body: new Blob([content]).stream() })).status, 413);
    });

    test("keeps to its total under concurrent uploads, and loses none that it accepted", async (t) => {
      const store = await open(t, { "total-bytes": 12 * 100_000 });
      const contents = Array.from({ length: 30 }, () => randomBytes(100_000));
      const answers = await Promise.all(contents.map((content) => store.put(content)));
      assert.deepEqual(answers.map(({ status }) => status).sort(), [...Array(12).fill(201), ...Array(18).fill(507)]);
      for (const [i, content] of contents.entries()) {
        assert.equal((await store.get(content)).body.equals(content), answers[i].status === 201);
      }
      const first = answers.findIndex(({ status }) => status === 201);
      await store.remove(contents[first], JSON.parse(answers[first].body).delete_token);
      assert.equal((await store.put(randomBytes(100_000))).status, 201);
    });

    test("lets reports expire", async (t) => {
      const store = await open(t, { keep: "3s", "total-bytes": 65536 });
      const { expires } = JSON.parse((await store.put("old")).body);
      await sleep(Date.parse(expires) - Date.now() + 100);
      assert.equal((await store.put("new")).status, 201);
      assert.equal((await store.get("old")).status, 404);
    });

    test("needs its write token, and limits the rate", async (t) => {
      const store = await open(t, { token: "open sesame", rate: 3 });
      assert.equal((await store.put("a")).status, 401);
      assert.equal((await store.put("a", "open barley")).status, 401);
      assert.equal((await store.put("a", "open sesame")).status, 201);
      const refused = await store.put("b", "open sesame");
      assert.equal(refused.status, 429);
      assert.ok(Number(refused.headers.get("Retry-After")) > 0);
      assert.equal((await store.get("a")).status, 200);
      const preflight = await store.send("OPTIONS", hash("a"), { headers: { Origin: "https://example.org" } });
      assert.match(preflight.headers.get("Access-Control-Allow-Headers"), /Authorization/);
    });
  });
}
