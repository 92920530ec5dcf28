package config

import (
	"errors"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/dlq-gateway/dlq/policy/frameworks"
)

// readFrameworks returns nil, which stands for the built-in entries, if none is declared.
func readFrameworks(declared definitions) *frameworks.Set {
	if len(declared) == 0 {
		return nil
	}
	builtin, entries := frameworks.Builtin(), map[string]frameworks.Entry{}
	for name, v := range declared {
		entries[name] = readFramework(v, builtin[name])
	}
	return frameworks.NewSet(entries)
}

// readFramework sets the declared keys on an entry, which is empty or a built-in one.
func readFramework(v *value, e frameworks.Entry) frameworks.Entry {
	problemsBefore := len(v.source.problems.found)
	v.read(keys{
		"when":                   setList(&e.When, readField),
		"origin":                 setList(&e.Origin, readField),
		"consumer":               setList(&e.Consumer, readField),
		"partition":              setList(&e.Partition, readField),
		"position":               setList(&e.Position, readField),
		"error_type":             setList(&e.ErrorType, readField),
		"error_message":          setList(&e.ErrorMessage, readField),
		"stack":                  setList(&e.Stack, readField),
		"time":                   setList(&e.Time, readField),
		"attempts":               setList(&e.Attempts, readField),
		"retries":                setList(&e.Retries, readField),
		"reason":                 setList(&e.Reason, readField),
		"native_reason":          setList(&e.NativeReason, readField),
		"reasons":                setList(&e.Reasons, readReasonRule),
		"malformed_types":        setList(&e.MalformedTypes, (*value).text),
		"not_a_message":          setList(&e.NotAMessage, readField),
		"empty_is_not_a_message": set(&e.EmptyIsNotAMessage, (*value).boolean),
		"written_on_retry":       set(&e.WrittenOnRetry, (*value).boolean),
		"remove":                 setList(&e.Remove, readRemoval),
		"always_remove":          setList(&e.AlwaysRemove, readRemoval),
	})
	// After a misspelt key, this check would only repeat that problem.
	if err := e.Check(); err != nil && len(v.source.problems.found) == problemsBefore {
		v.fail("%v", err)
	}
	return e
}

func setList[T any](into *frameworks.List[T], read func(*value) T) func(*value) {
	return func(v *value) {
		*into = listOf(read)(v)
		if v.kind == 0 {
			v.fail("has no value")
		}
	}
}

func readField(v *value) (f frameworks.Field) {
	if v.kind != yaml.MappingNode {
		return frameworks.Field{Header: readHeaderName(v)}
	}
	condition := func(v *value) *frameworks.Field { return new(readField(v)) }
	v.read(keys{
		"header": set(&f.Header, readHeaderName),
		"if":     set(&f.If, condition),
		"unless": set(&f.Unless, condition),
		"path":   set(&f.Path, readHeaderPath),
		"match":  set(&f.Match, readPattern),
		"format": set(&f.Format, oneOf(frameworks.Formats...)),
		"add":    set(&f.Add, readAddend),
		"as":     set(&f.As, (*value).text),
	})
	v.require("header")
	return f
}

func readHeaderName(v *value) string {
	if strings.Contains(v.text(), "*") {
		v.fail("must be a whole header name; only remove and always_remove take a *")
	}
	return v.scalar
}

func readHeaderPath(v *value) string {
	if slices.Contains(strings.Split(v.text(), "."), "") {
		v.fail("must be keys with dots between them, such as error.message")
	}
	return v.scalar
}

func readPattern(v *value) *regexp.Regexp {
	pattern, err := regexp.Compile(v.text())
	if problem, ok := errors.AsType[*syntax.Error](err); ok {
		// The whole error quotes the pattern, which can come from a variable.
		v.fail("is not a valid RE2 pattern: %s", problem.Code)
	}
	return pattern
}

func readAddend(v *value) int64 {
	n, err := strconv.ParseInt(v.text(), 10, 32)
	if err != nil {
		v.fail("must be a whole number, such as 1 or -1")
	}
	return n
}

func readRemoval(v *value) (f frameworks.Field) {
	if v.kind == yaml.MappingNode {
		v.read(keys{"header": set(&f.Header, (*value).text), "path": set(&f.Path, readHeaderPath)})
		v.require("header")
	} else {
		f.Header = v.text()
	}
	if err := f.CheckRemoval(); err != nil && f.Header != "" {
		v.fail("%v", err)
	}
	return f
}

func readReasonRule(v *value) (rule frameworks.ReasonRule) {
	v.read(keys{
		"when":   setList(&rule.When, readField),
		"reason": func(v *value) { rule.Reason = strings.TrimPrefix(v.reason().String(), "REASON_") },
	})
	v.require("when", "reason")
	return rule
}
