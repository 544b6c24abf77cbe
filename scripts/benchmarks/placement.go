package main

import (
	"context"
	"encoding/csv"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

func jobs() string { return strconv.Itoa(runtime.GOMAXPROCS(0)) }

// place runs the whole placement process, and keeps its table of policies.
func (b *bench) place(ctx context.Context, policies *string, args ...string) side {
	return func() (c cost, err error) {
		c, *policies, err = process(ctx, append([]string{b.perfloom, "placement", "--jobs", jobs(), "--format", "csv", "--table", "policies"}, args...)...)
		return c, err
	}
}

func benchPlacement(ctx context.Context, b *bench) error {
	const length, target, megabytes = 100_000_000, 0.8, 200
	return b.eachStored(ctx, length, []string{"radix-32"}, func(t trace, path string) error {
		var printed string
		var peer struct {
			peerResult
			Remote map[string]int64
		}
		costs, err := b.compare(b.place(ctx, &printed, path), func() (cost, error) {
			err := b.peer(ctx, "page_counts.py", &peer, path, jobs())
			return peer.Cost, err
		})
		if err != nil {
			return err
		}
		if err := checkRemote(printed, peer.Remote); err != nil {
			return err
		}
		b.rows = append(b.rows,
			row{"`placement`, whole process", t.String(), peer.Peer + ", query alone", b.seconds(costs[0]), b.seconds(costs[1]), inSeconds, target},
			row{"`placement`, peak memory", t.String(), "the limit", costs[0].Peak, megabytes, inMegabytes, 1},
		)
		return nil
	})
}

func benchMsgpack(ctx context.Context, b *bench) error {
	const length, target = 20_000_000, 2
	return b.eachStored(ctx, length, []string{"radix-32"}, func(t trace, path string) error {
		packed, err := b.stored(ctx, t, "msgpack")
		if err != nil {
			return err
		}
		var printed [2]string
		costs, err := b.compare(b.place(ctx, &printed[0], packed), b.place(ctx, &printed[1], path))
		if err != nil {
			return err
		}
		if printed[0] == "" || printed[0] != printed[1] {
			return fmt.Errorf("msgpack gives\n%sand Parquet\n%s", printed[0], printed[1])
		}
		b.rows = append(b.rows, row{"`placement` from msgpack", t.String(), "the same from Parquet", b.seconds(costs[0]), b.seconds(costs[1]), inSeconds, target})
		return nil
	})
}

func checkRemote(policies string, want map[string]int64) error {
	records, err := csv.NewReader(strings.NewReader(policies)).ReadAll()
	if err != nil {
		return err
	}
	got := map[string]string{}
	for _, record := range records {
		got[record[slices.Index(records[0], "policy")]] = record[slices.Index(records[0], "remote")]
	}
	for policy, remote := range want {
		if got[policy] != strconv.FormatInt(remote, 10) {
			return fmt.Errorf("under %s we count %q remote accesses, and the peer %d", policy, got[policy], remote)
		}
	}
	return nil
}
