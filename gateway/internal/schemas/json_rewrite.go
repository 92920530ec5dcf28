package schemas

import (
	"slices"
	"strings"

	"github.com/dlq-gateway/dlq/policy/repair"
)

// jsonNode is a JSON value as it was written. Only the objects and arrays on the way to an
// edit are opened, so all else keeps its bytes: digits, escapes, order and white space.
type jsonNode struct {
	// text is the whole value, until it is opened.
	text string
	// opening is '{' or '[' once it is opened.
	opening byte
	members []*jsonMember
	// padding is the white space before the closing bracket.
	padding string
}

// jsonMember is a field of an object, or an item of an array.
type jsonMember struct {
	name string
	// The member is written as lead, key, colon, value and trail. An item has no key or colon.
	lead, key, colon, trail string
	value                   *jsonNode
}

func (d *jsonDocument) rewrite(repaired repair.Result) ([]byte, error) {
	const space = " \t\r\n"
	start := len(d.text) - len(strings.TrimLeft(d.text, space+byteOrderMark))
	end := len(strings.TrimRight(d.text, space))
	root := &jsonNode{text: d.text[start:end]}
	for _, edit := range repaired.Edits {
		if err := root.apply(edit); err != nil {
			return nil, err
		}
	}
	return append(root.appendTo([]byte(d.text[:start])), d.text[end:]...), nil
}

func (n *jsonNode) apply(edit repair.Edit) error {
	if edit.Kind == repair.Set {
		text, err := FormatJSON(edit.Value)
		*n.reach(edit.Path) = jsonNode{text: string(text)}
		return err
	}
	last := len(edit.Path) - 1
	parent := n.reach(edit.Path[:last])
	member := parent.member(edit.Path[last])
	if edit.Kind == repair.Rename && slices.Equal(edit.Path[:last], edit.To[:len(edit.To)-1]) {
		// The field keeps its place.
		name := edit.To[last].Name
		parent.removeIf(func(other *jsonMember) bool { return other.name == name })
		member.name, member.key = name, jsonKey(name)
		return nil
	}
	index := edit.Path[last].Index
	if !edit.Path[last].IsItem {
		index = slices.Index(parent.members, member)
	}
	parent.remove(index)
	if edit.Kind == repair.Rename {
		*n.reach(edit.To) = *member.value
	}
	return nil
}

func jsonKey(name string) string {
	text, _ := FormatJSON(name) // A string always encodes.
	return string(text)
}

// reach returns the value at a path. It adds the fields that are missing, as null.
func (n *jsonNode) reach(path repair.Path) *jsonNode {
	for _, segment := range path {
		n = n.member(segment).value
	}
	return n
}

func (n *jsonNode) member(at repair.Segment) *jsonMember {
	n.open()
	if at.IsItem {
		return n.members[at.Index]
	}
	for _, m := range slices.Backward(n.members) {
		if m.name == at.Name {
			// Decoding took the last of a repeated name. A consumer could take the first, and miss the repair.
			n.removeIf(func(other *jsonMember) bool { return other != m && other.name == at.Name })
			return m
		}
	}
	added := &jsonMember{name: at.Name, key: jsonKey(at.Name), colon: ":", value: &jsonNode{text: "null"}}
	if len(n.members) > 0 {
		last := n.members[len(n.members)-1]
		added.lead, added.colon = last.lead, last.colon
	}
	n.members = append(n.members, added)
	return added
}

func (n *jsonNode) removeIf(unwanted func(*jsonMember) bool) {
	for i := slices.IndexFunc(n.members, unwanted); i >= 0; i = slices.IndexFunc(n.members, unwanted) {
		n.remove(i)
	}
}

func (n *jsonNode) remove(index int) {
	if index == 0 && len(n.members) > 1 {
		n.members[1].lead = n.members[0].lead
	}
	n.members = slices.Delete(n.members, index, index+1)
}

// open splits an object or an array, whose text is valid. Null becomes an empty object.
func (n *jsonNode) open() {
	if n.opening != 0 {
		return
	}
	if n.text == "null" {
		n.text = "{}"
	}
	n.opening = n.text[0]
	p := jsonParser{text: n.text[:len(n.text)-1], at: 1}
	span := func(read func()) string {
		start := p.at
		read()
		return p.text[start:p.at]
	}
	space := func() { p.skipSpace() }
	for more := strings.TrimSpace(p.text[1:]) != ""; more; more = p.take(',') {
		m := &jsonMember{lead: span(space)}
		if n.opening == '{' {
			m.key = span(func() { m.name = p.quoted() })
			m.colon = span(func() { p.expect(':'); space() })
		}
		m.value = &jsonNode{text: span(p.skipValue)}
		m.trail = span(space)
		n.members = append(n.members, m)
	}
	if len(n.members) > 0 {
		last := n.members[len(n.members)-1]
		n.padding, last.trail = last.trail, ""
	}
}

// skipValue passes a value that is known to be valid, and builds nothing.
func (p *jsonParser) skipValue() {
	for depth, inString := 0, false; p.at < len(p.text); p.at++ {
		switch c := p.text[p.at]; {
		case c == '\\':
			p.at++
		case c == '"':
			inString = !inString
		case inString:
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		case depth == 0 && (c == ',' || c <= ' '):
			return
		}
	}
}

func (n *jsonNode) appendTo(out []byte) []byte {
	if n.opening == 0 {
		return append(out, n.text...)
	}
	out = append(out, n.opening)
	for i, m := range n.members {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(m.value.appendTo(append(out, m.lead+m.key+m.colon...)), m.trail...)
	}
	if len(n.members) > 0 {
		out = append(out, n.padding...)
	}
	if n.opening == '{' {
		return append(out, '}')
	}
	return append(out, ']')
}
