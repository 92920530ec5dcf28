package nats

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/dlq-gateway/dlq/drivers"
)

// consumerName is a consumer of a stream.
type consumerName struct{ stream, consumer string }

func (c consumerName) String() string { return c.stream + "/" + c.consumer }

// tokens is how the consumer appears at the end of API and advisory subjects.
func (c consumerName) tokens() string { return c.stream + "." + c.consumer }

// parseRoute checks a route's spelling and returns its source.
func parseRoute(route drivers.Route) (consumerName, error) {
	stream, consumer, _ := strings.Cut(route.Source, "/")
	deadStream, deadConsumer, named := strings.Cut(route.DeadLetters, "/")
	switch {
	case !isName(stream) || !isName(consumer):
		return consumerName{}, fmt.Errorf("source %q must be STREAM/consumer", route.Source)
	case route.DeadLetters != "" && !isName(deadStream), named && !isName(deadConsumer):
		return consumerName{}, fmt.Errorf("dead_letters %q must be STREAM or STREAM/consumer, not a subject", route.DeadLetters)
	case deadStream == stream:
		return consumerName{}, errors.New("dead_letters must be another stream than the source")
	case route.ReplayTo != "":
		if err := checkAddress(route.ReplayTo); err != nil {
			return consumerName{}, fmt.Errorf("replay_to: %w", err)
		}
	}
	return consumerName{stream, consumer}, nil
}

func (b *broker) DeadLetterQueue(route drivers.Route) (string, error) {
	source, err := parseRoute(route)
	if err != nil {
		return "", err
	}
	if route.DeadLetters != "" {
		return route.DeadLetters, nil
	}
	return source.String() + "/advisories", nil
}

func isName(name string) bool {
	return name != "" && !strings.ContainsAny(name, `.*>/\`) && !strings.ContainsFunc(name, isSpaceOrControl)
}

func isSpaceOrControl(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }

// maxSubject keeps a publish within the server's default control line of 4 KiB.
// A longer line closes the connection that every route shares.
const maxSubject = 3900

// checkAddress accepts a subject that a message can safely be published to.
func checkAddress(subject string) error {
	if len(subject) > maxSubject {
		return fmt.Errorf("a subject cannot be longer than %d bytes", maxSubject)
	}
	for token := range strings.SplitSeq(subject, ".") {
		if token == "" || token == "*" || token == ">" || strings.ContainsFunc(token, isSpaceOrControl) {
			return fmt.Errorf("%q is not a subject without wildcards", subject)
		}
	}
	if strings.HasPrefix(subject, "$JS.") || strings.HasPrefix(subject, "$SYS.") {
		return fmt.Errorf("%q is one of the server's own subjects", subject)
	}
	return nil
}

// matchesAny says whether one of the patterns covers a literal subject.
func matchesAny(patterns []string, subject string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return matches(pattern, subject) })
}

func matches(pattern, subject string) bool {
	for {
		want, patternRest, patternGoesOn := strings.Cut(pattern, ".")
		token, subjectRest, subjectGoesOn := strings.Cut(subject, ".")
		switch {
		case want == ">":
			return true
		case want != "*" && want != token:
			return false
		case !patternGoesOn || !subjectGoesOn:
			return patternGoesOn == subjectGoesOn
		}
		pattern, subject = patternRest, subjectRest
	}
}
