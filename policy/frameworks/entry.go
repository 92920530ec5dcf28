package frameworks

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Entry says where one framework writes the facts of a failure. Where a fact has
// several fields, the first that has a value counts. docs/frameworks.md describes each key.
type Entry struct {
	// When recognises the framework, if any of these is present.
	When List[Field] `yaml:"when"`

	Origin    List[Field] `yaml:"origin"`
	Consumer  List[Field] `yaml:"consumer"`
	Partition List[Field] `yaml:"partition"`
	Position  List[Field] `yaml:"position"`

	ErrorType    List[Field] `yaml:"error_type"`
	ErrorMessage List[Field] `yaml:"error_message"`
	Stack        List[Field] `yaml:"stack"`
	Time         List[Field] `yaml:"time"`
	Attempts     List[Field] `yaml:"attempts"`
	// Retries are added up, plus one for the first attempt. An absent count is zero.
	Retries List[Field] `yaml:"retries"`

	// Reason holds the name of one of the gateway's reasons.
	Reason       List[Field]      `yaml:"reason"`
	NativeReason List[Field]      `yaml:"native_reason"`
	Reasons      List[ReasonRule] `yaml:"reasons"`
	// MalformedTypes are the error types for a payload that cannot be decoded.
	MalformedTypes List[string] `yaml:"malformed_types"`

	// NotAMessage recognises a dead letter that has no message behind it.
	NotAMessage List[Field] `yaml:"not_a_message"`
	// EmptyIsNotAMessage says the same of one with no key and no body.
	EmptyIsNotAMessage bool `yaml:"empty_is_not_a_message"`
	// WrittenOnRetry says that the headers are also written before the last
	// failure, so a rejection that the broker recorded is newer.
	WrittenOnRetry bool `yaml:"written_on_retry"`

	// Remove applies to messages that When recognises, and AlwaysRemove to all.
	// Only Header and Path are used. A header that ends in * is a prefix.
	Remove       List[Field] `yaml:"remove"`
	AlwaysRemove List[Field] `yaml:"always_remove"`
}

// ReasonRule gives a reason if any of its fields is present.
type ReasonRule struct {
	When   List[Field] `yaml:"when"`
	Reason string      `yaml:"reason"`
}

// Field is a value in a header. The steps apply in the order of this struct.
type Field struct {
	// Header is a name, in any letter case. If it repeats, the last one counts.
	Header string `yaml:"header"`
	// If must be present, and Unless absent, or the field is absent.
	If     *Field `yaml:"if"`
	Unless *Field `yaml:"unless"`
	// Path leads into JSON or an AMQP table. Its steps are separated by dots.
	Path string `yaml:"path"`
	// Match must be found. The value becomes its first group, or else what it matched.
	Match *regexp.Regexp `yaml:"match"`
	// Format is empty for text, or one of Formats.
	Format string `yaml:"format"`
	Add    int64  `yaml:"add"`
	// As replaces the value. $value in it stands for the value so far.
	As string `yaml:"as"`
}

// UnmarshalYAML also reads a bare header name.
func (f *Field) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		return node.Decode(&f.Header)
	}
	type plain Field
	return node.Decode((*plain)(f))
}

// List is a YAML list, in which one value can stand for a list of one.
type List[T any] []T

// UnmarshalYAML implements yaml.Unmarshaler.
func (l *List[T]) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.SequenceNode {
		return node.Decode((*[]T)(l))
	}
	*l = make(List[T], 1)
	return node.Decode(&(*l)[0])
}

// describesFailure is false for an entry that only counts or removes. The reason
// and the origin of such a message are the broker's.
func (e *Entry) describesFailure() bool {
	return len(e.Origin)+len(e.ErrorType)+len(e.ErrorMessage)+len(e.Stack)+len(e.Reason)+len(e.Reasons) > 0
}

// Check finds keys that are each valid but do not go together.
func (e *Entry) Check() error {
	others := slices.Concat(e.Time, e.Attempts, e.Retries, e.NativeReason, e.NotAMessage, e.Remove, e.AlwaysRemove)
	switch {
	case len(e.When) == 0:
		return errors.New("needs when: the header that marks this framework's dead letters")
	case len(e.Origin) == 0 && len(e.Consumer)+len(e.Partition)+len(e.Position) > 0:
		return errors.New("consumer, partition and position need origin")
	case len(e.ErrorType) == 0 && len(e.MalformedTypes) > 0:
		return errors.New("malformed_types needs error_type")
	case len(e.Attempts) > 0 && len(e.Retries) > 0:
		return errors.New("has both attempts and retries; keep one")
	case !e.describesFailure() && len(others) == 0 && !e.EmptyIsNotAMessage:
		return errors.New("reads nothing and removes nothing; add a key such as origin, error_message or remove")
	}
	return nil
}

// CheckRemoval says why a field cannot be in Remove or AlwaysRemove.
func (f *Field) CheckRemoval() error {
	name, isPrefix := strings.CutSuffix(f.Header, "*")
	switch {
	case name == "":
		return errors.New("would remove every header; write a prefix before the *")
	case strings.Contains(name, "*"):
		return errors.New("can have a * only at its end")
	case isPrefix && f.Path != "":
		return errors.New("a path needs a whole header name, with no *")
	}
	return nil
}
