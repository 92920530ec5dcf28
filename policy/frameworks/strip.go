package frameworks

import (
	"slices"
	"strings"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// Strip returns the headers without those that describe a failure or count
// retries, so that the framework handles the message afresh. It keeps the order.
// It does not modify its argument, and returns it when there is nothing to remove.
func (s *Set) Strip(list []*dlqv1.Header) []*dlqv1.Header {
	s = s.orBuiltin()
	found := s.recognise(&headers{list: list})
	list = s.alwaysRemove.apply(list)
	for _, f := range found {
		list = f.remove.apply(list)
	}
	return list
}

// removals are what to take out of a message. The maps' keys are header names in lower case.
type removals struct {
	names    map[string]bool
	prefixes []string
	paths    map[string][][]string
}

func (r *removals) add(fields []Field) {
	if r.names == nil {
		r.names, r.paths = map[string]bool{}, map[string][][]string{}
	}
	for _, field := range fields {
		name, isPrefix := strings.CutSuffix(strings.ToLower(field.Header), "*")
		switch {
		case isPrefix:
			r.prefixes = append(r.prefixes, name)
		case field.Path != "":
			r.paths[name] = append(r.paths[name], strings.Split(field.Path, "."))
		default:
			r.names[name] = true
		}
	}
}

func (r *removals) apply(list []*dlqv1.Header) []*dlqv1.Header {
	if !slices.ContainsFunc(list, r.touches) {
		return list
	}
	list = slices.DeleteFunc(slices.Clone(list), r.removesWhole)
	for i, header := range list {
		if paths := lookUp(r.paths, header.GetName()); paths != nil {
			list[i] = withoutPaths(header, paths)
		}
	}
	return list
}

func (r *removals) touches(header *dlqv1.Header) bool {
	return r.removesWhole(header) || lookUp(r.paths, header.GetName()) != nil
}

func (r *removals) removesWhole(header *dlqv1.Header) bool {
	name := header.GetName()
	return lookUp(r.names, name) || slices.ContainsFunc(r.prefixes, func(prefix string) bool {
		return len(name) >= len(prefix) && strings.EqualFold(name[:len(prefix)], prefix)
	})
}
