package formats

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
)

// shardName matches what Spark, Dask, pyarrow, DuckDB and Hive call the pieces of one table.
var shardName = regexp.MustCompile(`(?i)^((part|shard|chunk)[-_.]?(r-|m-)?\d|data_\d+\.parquet$|[0-9a-f]{32}-\d+\.parquet$|\d{6}_\d+(\.|$))`)

func isShardName(name string) bool { return shardName.MatchString(input.Base(name)) }

// joinShards makes one sheet of the files that are pieces of one table: those in one folder that
// are named as parts, or that are traces whose ranges of seq continue one another.
func (o *opener) joinShards() error {
	type setKey struct {
		format          string
		folder, columns string
		isNamed         bool // as parts
		repeat          int
	}
	sets := map[setKey][]*unit{}
	var keys []setKey
	for _, u := range o.units {
		if u.sheet == nil || u.sheet.IsWholeTrial() {
			continue
		}
		key := setKey{format: u.format.Name, repeat: u.roots[0].repeat}
		if name := u.files[0].Name; isShardName(name) {
			key.isNamed, key.folder = true, u.addPartitions()
		} else if _, _, ok := u.sheet.SeqRange(); ok && !u.files[0].Named && u.sheet.Header == nil {
			key.folder, key.columns = input.Dir(name), fmt.Sprint(u.sheet.Columns)
		} else {
			continue
		}
		if sets[key] == nil {
			keys = append(keys, key)
		}
		sets[key] = append(sets[key], u)
	}
	for _, key := range keys {
		set := sets[key]
		if key.isNamed {
			slices.SortStableFunc(set, func(a, b *unit) int { return compareNames(a.files[0].Name, b.files[0].Name) })
		} else if len(set) == 1 || !sortIfConsecutive(set) {
			continue
		}
		if err := mergeShards(set); err != nil {
			return err
		}
	}
	o.units = slices.DeleteFunc(o.units, func(u *unit) bool { return u.files == nil })
	return nil
}

// datasetOf splits a part's name into its table's folder and the key=value folders below that.
func (u *unit) datasetOf() (folder string, partitions []string) {
	folder = input.Dir(u.files[0].Name)
	for strings.Index(path.Base(folder), "=") > 0 {
		partitions = append(partitions, path.Base(folder))
		folder = path.Dir(folder)
	}
	slices.Reverse(partitions)
	return folder, partitions
}

// addPartitions gives a part the columns that Hive's layout keeps in folder names, and returns its table's folder.
func (u *unit) addPartitions() string {
	folder, partitions := u.datasetOf()
	for _, partition := range partitions {
		name, value, _ := strings.Cut(partition, "=")
		if unescaped, err := url.PathUnescape(value); err == nil {
			value = unescaped
		}
		if value == "__HIVE_DEFAULT_PARTITION__" {
			value = ""
		}
		u.sheet.AddConstant(name, value)
	}
	return folder
}

func sortIfConsecutive(set []*unit) bool {
	slices.SortStableFunc(set, func(a, b *unit) int {
		x, _, _ := a.sheet.SeqRange()
		y, _, _ := b.sheet.SeqRange()
		return cmp.Compare(x, y)
	})
	end := int64(-1)
	for i, u := range set {
		// Shards continue one another. Separate runs that count time in seq leave gaps.
		first, last, _ := u.sheet.SeqRange()
		if i > 0 && first != end+1 {
			return false
		}
		end = last
	}
	return true
}

// mergeShards moves every unit's rows and files into the first.
func mergeShards(set []*unit) error {
	whole := set[0]
	for _, u := range set[1:] {
		if !slices.Equal(u.sheet.Columns, whole.sheet.Columns) {
			return &model.InputError{
				Problem: model.ProblemAmbiguous, File: u.files[0].Name,
				Cause:  "it is named as a part of a table, but its columns differ from those of the first part",
				Remedy: "Keep the parts of each table in a folder of their own.",
			}
		}
		whole.sheet.Append(u.sheet)
		whole.roots, whole.files = append(whole.roots, u.roots...), append(whole.files, u.files...)
		u.files = nil
	}
	if folder, _ := whole.datasetOf(); folder != "." && (len(set) > 1 || !whole.files[0].Named) {
		whole.sheet.Name = folder
	}
	return nil
}
