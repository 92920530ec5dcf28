package main

import (
	"errors"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dlq-gateway/dlq/cmd/dlq/internal/display"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/words"
)

// repairFlag is --set, --rename or --remove. All three add to one list, so the steps stay
// in the order in which they were typed.
type repairFlag struct {
	steps *[]*dlqv1.RepairStep
	parse func(string) (*dlqv1.RepairStep, error)
}

func (f repairFlag) String() string { return "" }

func (f repairFlag) Type() string { return "step" }

func (f repairFlag) Set(text string) error {
	step, err := f.parse(text)
	if err == nil {
		*f.steps = append(*f.steps, step)
	}
	return err
}

func addRepairFlags(cmd *cobra.Command, steps *[]*dlqv1.RepairStep) {
	cmd.Flags().Var(repairFlag{steps, parseSet}, "set", "repair: set a field or a header, as `PATH=EXPRESSION`")
	cmd.Flags().Var(repairFlag{steps, parseRename}, "rename", "repair: rename a field or a header, as `OLD=NEW`")
	cmd.Flags().Var(repairFlag{steps, parseRemove}, "remove", "repair: remove the field or the header at this `PATH`")
}

// assignment splits at the first = that is not in a quoted name.
var assignment = regexp.MustCompile(`(?s)^((?:[^="']|"(?:[^"\\]|\\.)*"|'[^']*')+)=(.+)$`)

func parseSet(text string) (*dlqv1.RepairStep, error) {
	parts := assignment.FindStringSubmatch(text)
	if parts == nil {
		return nil, errors.New("give PATH=EXPRESSION, such as 'payload.amount=decimal(payload.amount)'")
	}
	return &dlqv1.RepairStep{Action: &dlqv1.RepairStep_Set{Set: strings.TrimSpace(parts[1])}, Value: strings.TrimSpace(parts[2])}, nil
}

func parseRename(text string) (*dlqv1.RepairStep, error) {
	parts := assignment.FindStringSubmatch(text)
	if parts == nil {
		return nil, errors.New("give OLD=NEW, such as payload.customerId=payload.customer_id")
	}
	return &dlqv1.RepairStep{Action: &dlqv1.RepairStep_Rename{Rename: strings.TrimSpace(parts[1])}, To: strings.TrimSpace(parts[2])}, nil
}

func parseRemove(text string) (*dlqv1.RepairStep, error) {
	if strings.TrimSpace(text) == "" {
		return nil, errors.New("give a path, such as 'payload.items[*].debug'")
	}
	return &dlqv1.RepairStep{Action: &dlqv1.RepairStep_Remove{Remove: strings.TrimSpace(text)}}, nil
}

// repairLines spells steps as the flags that give them.
func repairLines(steps []*dlqv1.RepairStep) string {
	var lines display.Table
	for _, step := range steps {
		switch {
		case step.GetRename() != "":
			lines.Add("--rename " + shellWord(step.GetRename()+"="+step.GetTo()))
		case step.GetRemove() != "":
			lines.Add("--remove " + shellWord(step.GetRemove()))
		default:
			lines.Add("--set " + shellWord(step.GetSet()+"="+step.GetValue()))
		}
	}
	return lines.String()
}

func printSuggestion(out *display.Printer, plan *dlqv1.Replay) {
	title := "Suggested repair, which makes " + words.Count(plan.GetSuggestedRepairFixes(), "letter") + " valid (take it with --suggested)"
	out.Section(title, repairLines(plan.GetSuggestedRepair()))
}

// previewChanges lists what a patch or a repair does to one letter.
func previewChanges(preview *dlqv1.PatchPreview) string {
	lines := []string{display.Changes(preview.GetBefore(), preview.GetAfter())}
	for _, change := range preview.GetHeaderChanges() {
		if change.Before != nil {
			lines = append(lines, "- header "+change.GetName()+" "+strconv.Quote(change.GetBefore()))
		}
		if change.After != nil {
			lines = append(lines, "+ header "+change.GetName()+" "+strconv.Quote(change.GetAfter()))
		}
	}
	return display.Join("\n", lines...)
}
