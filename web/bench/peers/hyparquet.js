// Counts a trace by page and thread with hyparquet and a Map, a row group at a time.
import { parquetMetadataAsync, parquetRead } from "hyparquet";
import { remoteAccesses } from "./remote.js";

const THREADS = 1024;

/** Views 64-bit values as pairs of 32-bit ones, since arithmetic on BigInt is many times slower. */
const halves = (values) => new Uint32Array(values.buffer, values.byteOffset, 2 * values.length);

async function readColumns(file, metadata, rowStart, rows) {
  const columns = { address: new BigUint64Array(rows), seq: new BigInt64Array(rows), thread: new Int32Array(rows) };
  const onChunk = (chunk) => columns[chunk.columnName].set(chunk.columnData, chunk.rowStart - rowStart);
  await parquetRead({ file, metadata, columns: Object.keys(columns), rowStart, rowEnd: rowStart + rows, onChunk });
  return { address: halves(columns.address), seq: halves(columns.seq), thread: columns.thread };
}

globalThis.count = async (blob) => {
  const start = performance.now();
  const file = { byteLength: blob.size, slice: (from, to) => blob.slice(from, to).arrayBuffer() };
  const metadata = await parquetMetadataAsync(file);
  const groups = new Map();
  let done = 0;
  for (const rows of metadata.row_groups.map((group) => Number(group.num_rows))) {
    const { address, seq, thread } = await readColumns(file, metadata, done, rows);
    for (let i = 0; i < rows; i++) {
      const page = address[2 * i + 1] * 2 ** 20 + (address[2 * i] >>> 12);
      const at = seq[2 * i + 1] * 2 ** 32 + seq[2 * i];
      const group = groups.get(page * THREADS + thread[i]);
      if (!group) groups.set(page * THREADS + thread[i], [page, thread[i], 1, at]);
      else {
        group[2]++;
        if (at < group[3]) group[3] = at;
      }
    }
    done += rows;
  }
  return { seconds: (performance.now() - start) / 1000, ...remoteAccesses(groups.values()) };
};
