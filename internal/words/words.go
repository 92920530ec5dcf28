// Package words writes counts, lengths of time and enum values for people to read.
package words

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
	"github.com/dustin/go-humanize"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Count is a number with its noun: "1 letter", "1,200 letters".
func Count[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(int64(n)) + " " + noun
}

var units = []struct {
	size time.Duration
	name string
}{{24 * time.Hour, "day"}, {time.Hour, "hour"}, {time.Minute, "minute"}, {time.Second, "second"}, {time.Millisecond, "millisecond"}}

// Duration gives the two largest units of a length of time: "2 hours", "1 minute 30 seconds".
func Duration(d time.Duration) string {
	for i, unit := range units {
		if d < unit.size {
			continue
		}
		text := Count(int64(d/unit.size), unit.name)
		if rest := d % unit.size; i+1 < len(units) && rest >= units[i+1].size {
			text += " " + Count(int64(rest/units[i+1].size), units[i+1].name)
		}
		return text
	}
	return "0 seconds"
}

// Enum is an enum value without its prefix: "schema violation". It is empty for zero or an unknown value.
func Enum(value protoreflect.Enum) string {
	known := value.Descriptor().Values().ByNumber(value.Number())
	if known == nil || value.Number() == 0 {
		return ""
	}
	name := strings.TrimPrefix(string(known.Name()), EnumPrefix(value.Descriptor()))
	return strings.ToLower(strings.ReplaceAll(name, "_", " "))
}

// EnumPrefix returns the start that an enum's names share, such as "REASON_".
func EnumPrefix(enum protoreflect.EnumDescriptor) string {
	return strings.TrimSuffix(string(enum.Values().ByNumber(0).Name()), "UNSPECIFIED")
}

// Enums lists enum values, with commas between them.
func Enums[E protoreflect.Enum](values []E) string {
	names := make([]string, len(values))
	for i, value := range values {
		names[i] = Enum(value)
	}
	return strings.Join(names, ", ")
}

// Nearest returns the choice that a word is most likely a misspelling of, or "" if none is near.
func Nearest(word string, choices []string) string {
	nearest, least := "", max(1, len(word)/3)+2
	for _, choice := range slices.Sorted(slices.Values(choices)) {
		// The lengths alone can tell that a choice is too far, however long it is.
		if len(choice) >= len(word)+least {
			continue
		}
		if distance := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(choice)); distance < least {
			nearest, least = choice, distance
		}
	}
	return nearest
}

// Percent writes a share from 0 to 1. Only none is "0%", and only all is "100%".
func Percent(share float64) string {
	switch rounded := int(math.Round(100 * share)); {
	case rounded == 0 && share > 0:
		return "<1%"
	case rounded == 100 && share < 1:
		return ">99%"
	default:
		return strconv.Itoa(rounded) + "%"
	}
}
