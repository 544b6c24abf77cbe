/** Remote accesses under each policy, with a node for each thread, from rows of page, thread, count and first seq. */
export function remoteAccesses(rows) {
  const pages = new Map();
  for (const [page, thread, count, first] of rows) {
    if (!pages.has(page)) pages.set(page, { total: 0, host: 0, busiest: 0, first: Infinity, toucher: 0 });
    const sums = pages.get(page);
    sums.total += count;
    sums.busiest = Math.max(sums.busiest, count);
    if (thread === 0) sums.host = count;
    if (first < sums.first) Object.assign(sums, { first, toucher: count });
  }
  const remote = (local) => [...pages.values()].reduce((sum, sums) => sum + sums.total - sums[local], 0);
  return { host: remote("host"), "first-touch": remote("toucher"), fine: remote("busiest") };
}
