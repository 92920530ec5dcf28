package repair

import (
	"encoding/base64"
	"errors"
	"slices"
	"time"
)

// The working copy of a payload is decoded JSON in which a *secret stands for each hidden
// value. The functions here change it in place.

var (
	errNotAnObject = errors.New("the path passes through a value that is not an object")
	errNotAList    = errors.New("the path passes through a value that is not a list")
	errNoItem      = errors.New("the list has no such item")
)

// get returns the value at a path without [*]. Any part of a secret is a secret.
func get(value any, path Path) (any, bool) {
	if len(path) == 0 {
		return value, true
	}
	switch value := value.(type) {
	case *secret:
		inner, found := get(value.value, path)
		return value.part(inner), found
	case map[string]any:
		if field, found := value[path[0].Name]; found && !path[0].IsItem {
			return get(field, path[1:])
		}
	case []any:
		if path[0].IsItem && path[0].Index < len(value) {
			return get(value[path[0].Index], path[1:])
		}
	}
	return nil, false
}

// put returns the value with another at a path. It makes the objects on the way that are missing or null.
func put(value any, path Path, added any) (_ any, err error) {
	if len(path) == 0 {
		return added, nil
	}
	if hidden, isSecret := value.(*secret); isSecret {
		hidden.value, err = put(hidden.value, path, added)
		return hidden, err
	}
	if path[0].IsItem {
		items, isList := value.([]any)
		if !isList {
			return nil, errNotAList
		} else if path[0].Index >= len(items) {
			return nil, errNoItem
		}
		items[path[0].Index], err = put(items[path[0].Index], path[1:], added)
		return items, err
	}
	fields, isObject := value.(map[string]any)
	if value == nil {
		fields = map[string]any{}
	} else if !isObject {
		return nil, errNotAnObject
	}
	fields[path[0].Name], err = put(fields[path[0].Name], path[1:], added)
	return fields, err
}

// drop returns the value without what is at a path, which must exist.
func drop(value any, path Path) any {
	switch value := value.(type) {
	case *secret:
		value.value = drop(value.value, path)
	case map[string]any:
		if len(path) == 1 {
			delete(value, path[0].Name)
		} else {
			value[path[0].Name] = drop(value[path[0].Name], path[1:])
		}
	case []any:
		if len(path) == 1 {
			return slices.Delete(value, path[0].Index, path[0].Index+1)
		}
		value[path[0].Index] = drop(value[path[0].Index], path[1:])
	}
	return value
}

// expand returns each path that a path with [*] stands for. A list that is missing or null has no items.
func expand(root any, path Path) ([]Path, error) {
	star := slices.Index(path, everyItem)
	if star < 0 {
		return []Path{path}, nil
	}
	list, _ := get(root, path[:star])
	if hidden, isSecret := list.(*secret); isSecret {
		list = hidden.value
	}
	items, isList := list.([]any)
	if !isList && list != nil {
		return nil, errNotAList
	}
	var paths []Path
	for i := range items {
		one := slices.Clone(path)
		one[star].Index = i
		below, err := expand(root, one)
		if err != nil {
			return nil, err
		}
		paths = append(paths, below...)
	}
	return paths, nil
}

// plain returns a deep copy as decoded JSON, with each secret's value in its place.
func plain(value any) any {
	switch value := value.(type) {
	case *secret:
		return plain(value.value)
	case []byte:
		return base64.StdEncoding.EncodeToString(value)
	case time.Time:
		return value.Format(time.RFC3339Nano)
	case map[string]any:
		fields := make(map[string]any, len(value))
		for name, field := range value {
			if !isStandIn(field) {
				fields[name] = plain(field)
			}
		}
		return fields
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = plain(item)
		}
		return items
	}
	return value
}

// Edit is one change to a payload. Its paths have no [*], and fit the payload as the edits
// before it left it.
type Edit struct {
	Kind Kind
	Path Path
	// To is where Rename puts the value. It replaces what is there.
	To Path
	// Value is what Set writes, or what Rename moves.
	Value any
}

// ApplyTo returns a copy of a decoded value after a Set or a Remove.
func (e Edit) ApplyTo(value any) (any, error) {
	if e.Kind == Set {
		return put(plain(value), e.Path, e.Value)
	}
	if _, found := get(value, e.Path); !found {
		return value, nil
	}
	return drop(plain(value), e.Path), nil
}
