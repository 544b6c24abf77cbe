package measure

import (
	"fmt"
	"strconv"
	"strings"
)

// ranges holds intervals that include both ends.
type ranges struct{ bounds [][2]uint64 }

// These are options' types.
type (
	// AddressRanges reads "0x1000-0x8fff,0xa000".
	AddressRanges struct{ ranges }
	// IDRanges reads "0,4-7".
	IDRanges struct{ ranges }
)

// IDs writes ascending ids as [IDRanges] reads them: "0,4-7". After most ranges it only counts the rest.
func IDs[T ~int | ~int32](ids []T, most int) string {
	var parts []string
	for len(ids) > 0 {
		if len(parts) == most {
			return strings.Join(parts, ",") + " and " + Count(len(ids)) + " more"
		}
		n := 1
		for n < len(ids) && ids[n] == ids[n-1]+1 {
			n++
		}
		part := strconv.Itoa(int(ids[0]))
		if n > 1 {
			part += "-" + strconv.Itoa(int(ids[n-1]))
		}
		parts, ids = append(parts, part), ids[n:]
	}
	return strings.Join(parts, ",")
}

// UnmarshalText reads ranges that are separated by commas.
func (r *AddressRanges) UnmarshalText(text []byte) error {
	return r.parse(string(text), "0x1000-0x8fff")
}

// UnmarshalText reads ranges that are separated by commas.
func (r *IDRanges) UnmarshalText(text []byte) error { return r.parse(string(text), "4-7") }

// Overlap reports whether any range has a number from low to high.
func (r *ranges) Overlap(low, high uint64) bool {
	for _, b := range r.bounds {
		if b[0] <= high && low <= b[1] {
			return true
		}
	}
	return false
}

func (r *ranges) parse(text, example string) error {
	for item := range strings.SplitSeq(text, ",") {
		lowText, highText, isRange := strings.Cut(item, "-")
		if !isRange {
			highText = lowText
		}
		low, lowOK := parseUint(lowText)
		high, highOK := parseUint(highText)
		if !lowOK || !highOK || low > high {
			return fmt.Errorf("%q is not a number or an ascending range such as %s", strings.TrimSpace(item), example)
		}
		r.bounds = append(r.bounds, [2]uint64{low, high})
	}
	return nil
}

func parseUint(text string) (uint64, bool) {
	digits, isHex := strings.CutPrefix(strings.ToLower(strings.TrimSpace(text)), "0x")
	base := 10
	if isHex {
		base = 16
	}
	n, err := strconv.ParseUint(digits, base, 64)
	return n, err == nil
}
