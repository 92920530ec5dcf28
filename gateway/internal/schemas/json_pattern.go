package schemas

import (
	"errors"
	"regexp"
	"sync"
	"time"

	"github.com/dlclark/regexp2/v2"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

// The limits on patterns that need backtracking, such as those with lookaround.
const (
	// patternTime bounds one match. No further match starts for a payload that has used as much.
	patternTime = 250 * time.Millisecond
	// maxPatternInput bounds the memory of a match, which copies its input.
	maxPatternInput = 1 << 20
)

var errPatternLimit = errors.New("a pattern of the schema ran into its limit of time or memory")

// patterns compiles the patterns of one schema. Go's engine takes linear time, so it
// gets every pattern that it can read.
type patterns struct {
	// compiled is set once the schema is. Later patterns are values of `format: regex`.
	compiled, backtracks bool

	// The library gives a pattern no way to tell which payload it is matching, or to
	// fail. So a schema that backtracks checks one payload at a time, and notes both here.
	mutex    sync.Mutex
	spent    time.Duration
	exceeded bool
}

func (p *patterns) compile(text string) (jsonschema.Regexp, error) {
	linear, linearErr := regexp.Compile(text)
	if linearErr == nil {
		return linear, nil
	}
	for _, syntax := range []regexp2.RegexOptions{regexp2.ECMAScript | regexp2.Unicode, regexp2.ECMAScript} {
		backtracking, err := regexp2.Compile(text, syntax)
		if err != nil {
			continue
		}
		backtracking.MatchTimeout = patternTime
		if !p.compiled {
			p.backtracks = true
		}
		return &limitedPattern{Regexp: backtracking, owner: p}, nil
	}
	return nil, linearErr
}

// limit runs a validation. If a match was cut short, the verdict means nothing.
func (p *patterns) limit(validate func() error) error {
	if !p.backtracks {
		return validate()
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.spent, p.exceeded = 0, false
	err := validate()
	if p.exceeded {
		return errPatternLimit
	}
	return err
}

type limitedPattern struct {
	*regexp2.Regexp
	owner *patterns
}

func (l *limitedPattern) MatchString(text string) bool {
	p := l.owner
	if p.exceeded || p.spent > patternTime || len(text) > maxPatternInput {
		p.exceeded = true
		return false
	}
	start := time.Now()
	matched, err := l.Regexp.MatchString(text)
	p.spent += time.Since(start)
	p.exceeded = err != nil
	return matched
}
