package transport

import (
	"fmt"
	"net/http"
	"strings"

	"google.golang.org/genproto/googleapis/api/annotations"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// binding is how one RPC appears over REST. The API has two kinds: a GET that
// takes query parameters, and any other verb with the request as its body.
type binding struct {
	verb, path string
	request    protoreflect.MessageType
}

func (b *binding) readOnly() bool { return b.verb == http.MethodGet }

// endpoint spells the binding as the verb and a runtime.Pattern would.
func (b *binding) endpoint() string {
	return b.verb + " " + strings.ReplaceAll(b.path, "}", "=*}")
}

// bindings holds every RPC of the API by its full method name.
var bindings = readBindings()

func readBindings() map[string]*binding {
	all := map[string]*binding{}
	api := dlqv1.File_dlq_v1_message_proto.Package()
	protoregistry.GlobalFiles.RangeFilesByPackage(api, func(file protoreflect.FileDescriptor) bool {
		for i := range file.Services().Len() {
			service := file.Services().Get(i)
			for j := range service.Methods().Len() {
				method := service.Methods().Get(j)
				all[fmt.Sprintf("/%s/%s", service.FullName(), method.Name())] = bindingOf(method)
			}
		}
		return true
	})
	return all
}

func bindingOf(method protoreflect.MethodDescriptor) *binding {
	request, err := protoregistry.GlobalTypes.FindMessageByName(method.Input().FullName())
	if err != nil {
		panic(err)
	}
	rule := proto.GetExtension(method.Options(), annotations.E_Http).(*annotations.HttpRule)
	switch {
	case rule.GetGet() != "":
		return &binding{http.MethodGet, rule.GetGet(), request}
	case rule.GetPost() != "" && rule.GetBody() == "*":
		return &binding{http.MethodPost, rule.GetPost(), request}
	case rule.GetPatch() != "" && rule.GetBody() == "*":
		return &binding{http.MethodPatch, rule.GetPatch(), request}
	}
	panic(fmt.Sprintf(`%s must be bound to GET, or to POST or PATCH with body "*"`, method.FullName()))
}
