package platform_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/genproto/googleapis/api/annotations"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
)

// rpc is a method of the API, as its descriptor has it.
type rpc struct {
	protoreflect.MethodDescriptor
	verb, path string
}

// fields are request fields by JSON name. Those that a request lacks are left out.
type fields map[string]any

func allRPCs() (rpcs []rpc) {
	protoregistry.GlobalFiles.RangeFilesByPackage("dlq.v1", func(file protoreflect.FileDescriptor) bool {
		for i := range file.Services().Len() {
			methods := file.Services().Get(i).Methods()
			for j := range methods.Len() {
				rule := proto.GetExtension(methods.Get(j).Options(), annotations.E_Http).(*annotations.HttpRule)
				verb := rule.ProtoReflect().WhichOneof(rule.ProtoReflect().Descriptor().Oneofs().ByName("pattern"))
				rpcs = append(rpcs, rpc{methods.Get(j), strings.ToUpper(string(verb.Name())), rule.ProtoReflect().Get(verb).String()})
			}
		}
		return true
	})
	slices.SortFunc(rpcs, func(a, b rpc) int { return cmp.Compare(a.FullName(), b.FullName()) })
	return rpcs
}

func (r rpc) name() string { return string(r.Name()) }

func (r rpc) takes(field string) bool { return r.Input().Fields().ByJSONName(field) != nil }

// idField names the offered field that is the request's id. It is empty if the id belongs to no route.
func (r rpc) idField() string {
	switch r.name() {
	case "ApproveReplay", "RejectReplay":
		return "heldReplay"
	case "GetSearchProgress":
		return ""
	}
	collection, _, _ := strings.Cut(r.path, "/{id}")
	return strings.TrimSuffix(path.Base(collection), "s")
}

// own picks the request's fields.
func (r rpc) own(offered fields) fields {
	own := fields{}
	for name, value := range offered {
		if r.takes(name) {
			own[name] = value
		}
	}
	if r.takes("id") {
		own["id"] = cmp.Or[any](offered[r.idField()], "any")
	}
	return own
}

// answer is a call's outcome, with all the bytes that came back.
type answer struct {
	code codes.Code
	body string
}

var transports = map[string]func(*testing.T, *gatewaybed.Client, rpc, fields) answer{"gRPC": overGRPC, "REST": overREST}

func overGRPC(t *testing.T, client *gatewaybed.Client, r rpc, offered fields) answer {
	request := dynamicpb.NewMessage(r.Input())
	require.NoError(t, protojson.Unmarshal(must(json.Marshal(r.own(offered)))(t), request))
	var response proto.Message = dynamicpb.NewMessage(r.Output())
	err := client.Conn.Invoke(t.Context(), fmt.Sprintf("/%s/%s", r.Parent().FullName(), r.Name()), request, response)
	if err != nil {
		response = status.Convert(err).Proto()
	}
	return answer{status.Code(err), string(must(proto.Marshal(response))(t))}
}

func overREST(t *testing.T, client *gatewaybed.Client, r rpc, offered fields) answer {
	own, path, body := r.own(offered), r.path, ""
	for name, value := range own {
		if placeholder := "{" + name + "}"; strings.Contains(path, placeholder) {
			path = strings.Replace(path, placeholder, fmt.Sprint(value), 1)
			delete(own, name)
		}
	}
	if r.verb == http.MethodGet {
		query := url.Values{}
		own.addTo(query, "")
		path += "?" + query.Encode()
	} else {
		body = string(must(json.Marshal(own))(t))
	}
	httpStatus, response := client.REST(r.verb, path, body)
	var failure struct{ Code codes.Code }
	if httpStatus != http.StatusOK {
		require.NoError(t, json.Unmarshal([]byte(response), &failure), response)
		require.NotEqual(t, codes.OK, failure.Code, response)
	}
	return answer{failure.Code, response}
}

func (f fields) addTo(query url.Values, prefix string) {
	for name, value := range f {
		switch value := value.(type) {
		case fields:
			value.addTo(query, prefix+name+".")
		case []string:
			query[prefix+name] = value
		default:
			query.Set(prefix+name, fmt.Sprint(value))
		}
	}
}
