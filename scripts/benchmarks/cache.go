package main

import (
	"context"
	"fmt"
	"slices"
)

func benchCache(ctx context.Context, b *bench) error {
	const length, target = 20_000_000, 3
	return b.eachStored(ctx, length, []string{"fft-32", "lu-32", "radix-32"}, func(t trace, path string) error {
		var printed string
		costs, err := b.compare(b.place(ctx, &printed, path, "--cache", "512KiB"), b.place(ctx, new(string), path))
		if err != nil {
			return err
		}
		misses, remote := replay(t)
		if err := checkRemote(printed, remote); err != nil {
			return err
		}
		work := fmt.Sprintf("`placement --cache 512KiB` (%.1f%% miss)", 100*float64(misses)/length)
		b.rows = append(b.rows, row{work, t.String(), "plain `placement`", b.seconds(costs[0]), b.seconds(costs[1]), inSeconds, target})
		return nil
	})
}

// replay is the cache model written plainly: each set is a list, oldest first, and a write asks every
// cache. It returns the misses, and how many are remote under two policies with a node for each thread.
func replay(t trace) (misses int64, remote map[string]int64) {
	const threads, sets, ways, lineSize, pageSize = 32, 1024, 8, 64, 4096
	caches := make([][threads][]uint64, sets)
	byPage := map[uint64]*[threads]int64{}
	for done := range t.length {
		i := done % len(t.address)
		line, page, thread := t.address[i]/lineSize, t.address[i]/pageSize, t.thread[i]
		all := &caches[line%sets]
		own := all[thread]
		if at := slices.Index(own, line); at >= 0 {
			own = slices.Delete(own, at, at+1)
		} else {
			if byPage[page] == nil {
				byPage[page] = new([threads]int64)
			}
			byPage[page][thread]++
			misses++
			own = slices.Delete(own, 0, len(own)/ways)
		}
		for other := 0; t.op[i].Writes() && other < threads; other++ {
			if at := slices.Index(all[other], line); at >= 0 && other != int(thread) {
				all[other] = slices.Delete(all[other], at, at+1)
			}
		}
		all[thread] = append(own, line)
	}
	remote = map[string]int64{"host": misses, "fine": misses}
	for _, counts := range byPage {
		remote["host"] -= counts[0]
		remote["fine"] -= slices.Max(counts[:])
	}
	return misses, remote
}
