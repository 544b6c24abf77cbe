package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// inPage runs a scenario of web/bench/page.mjs, and returns the median of each figure. These are always elapsed times.
func (b *bench) inPage(ctx context.Context, scenario string, args ...string) (map[string]float64, error) {
	return b.inBrowser(ctx, "page.mjs", append([]string{scenario}, args...)...)
}

// inBrowser does the same for any script in web/bench.
func (b *bench) inBrowser(ctx context.Context, script string, args ...string) (map[string]float64, error) {
	web := filepath.Join(b.checkout, "web")
	if _, err := os.Stat(filepath.Join(web, "node_modules", "puppeteer-core")); err != nil {
		if _, _, err := process(ctx, "npm", "ci", "--prefix", web, "--ignore-scripts"); err != nil {
			return nil, fmt.Errorf("this needs Linux, Node.js and Chromium: %w", err)
		}
	}
	runs := map[string][]cost{}
	for range b.runs {
		var figures map[string]float64
		command := exec.CommandContext(ctx, "node", append([]string{filepath.Join(web, "bench", script), b.perfloom}, args...)...)
		if err := runForJSON(command, &figures); err != nil {
			return nil, err
		}
		for name, value := range figures {
			runs[name] = append(runs[name], cost{Elapsed: value})
		}
	}
	medians := map[string]float64{}
	for name, values := range runs {
		medians[name] = median(values, func(c cost) float64 { return c.Elapsed })
	}
	return medians, nil
}

// withinBudget adds a row for a target that has no peer.
func (b *bench) withinBudget(work, input string, figure, budget float64, format string) {
	b.rows = append(b.rows, row{work, input, "the budget", figure, budget, format, 1})
}

func (b *bench) withoutFreezing(input string, figures map[string]float64) {
	b.withinBudget("Page: longest freeze", input, figures["freeze"], 100, "%.0f ms")
}

// installFromNPM puts peers into a folder of the scratch folder, and returns that.
func (b *bench) installFromNPM(ctx context.Context, packages ...string) (string, error) {
	folder := b.path("npm")
	_, _, err := process(ctx, append([]string{"npm", "install", "--prefix", folder, "--ignore-scripts", "--silent"}, packages...)...)
	return folder, err
}
