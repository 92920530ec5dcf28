package rest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"google.golang.org/genproto/googleapis/api/annotations"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
)

type call struct {
	verb string
	// target is the path and query.
	target string
	body   []byte
}

var pathField = regexp.MustCompile(`\{\w+\}`)

// bind turns a request to a method such as /dlq.v1.RouteService/GetRoute into HTTP.
func bind(method string, request proto.Message) (call, error) {
	name := protoreflect.FullName(strings.ReplaceAll(method[1:], "/", "."))
	descriptor, err := protoregistry.GlobalFiles.FindDescriptorByName(name)
	if err != nil {
		return call{}, fmt.Errorf("%s: %w", method, err)
	}
	var c call
	switch rule := proto.GetExtension(descriptor.Options(), annotations.E_Http).(*annotations.HttpRule).GetPattern().(type) {
	case *annotations.HttpRule_Get:
		c.verb, c.target = http.MethodGet, rule.Get
	case *annotations.HttpRule_Post:
		c.verb, c.target = http.MethodPost, rule.Post
	case *annotations.HttpRule_Patch:
		c.verb, c.target = http.MethodPatch, rule.Patch
	default:
		return call{}, fmt.Errorf("%s has no REST binding", method)
	}

	rest := proto.Clone(request).ProtoReflect()
	c.target = pathField.ReplaceAllStringFunc(c.target, func(placeholder string) string {
		field := rest.Descriptor().Fields().ByName(protoreflect.Name(strings.Trim(placeholder, "{}")))
		value := rest.Get(field).String()
		rest.Clear(field)
		return url.PathEscape(value)
	})
	encoded, err := protojson.Marshal(rest.Interface())
	if err != nil {
		return call{}, err
	}
	if c.verb != http.MethodGet {
		c.body = encoded
		return c, nil
	}
	var fields any
	decoder := json.NewDecoder(strings.NewReader(string(encoded)))
	decoder.UseNumber()
	if err := decoder.Decode(&fields); err != nil {
		return call{}, err
	}
	query := url.Values{}
	flatten(query, "", fields)
	if len(query) > 0 {
		c.target += "?" + query.Encode()
	}
	return c, nil
}

func flatten(query url.Values, name string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for key, field := range value {
			flatten(query, strings.TrimPrefix(name+"."+key, "."), field)
		}
	case []any:
		for _, item := range value {
			flatten(query, name, item)
		}
	default:
		query.Add(name, fmt.Sprint(value))
	}
}
