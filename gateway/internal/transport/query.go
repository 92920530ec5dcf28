package transport

import (
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// checkQuery refuses the parameters that grpc-gateway would drop, and names
// those that it could not parse.
func checkQuery(rpc *binding, rawQuery string, path map[string]string) *fault {
	query, err := url.ParseQuery(rawQuery)
	if err != nil {
		return &fault{"query", "cannot be read: " + err.Error()}
	}
	scratch := rpc.request.New().Interface()
	seen := map[protoreflect.FieldDescriptor]bool{}
	for _, name := range slices.Sorted(maps.Keys(query)) {
		if !rpc.readOnly() {
			return &fault{printable(name), "this call takes no query parameters; put its fields in the JSON body"}
		}
		field, found := queryField(rpc.request.Descriptor(), name)
		if found != nil {
			return found
		}
		values := query[name]
		if seen[field] || len(values) > 1 && !field.IsList() {
			return &fault{name, "is given more than once"}
		}
		seen[field] = true
		if inPath, ok := path[name]; ok && values[0] != inPath {
			return contradictsPath(name, inPath)
		}
		for _, value := range values {
			if !utf8.ValidString(value) || runtime.PopulateFieldFromPath(scratch, name, value) != nil {
				return &fault{name, expectation(field) + queryHint(field, value)}
			}
		}
	}
	return nil
}

func queryField(message protoreflect.MessageDescriptor, name string) (protoreflect.FieldDescriptor, *fault) {
	for rest := name; ; {
		step, after, deeper := strings.Cut(rest, ".")
		field := fieldNamed(message, step)
		switch {
		case field == nil || deeper && !isObject(field):
			return nil, &fault{printable(name), unknownField(message)}
		case !isObject(field):
			return field, nil
		case !deeper:
			example := name + "." + field.Message().Fields().Get(0).JSONName()
			return nil, &fault{name, "is given one field at a time, as in " + example + "=VALUE"}
		}
		message, rest = field.Message(), after
	}
}

func queryHint(field protoreflect.FieldDescriptor, value string) string {
	switch {
	case field.IsList() && strings.Contains(value, ","):
		return "; repeat the parameter for each value"
	case field.Message() != nil && strings.Contains(value, " "):
		return "; in a URL, write + as %2B"
	}
	return ""
}
