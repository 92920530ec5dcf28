package main

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/dlq-gateway/dlq/cmd/dlq/internal/display"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/words"
)

func printReplay(replay *dlqv1.Replay) {
	var fields display.Table
	fields.Field("Replay", replay.GetId())
	fields.Field("Route", replay.GetRoute())
	fields.Field("State", display.Join(": ", display.Word(replay.GetState()), replay.GetStateDetail()))
	fields.Field("Progress", describeCounts(replay.GetCounts()))
	fields.Field("Started", display.Join(" by ", display.Time(replay.GetCreateTime()), replay.GetCreator()))
	fields.Field("Approval", display.Join(", because ", replay.GetApprovalId(), replay.GetApprovalReason()))
	fields.Field("Ended", display.Time(replay.GetEndTime()))
	fields.Field("Note", replay.GetNote())
	fields.Field("Filter", describeFilter(replay.GetFilter()))
	stdout.Table(append(fields, replaySettings(replay)...))
	stdout.Section("Patch", display.Indent(replay.GetPatch()))
	stdout.Section("Repair", repairLines(replay.GetRepair()))
	stdout.Section("Skipped", skipTable(replay).String())
	stdout.Section("Warnings", warningLines(replay))
}

func replaySettings(replay *dlqv1.Replay) (fields display.Table) {
	if n := replay.GetUnreadable(); n > 0 {
		fields.Field("Unreadable", words.Count(n, "letter")+" left out, because the filter could not be evaluated there")
	}
	fields.Field("Redo of", replay.GetRedoOf())
	fields.Field("Rest of", replay.GetRestOf())
	fields.Field("Destination", replay.GetDestination())
	fields.Field("Rate", describeRate(replay.GetRate()))
	if canary := replay.GetCanary(); canary != nil {
		fields.Field("Canary", fmt.Sprintf("%d first, watching each step for %s", canary.GetSize(), display.Duration(canary.GetObserve().AsDuration())))
	}
	var forced []string
	for _, skip := range replay.GetForce() {
		forced = append(forced, display.Word(skip))
	}
	fields.Field("Forced", strings.Join(forced, ", "))
	if left := replay.GetEstimatedDuration().AsDuration(); left > 0 {
		fields.Field("Time", "about "+display.Duration(max(time.Second, left.Round(time.Second))))
	}
	return fields
}

// describeRate is empty for no limit.
func describeRate(perSecond float64) string {
	if perSecond == 0 {
		return ""
	}
	// A rate such as 10/m has no short form in seconds.
	for _, unit := range []struct {
		name    string
		seconds float64
	}{{"/s", 1}, {"/m", 60}, {"/h", 3600}} {
		if hundredths := perSecond * unit.seconds * 100; math.Abs(hundredths-math.Round(hundredths)) < 1e-9*hundredths {
			return strconv.FormatFloat(math.Round(hundredths)/100, 'f', -1, 64) + unit.name
		}
	}
	return strconv.FormatFloat(perSecond, 'f', -1, 64) + "/s"
}

func describeCounts(counts *dlqv1.ReplayCounts) string {
	some := func(count int64, label string) string {
		if count == 0 {
			return ""
		}
		return humanize.Comma(count) + " " + label
	}
	return display.Join(", ", humanize.Comma(counts.GetSent())+" of "+humanize.Comma(counts.GetSelected())+" sent",
		some(counts.GetSkipped(), "skipped"), some(counts.GetFailed(), "refused"), some(counts.GetInDoubt(), "in doubt"),
		some(counts.GetReturned(), "came back"), some(counts.GetResolved(), "resolved"))
}

var skipAdvice = map[dlqv1.Skip]string{
	dlqv1.Skip_SKIP_ALREADY_PROCESSED: "a consumer completed this key with this payload",
	dlqv1.Skip_SKIP_DUPLICATE:         "another letter with this key and payload is sent",
	dlqv1.Skip_SKIP_KEY_CONFLICT:      "this key was completed or sent with another payload",
	dlqv1.Skip_SKIP_SUPERSEDED:        "a later message of this key was completed",
	dlqv1.Skip_SKIP_STILL_INVALID:     "the payload fails the schema; see --suggested, --set and --patch",
	dlqv1.Skip_SKIP_REPLAY_LIMIT:      "replayed as often as the route allows; see --force",
	dlqv1.Skip_SKIP_IN_DOUBT:          "may already have arrived; check, then resolve it or use --force",
	dlqv1.Skip_SKIP_WRONG_STATE:       "not waiting to be sent",
	dlqv1.Skip_SKIP_NO_PAYLOAD:        "the gateway does not have the payload",
	dlqv1.Skip_SKIP_NO_DESTINATION:    "the origin is unknown or outside the route; give --destination",
	dlqv1.Skip_SKIP_KEY_HELD:          "an earlier letter of this key waits; deal with that one first",
	dlqv1.Skip_SKIP_PATCH_FAILED:      "the patch cannot be applied to the payload",
	dlqv1.Skip_SKIP_REPAIR_FAILED:     "a step of the repair cannot be applied",
	dlqv1.Skip_SKIP_ALREADY_SENT:      "sent before; see `dlq replays redo`, or use --force",
	dlqv1.Skip_SKIP_IN_ANOTHER_REPLAY: "another replay holds it; resume, approve or cancel that one, or use --force",
	dlqv1.Skip_SKIP_WOULD_BE_DROPPED:  "the broker would deliver it to no one; see `dlq check`",
	dlqv1.Skip_SKIP_NO_WAY_BACK:       "it would vanish if it failed again; see `dlq check`, or use --force",
	dlqv1.Skip_SKIP_UNREADABLE:        "the stored payload cannot be read",
	dlqv1.Skip_SKIP_NOT_A_MESSAGE:     "it only tells of a failure; resolve or discard it",
}

func skipTable(replay *dlqv1.Replay) (table display.Table) {
	for _, skip := range replay.GetSkips() {
		table.Add(humanize.Comma(skip.GetCount()), display.Word(skip.GetCause()), skipAdvice[skip.GetCause()])
		for _, example := range replay.GetSkipExamples() {
			if example.GetSkip() == skip.GetCause() {
				table.Add("", "", "letter "+example.GetLetterId()+": "+example.GetDetail())
			}
		}
	}
	return table
}

func warningLines(replay *dlqv1.Replay) string {
	var lines display.Table
	for _, warning := range replay.GetWarnings() {
		lines.Add(warning)
	}
	return lines.String()
}
