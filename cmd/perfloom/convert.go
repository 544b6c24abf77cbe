package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/perfloom/perfloom/cmd/internal/atomicfile"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats"
)

var codecs = []string{"snappy", "zstd", "none"}

func newConvertCommand() *cobra.Command {
	var reading readFlags
	var output, compression string
	cmd := &cobra.Command{
		Use:   "convert PATH... -o OUT.parquet|OUT.msgpack|OUT.json",
		Short: "Convert any input to Parquet or msgpack, or a timeline to Chrome JSON",
		Long: wrap("Converts a memory trace, profile, timeline or table to a native file. Every analysis gives the same result on it, usually faster, " +
			"and DuckDB, pandas and Spark read the Parquet form unaided. A timeline can also become Chrome trace JSON, for Perfetto. " +
			"For several, put {} in the output's name: it stands for the name of each."),
		Example: indent("perfloom convert trace.csv.gz -o trace.parquet\nperfloom convert runs -o 'out/{}.parquet'\nperfloom convert scorep-run -o perfetto.json"),
		Args:    needPaths,
		RunE: func(cmd *cobra.Command, paths []string) error {
			format, err := convertedFormat(output, compression)
			if err != nil {
				return err
			}
			if err := refuseOverwritingInput(output, paths); err != nil {
				return err
			}
			opened, err := reading.open(cmd.Context(), paths)
			if err != nil {
				return err
			}
			defer opened.Close()
			return convertAll(cmd, paths, output, &opened.Data, formats.WriteOptions{Format: format, Compression: compression})
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "The `file` to write; its ending picks the format.")
	cmd.Flags().StringVar(&compression, "compression", "", "The `codec`: snappy (the default), zstd (smaller, slower) or none.")
	offerChoices(cmd, "compression", codecs)
	reading.register(cmd)
	return cmd
}

func convertedFormat(output, compression string) (string, error) {
	if strings.EqualFold(filepath.Ext(output), ".json") {
		if compression != "" && compression != "none" {
			return "", errors.New("--compression is for Parquet and msgpack; JSON is written as plain text")
		}
		return "chrome", nil
	}
	format, err := nativeFormat(output)
	if err != nil {
		return "", fmt.Errorf("-o must name a file that ends in .parquet, .msgpack or, for a timeline, .json, not %q", output)
	}
	return format, nil
}

func nativeFormat(output string) (string, error) {
	format := strings.ToLower(strings.TrimPrefix(filepath.Ext(output), "."))
	if format != "parquet" && format != "msgpack" {
		return "", fmt.Errorf("-o must name a file that ends in .parquet or .msgpack, not %q", output)
	}
	return format, nil
}

// convertAll checks every output's name before it writes the first.
func convertAll(cmd *cobra.Command, paths []string, pattern string, data *model.Data, options formats.WriteOptions) error {
	conversions, err := conversionsOf(data, pattern)
	if err != nil {
		return err
	}
	for _, c := range conversions {
		if err := refuseOverwritingInput(c.output, paths); err != nil {
			return err
		}
	}
	for _, c := range conversions {
		if c.output != pattern {
			if err := os.MkdirAll(filepath.Dir(c.output), 0o750); err != nil {
				return err
			}
		}
		if err := writeNative(cmd, c.output, c.data, options); err != nil {
			return err
		}
	}
	if conversions[0].data != data {
		printWarnings(cmd, data.Warnings)
	}
	return nil
}

func writeNative(cmd *cobra.Command, output string, data *model.Data, options formats.WriteOptions) error {
	progress := newProgress(cmd.ErrOrStderr())
	options.Jobs = runtime.GOMAXPROCS(0)
	options.Progress = func(done float64) { progress.show("Writing", done) }
	var warnings []model.Warning
	err := atomicfile.Write(output, func(w io.Writer) (err error) {
		warnings, err = formats.Write(cmd.Context(), w, data, options)
		return err
	})
	progress.clear()
	if err != nil {
		return err
	}
	printWarnings(cmd, append(data.AllWarnings(), warnings...))
	return nil
}
