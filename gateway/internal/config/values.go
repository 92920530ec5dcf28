package config

import (
	"maps"
	"math"
	"net"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/prometheus/common/model"
	"go.yaml.in/yaml/v3"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// keys says how to read each key of a mapping.
type keys map[string]func(*value)

// set stores what read makes of a key's value.
func set[T any](into *T, read func(*value) T) func(*value) {
	return func(v *value) { *into = read(v) }
}

// section reads a key whose value is a mapping.
func section(known keys) func(*value) {
	return func(v *value) { v.read(known) }
}

// listOf reads a list, or one value as a list of one.
func listOf[T any](read func(*value) T) func(*value) []T {
	return func(v *value) []T {
		var list []T
		for _, item := range v.items() {
			list = append(list, read(item))
		}
		return list
	}
}

// oneOf reads one of some words, in any letter case.
func oneOf(words ...string) func(*value) string {
	return func(v *value) string {
		word := strings.ToLower(v.text())
		if !slices.Contains(words, word) {
			v.fail("must be one of: %s", strings.Join(words, ", "))
		}
		return word
	}
}

// either reads a choice of two words, and is true for the second.
func either(no, yes string) func(*value) bool {
	return func(v *value) bool { return oneOf(no, yes)(v) == yes }
}

// zeroFor reads a positive quantity, or the word that stands for none.
func zeroFor[T any](word string, read func(*value) T) func(*value) T {
	return func(v *value) (zero T) {
		if v.is(word) {
			return zero
		}
		if v.is("0") || v.is("0s") {
			v.fail("must be more than zero, or %q", word)
		}
		return read(v)
	}
}

func (v *value) entries() []*value {
	if v.kind != yaml.MappingNode && v.kind != 0 {
		v.fail("must be a mapping of keys to values")
		return nil
	}
	return v.children
}

func (v *value) items() []*value {
	switch v.kind {
	case 0:
		return nil
	case yaml.SequenceNode:
		return v.children
	}
	return []*value{v}
}

// read hands each entry to its reader, and refuses the entries that have none.
func (v *value) read(known keys) {
	if v.kind == yaml.ScalarNode {
		v.fail("must be a mapping, with keys from: %s", strings.Join(slices.Sorted(maps.Keys(known)), ", "))
	}
	for _, entry := range v.entries() {
		if read, ok := known[entry.key]; ok {
			read(entry)
		} else {
			entry.fail("unknown key%s", suggest(entry.key, slices.Collect(maps.Keys(known))))
		}
	}
}

// get returns a mapping's entry, or nil.
func (v *value) get(key string) *value {
	for _, entry := range v.children {
		if entry.key == key {
			return entry
		}
	}
	return nil
}

func (v *value) require(names ...string) {
	missing := slices.DeleteFunc(names, func(name string) bool { return v.get(name) != nil })
	if len(missing) > 0 {
		v.fail("needs %s", strings.Join(missing, " and "))
	}
}

func (v *value) is(word string) bool {
	return strings.EqualFold(v.scalar, word)
}

// optionalText allows the empty string, which undoes an inherited value.
func (v *value) optionalText() string {
	switch v.kind {
	case 0:
		v.fail("has no value")
	case yaml.MappingNode, yaml.SequenceNode:
		v.fail("must be a single value, not a list or a mapping")
	}
	return v.scalar
}

func (v *value) text() string {
	if v.optionalText() == "" {
		v.fail("is empty")
	}
	return v.scalar
}

// reference reads the name of something that is defined elsewhere.
func reference[T any](v *value, kind string, defined map[string]T) string {
	name := v.text()
	if _, ok := defined[name]; !ok {
		v.fail("there is no %s %q%s", kind, v.written, suggest(name, slices.Collect(maps.Keys(defined))))
	}
	return name
}

func (v *value) boolean() bool {
	switch strings.ToLower(v.text()) {
	case "true", "yes", "on":
		return true
	case "false", "no", "off":
	default:
		v.fail("must be true or false")
	}
	return false
}

func (v *value) count() int {
	n, err := strconv.Atoi(strings.ReplaceAll(v.text(), "_", ""))
	if err != nil || n <= 0 {
		v.fail("must be a whole number, 1 or more")
	}
	return n
}

func (v *value) count64() int64 {
	return int64(v.count())
}

func (v *value) ratio() float64 {
	n, err := strconv.ParseFloat(v.text(), 64)
	if err != nil || math.IsNaN(n) || n < 0 || n > 1 {
		v.fail("must be a number from 0 to 1")
	}
	return n
}

// parseDuration reads Go's durations, and those with days and weeks.
func parseDuration(text string) (time.Duration, bool) {
	text = strings.ReplaceAll(text, " ", "")
	if d, err := time.ParseDuration(text); err == nil {
		return d, true
	}
	d, err := model.ParseDuration(text)
	return time.Duration(d), err == nil
}

// longestDuration keeps sums of durations, and times made from them, in range.
const longestDuration = 100 * 365 * 24 * time.Hour

// delay reads a duration that can be zero.
func (v *value) delay() time.Duration {
	d, ok := parseDuration(v.text())
	if !ok || d < 0 || d > longestDuration {
		v.fail("must be a duration of up to 100 years with its unit in lower case, such as 500ms, 30s, 10m, 12h, 7d or 2w")
	}
	return d
}

func (v *value) duration() time.Duration {
	d := v.delay()
	if d == 0 {
		v.fail("must be more than zero")
	}
	return d
}

func (v *value) size() int64 {
	n, err := humanize.ParseBytes(v.text())
	// The library drops commas, which would read 1,5GB as 15GB.
	if err != nil || n > math.MaxInt64 || strings.Contains(v.scalar, ",") {
		v.fail("must be a size such as 4096, 256KiB, 1.5GB or 10GiB")
	}
	return int64(n)
}

// rate reads "10/m" or "100/5m". A bare number is for one second.
func (v *value) rate() (count float64, window time.Duration) {
	number, period, found := strings.Cut(strings.ReplaceAll(v.text(), " ", ""), "/")
	if !found {
		period = "s"
	}
	window, ok := parseDuration(period)
	if !ok {
		window, ok = parseDuration("1" + period)
	}
	count, err := strconv.ParseFloat(number, 64)
	if !ok || window <= 0 || err != nil || !(count > 0 && count <= math.MaxInt32) {
		v.fail("must be a rate such as 500, 10/m or 100/5m")
	}
	return count, window
}

func (v *value) perSecond() float64 {
	count, window := v.rate()
	return count / window.Seconds()
}

func (v *value) file() string {
	return v.source.resolve(v.text())
}

func (s *source) resolve(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(s.dir, path)
}

func (v *value) address() string {
	_, port, _ := net.SplitHostPort(v.text())
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		v.fail("must be a host and a port, such as 127.0.0.1:8080")
	}
	return v.scalar
}

func (v *value) webURL() string {
	parsed, err := url.Parse(v.text())
	if err != nil || (parsed.Scheme != "http" && parsed.Scheme != "https") || parsed.Host == "" {
		v.fail("must be an http:// or https:// URL")
	}
	return v.scalar
}

func (v *value) expression() Expression {
	return Expression{At: v.at(), Source: strings.TrimSpace(v.optionalText())}
}

func (v *value) reason() dlqv1.Reason {
	return v.reasonNamed(v.text())
}

func (v *value) reasonNamed(word string) dlqv1.Reason {
	const prefix = "REASON_"
	name := strings.TrimPrefix(strings.ToUpper(strings.NewReplacer("-", "_", " ", "_").Replace(word)), prefix)
	reason := dlqv1.Reason(dlqv1.Reason_value[prefix+name])
	if reason == dlqv1.Reason_REASON_UNSPECIFIED {
		var names []string
		for number, known := range dlqv1.Reason_name {
			if number != 0 {
				names = append(names, strings.TrimPrefix(known, prefix))
			}
		}
		v.fail("unknown reason%s", suggest(name, names))
	}
	return reason
}
