package schemas

import (
	"context"
	"fmt"
)

// Skimming returns a set for reading only some top-level fields of JSON objects, which is
// faster. It refuses the same text, but must not be used to validate or to
// patch. A set with versions or another format is returned as it is.
func (s *Set) Skimming(fields []string) *Set {
	if _, isJSON := s.only.(*jsonCodec); !isJSON {
		return s
	}
	wanted := skimmer{}
	for _, name := range fields {
		wanted[name] = true
	}
	return &Set{only: wanted}
}

// skimmer has the names of the fields to keep.
type skimmer map[string]bool

func (s skimmer) decode(_ context.Context, body string) (document, error) {
	root, err := parseJSON(body, s)
	if err != nil {
		return nil, malformed(err.Error())
	}
	return &jsonDocument{codec: &anyJSON, root: root, text: body}, nil
}

var anyJSON jsonCodec

// skip checks a value as value does, and builds nothing.
func (p *jsonParser) skip(depth int) {
	p.values++
	if p.values > maxValues {
		p.fail(fmt.Sprintf("more than %d values", maxValues))
	}
	switch c := p.skipSpace(); {
	case c == '"':
		p.quoted()
	case c == '-' || '0' <= c && c <= '9':
		p.number()
	case (c == '{' || c == '[') && depth < maxDepth:
		p.at++
		p.skipMembers(c == '{', depth+1)
	default:
		// It is a literal or a mistake, and value counts it again.
		p.values--
		p.value(depth)
	}
}

func (p *jsonParser) skipMembers(named bool, depth int) {
	closing := byte(']')
	if named {
		closing = '}'
	}
	if p.takeAfterSpace(closing) {
		return
	}
	for more := true; more; more = p.takeAfterSpace(',') {
		if named {
			p.quoted()
			p.expect(':')
		}
		p.skip(depth)
	}
	p.expect(closing)
}
