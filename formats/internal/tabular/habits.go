package tabular

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/scan"
)

// This file deals with what people add to a table by hand: a row of totals, units, and labels typed twice.

// dropTotals removes a last row that is labelled as a total and really is the sum of a column.
func (l *loader) dropTotals() {
	last := l.rows - 1
	isLabel := func(c rawColumn) bool {
		return c.Type == Untyped && !c.isMissing(last) &&
			slices.Contains([]string{"total", "totals", "grand total", "sum"}, strings.TrimRight(strings.ToLower(scan.Clean(c.cell(last))), ":"))
	}
	isSum := func(c rawColumn) bool { return c.Type == Untyped && (c.endsInSum(last, '.') || c.endsInSum(last, ',')) }
	if last >= 2 && slices.ContainsFunc(l.columns, isLabel) && slices.ContainsFunc(l.columns, isSum) {
		l.note(input.Anomaly{Text: "skipped the last row, which holds totals"}, last, nil)
		l.rows--
		for i := range l.columns {
			c := &l.columns[i]
			c.values, c.missing = c.values[:last], c.missing[:min(last, len(c.missing))]
		}
	}
}

func (c *rawColumn) endsInSum(last int, mark byte) bool {
	var sum, value float64
	for row := 0; row <= last; row++ {
		if sum, value = sum+value, 0; !c.isMissing(row) {
			_, value, _ = readNumber(c.cell(row), mark, false)
		}
	}
	return value != 0 && math.Abs(sum-value) <= 1e-3*math.Abs(value)
}

var (
	baseUnits   = strings.Fields("s sec W J V A °C")
	scaledUnits = strings.Fields("% ms us µs μs ns min h mW kW mJ kJ Wh kWh mV mA Hz kHz MHz GHz")
	byteUnits   = strings.Fields("B kB MB GB KiB MiB GiB")
	units       = slices.Concat(baseUnits, scaledUnits, byteUnits)
)

func isAmong(known []string, word string) bool {
	return slices.ContainsFunc(known, func(k string) bool { return strings.EqualFold(k, word) })
}

// cutUnit splits a cell such as "12.5 W" into its number and a known unit. It returns no unit for anything else.
func (c *rawColumn) cutUnit(row int) (number []byte, unit string) {
	cell := c.cell(row)
	end := bytes.LastIndexAny(cell, "0123456789") + 1
	number, unit = cell[:end], scan.Clean(cell[end:])
	if !isAmong(units, unit) || !IsNumber(number) {
		return cell, ""
	}
	// An address or a commit's hash may end in A or B too. Only the likes of 64B are bytes or amperes.
	if _, isHex := scan.Address(cell); isHex && (!allDigits(string(number)) || unit != strings.ToUpper(unit) || mayBeHex(c.Name)) {
		return cell, ""
	}
	return number, unit
}

// dropUnit turns a column whose values all have the same unit into bare numbers, and returns that unit.
func (l *loader) dropUnit(raw *rawColumn) (common string) {
	bare := rawColumn{Column: raw.Column, missing: raw.missing}
	for row := range l.rows {
		var number []byte
		if !raw.isMissing(row) && !IsMissing(scan.Clean(raw.cell(row))) {
			var unit string
			if number, unit = raw.cutUnit(row); unit == "" {
				return ""
			}
			if common != "" && unit != common {
				l.note(input.Anomaly{Text: "read column " + input.Quote(raw.Name) + " as text, because its units differ"}, row, raw.cell(row))
				return ""
			}
			common = unit
		}
		index, _ := bare.keep(number)
		bare.values = append(bare.values, index)
	}
	if common != "" {
		*raw = bare
	}
	return common
}

// nameWithUnit moves the unit of a column's cells to its name, which is where analyses look for one.
// The name stays if it says as much already, or if they would not scale the numbers.
func nameWithUnit(name, unit string) string {
	words := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && r != '%' })
	var last string
	if len(words) > 0 && !strings.HasSuffix(name, "_min") { // a minimum
		last = words[len(words)-1]
	}
	if strings.EqualFold(last, unit) || isAmong(byteUnits, unit) || isAmong(baseUnits, unit) && !isAmong(scaledUnits, last) {
		return name
	}
	return name + " (" + unit + ")"
}

// nameUnits tells of the units that were taken out of cells. names are the columns' own, and stay unique.
func (l *loader) nameUnits(names []string) {
	for i, unit := range l.cellUnits {
		if unit == "" {
			continue
		}
		text := "read column " + input.Quote(names[i]) + " as numbers in " + input.Quote(unit)
		if name := nameWithUnit(names[i], unit); name != names[i] {
			for n := 2; isAmong(names, name); n++ {
				name = nameWithUnit(names[i]+"_"+strconv.Itoa(n), unit)
			}
			names[i], text = name, text+", and named it "+input.Quote(name)
		}
		l.warn(text)
	}
}

// looseLabel ignores what differs when one word is typed twice: case, width and a full stop.
func looseLabel(text string) string {
	return strings.TrimSuffix(strings.ToLower(norm.NFKC.String(text)), ".")
}

// warnOfTwins points out labels that were probably meant to be one. They stay apart, since case can matter.
func (l *loader) warnOfTwins(column string, labels []string) {
	seen := map[string]string{}
	for _, label := range labels {
		if twin, ok := seen[looseLabel(label)]; ok && twin != label {
			l.warn("column " + input.Quote(column) + " has both " + input.Quote(twin) + " and " + input.Quote(label) + ", which count as different values")
			return
		}
		seen[looseLabel(label)] = label
	}
}
