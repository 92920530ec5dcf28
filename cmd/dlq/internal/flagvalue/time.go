package flagvalue

import (
	"errors"
	"regexp"
	"strings"
	"time"

	"github.com/prometheus/common/model"
	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"
)

// Duration adds a flag for a span such as 30s or 2d.
func Duration(cmd *cobra.Command, into **durationpb.Duration, name, usage string) {
	Func(cmd, name, "", "duration", usage, func(text string) error {
		d, ok := parseDuration(text)
		if !ok {
			return errors.New("expected a duration such as 500ms, 30s, 2h or 7d")
		}
		*into = durationpb.New(d)
		return nil
	})
}

// Time adds a flag for a moment: an age, a date, or a date and time.
func Time(cmd *cobra.Command, into **timestamppb.Timestamp, name, usage string) {
	Func(cmd, name, "", "time", usage, func(text string) error {
		moment, err := parseTime(text, time.Now())
		*into = timestamppb.New(moment)
		return err
	})
}

func parseDuration(text string) (time.Duration, bool) {
	text = strings.ReplaceAll(text, " ", "")
	if d, err := time.ParseDuration(text); err == nil {
		return d, d >= 0
	}
	d, err := model.ParseDuration(text)
	return time.Duration(d), err == nil
}

var (
	dateLayouts  = []string{"2006-1-2", "2006/1/2", "2006.1.2", "20060102", "2 Jan 2006", "2 January 2006", "2-Jan-2006", "Jan 2 2006", "January 2 2006"}
	clockLayouts = []string{"", " 15:04", " 15:04:05", "T15:04", "T15:04:05"}
	zoneLayouts  = []string{"", "Z07:00", " Z07:00", "Z0700", " Z0700"}
	yearLast     = regexp.MustCompile(`^\d\d?[/.-]\d\d?[/.-]\d{2,4}\b`)
)

// parseTime reads a moment. One that names no zone is in the zone of now.
func parseTime(text string, now time.Time) (time.Time, error) {
	text = strings.Join(strings.Fields(strings.ReplaceAll(text, ", ", " ")), " ")
	midnight := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, now.Location())
	switch strings.ToLower(text) {
	case "now":
		return now, nil
	case "today":
		return midnight, nil
	case "yesterday":
		return midnight.AddDate(0, 0, -1), nil
	}
	if age, ok := parseDuration(strings.TrimSuffix(text, " ago")); ok {
		return now.Add(-age), nil
	}
	spelled := strings.Replace(strings.ToUpper(text), " UTC", "Z", 1)
	for _, date := range dateLayouts {
		for _, clock := range clockLayouts {
			for _, zone := range zoneLayouts {
				if moment, err := time.ParseInLocation(date+clock+zone, spelled, now.Location()); err == nil {
					return moment, nil
				}
			}
		}
	}
	if yearLast.MatchString(text) {
		return time.Time{}, errors.New("the day and the month could be in either order; put the year first, as in 2026-03-01")
	}
	return time.Time{}, errors.New(`expected an age such as 2h or 7d, a date such as 2026-03-01, "2026-03-01 14:30", today, yesterday or now`)
}
