// Counts a trace by page and thread in DuckDB-WASM. The file is put in its memory first, which is timed apart.
import { AsyncDuckDB, VoidLogger } from "@duckdb/duckdb-wasm";
import { remoteAccesses } from "./remote.js";

globalThis.count = async (file) => {
  const address = (name) => new URL(`node_modules/@duckdb/duckdb-wasm/dist/${name}`, location.href).href;
  const database = new AsyncDuckDB(new VoidLogger(), new Worker(address("duckdb-browser-eh.worker.js")));
  const module = new Blob([await (await fetch(address("duckdb-eh.wasm"))).arrayBuffer()], { type: "application/wasm" });
  await database.instantiate(URL.createObjectURL(module));
  const opened = performance.now();
  await database.registerFileBuffer("trace.parquet", new Uint8Array(await file.arrayBuffer()));
  const reading = (performance.now() - opened) / 1000;
  const connection = await database.connect();
  const query = (filter) => `SELECT address >> 12::UBIGINT AS page, thread, count(*) AS n, min(seq) AS first_seq
    FROM read_parquet('trace.parquet') ${filter} GROUP BY ALL`;
  await connection.query(query("WHERE seq < 5000000")); // lets the browser optimise its code, as opening does for ours
  const start = performance.now();
  await connection.query(`CREATE TEMP TABLE counts AS ${query("")}`);
  const seconds = (performance.now() - start) / 1000;
  const rows = (await connection.query("FROM counts")).toArray().map((row) => row.toArray().map(Number));
  return { seconds: reading + seconds, inMemory: seconds, ...remoteAccesses(rows) };
};
