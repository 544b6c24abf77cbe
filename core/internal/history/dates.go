package history

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// Dates are worked out here because core may not import the package time, which has the clock.

const secondsPerDay = 86400

var dateSyntax = regexp.MustCompile(`^(\d{4})[-/](\d\d?)[-/](\d\d?)(?:[T ](\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))? ?(?:Z|UTC|([-+])(\d\d):?(\d\d)?)?)?$`)

// parseDate returns the Unix time of a date that starts with its year. Without a zone it is in UTC.
func parseDate(text string) (seconds float64, isDate bool) {
	match := dateSyntax.FindStringSubmatch(text)
	if match == nil {
		return 0, false
	}
	number := func(i int) float64 {
		value, _ := strconv.ParseFloat(match[i], 64) // a part that is left out is zero
		return value
	}
	year, month, day := int(number(1)), int(number(2)), int(number(3))
	clock, zone := number(4)*3600+number(5)*60+number(6), number(8)*3600+number(9)*60
	if match[7] == "-" {
		zone = -zone
	}
	days := daysTo(year, month, day)
	isDay := month >= 1 && month <= 12 && day >= 1 && days < daysTo(year, month+1, 1)
	isTime := number(5) < 60 && number(6) < 61 && clock <= secondsPerDay // 24:00 and leap seconds exist
	return float64(days)*secondsPerDay + clock - zone, isDay && isTime
}

// daysTo counts from 1970. Its years start in March, so that a leap day comes last.
func daysTo(year, month, day int) int {
	if month <= 2 {
		year, month = year-1, month+12
	}
	const toEpoch = 719469
	return 365*year + year/4 - year/100 + year/400 + (153*(month-3)+2)/5 + day - toEpoch
}

// readableDate spells out a Unix time in seconds, from the years 2001 to 2096.
func readableDate(text string) string {
	seconds, err := strconv.ParseFloat(text, 64)
	if err != nil || !(seconds >= 1e9 && seconds < 4e9) {
		return text
	}
	day, clock := calendarDay(seconds)
	return fmt.Sprintf("%sT%02d:%02d:%02dZ", day, clock/3600, clock/60%60, clock%60)
}

// SortableDate returns a date from 1970 on as text that sorts by time: the day in UTC, and then the time if it has one.
func SortableDate(text string) (sortable string, isDate bool) {
	seconds, isDate := parseDate(text)
	if !isDate || seconds < 0 {
		return "", false
	}
	day, clock := calendarDay(seconds)
	if !strings.Contains(text, ":") {
		return day, true
	}
	return fmt.Sprintf("%s %02d:%02d:%09.6f", day, clock/3600, clock/60%60, math.Mod(seconds, 60)), true
}

// calendarDay splits a Unix time that is not negative into its day and the whole seconds since midnight.
func calendarDay(seconds float64) (day string, clock int64) {
	days := int(int64(seconds) / secondsPerDay)
	year, month := 1970+days/366, 1
	for daysTo(year+1, 1, 1) <= days {
		year++
	}
	for month < 12 && daysTo(year, month+1, 1) <= days {
		month++
	}
	return fmt.Sprintf("%d-%02d-%02d", year, month, days-daysTo(year, month, 1)+1), int64(seconds) % secondsPerDay
}
