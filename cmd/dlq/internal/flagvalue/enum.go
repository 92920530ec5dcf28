// Package flagvalue reads flags the way people type them: enum values without
// their prefix, durations with days, and moments as dates or as ages.
package flagvalue

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dlq-gateway/dlq/cmd/dlq/internal/display"
	"github.com/dlq-gateway/dlq/internal/words"
)

type enum interface {
	~int32
	protoreflect.Enum
}

// setter is a flag that hands each of its values to a function.
type setter struct {
	kind string
	set  func(string) error
}

func (s setter) Set(text string) error { return s.set(text) }
func (s setter) Type() string          { return s.kind }
func (s setter) String() string        { return "" }

// Func adds a flag that calls set each time it is given. Help calls its value kind.
func Func(cmd *cobra.Command, name, shorthand, kind, usage string, set func(string) error) {
	cmd.Flags().VarP(setter{kind, set}, name, shorthand, usage)
}

// Enum adds a flag for one value of an enum.
func Enum[E enum](cmd *cobra.Command, into *E, name, usage string) {
	Func(cmd, name, "", "name", usage, func(text string) (err error) {
		*into, err = parseEnum[E](text)
		return err
	})
	Complete(cmd, name, enumWords[E]()...)
}

// Enums adds a flag that takes values separated by commas, and can be repeated.
func Enums[E enum](cmd *cobra.Command, into *[]E, name, usage string) {
	Func(cmd, name, "", "names", usage, func(text string) error {
		for word := range strings.SplitSeq(text, ",") {
			value, err := parseEnum[E](word)
			if err != nil {
				return err
			}
			*into = append(*into, value)
		}
		return nil
	})
	Complete(cmd, name, enumWords[E]()...)
}

// Complete offers a flag's values to the shell.
func Complete(cmd *cobra.Command, name string, values ...string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)))
}

func parseEnum[E enum](text string) (E, error) {
	descriptor := E(0).Descriptor()
	prefix := words.EnumPrefix(descriptor)
	name := strings.ToUpper(strings.NewReplacer("-", "_", " ", "_").Replace(strings.TrimSpace(text)))
	value := descriptor.Values().ByName(protoreflect.Name(prefix + strings.TrimPrefix(name, prefix)))
	if value == nil || value.Number() == 0 {
		return 0, fmt.Errorf("expected one of: %s", strings.Join(enumWords[E](), ", "))
	}
	return E(value.Number()), nil
}

func enumWords[E enum]() []string {
	var all []string
	values := E(0).Descriptor().Values()
	for i := 1; i < values.Len(); i++ {
		all = append(all, display.Word(E(values.Get(i).Number())))
	}
	return all
}
