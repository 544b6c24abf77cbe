package main

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
)

const profileRegions = 500

// writeTAU generates a file per rank, and returns the sum of their exclusive times in seconds.
func writeTAU(folder string, ranks int) (total float64, err error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return 0, err
	}
	random := rand.New(rand.NewPCG(1, 1))
	calls := []string{"Send", "Recv", "Allreduce", "Waitall", "Barrier"}
	for rank := range ranks {
		var rows, file bytes.Buffer
		whole := 1000
		for region := 1; region < profileRegions; region++ {
			name, group := fmt.Sprintf("Part%d::task%d() [{part%[1]d.cc} {%[2]d,1}-{%[2]d,9}]", region%20, region), "TAU_USER"
			if region <= len(calls) {
				name, group = "MPI_"+calls[region-1]+"()", "MPI"
			}
			micros := (2_000_000 + random.IntN(200_000) + rank%4*region%7*100_000) / region
			whole += micros
			fmt.Fprintf(&rows, "%q %d 0 %d %[3]d 0 GROUP=%q\n", name, 100+region, micros, group)
		}
		fmt.Fprintf(&file, "%d templated_functions_MULTI_TIME\n# Name Calls Subrs Excl Incl ProfileCalls #\n", profileRegions)
		fmt.Fprintf(&file, "\".TAU application\" 1 1000 1000 %d 0 GROUP=\"TAU_DEFAULT\"\n%s0 aggregates\n", whole, &rows)
		if err := os.WriteFile(filepath.Join(folder, fmt.Sprintf("profile.%d.0.0", rank)), file.Bytes(), 0o600); err != nil {
			return 0, err
		}
		total += float64(whole) / 1e6
	}
	return total, nil
}

func benchProfile(ctx context.Context, b *bench) error {
	var figures [2]map[string]float64
	for i, ranks := range []int{410, 4096} {
		folder := b.path(fmt.Sprint("tau-", ranks))
		total, err := writeTAU(folder, ranks)
		if err != nil {
			return err
		}
		if figures[i], err = b.inPage(ctx, "profile", folder); err != nil {
			return err
		}
		if got := figures[i]["total"]; math.Abs(got/total-1) > 1e-9 {
			return fmt.Errorf("the page's entities add up to %v s, and the files to %v s", got, total)
		}
	}
	const input = "synthetic TAU files, 4,096 ranks × 500 regions"
	tenth, whole := figures[0], figures[1]
	b.withinBudget("Page: drop to last finding", input, whole["open"], 10, inSeconds)
	b.withinBudget("Page: peak memory", input, whole["peak"], 1000, inMegabytes)
	b.withoutFreezing(input, whole)
	b.withinBudget("Page: new rules to new table", input, whole["remap"], 0.3, inSeconds)
	b.rows = append(b.rows,
		row{"Page: drop to last finding", input, "itself on a tenth of the ranks", whole["open"], tenth["open"], inSeconds, 11},
		row{"Page: new rules to new table", input, "itself on a tenth of the ranks", whole["remap"], tenth["remap"], inSeconds, 11})
	return nil
}
