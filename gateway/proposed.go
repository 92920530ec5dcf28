package gateway

import (
	"github.com/dlq-gateway/dlq/gateway/internal/schemas"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// ReadSchema fills in a request's schema from a file, with every file that it refers to. The
// schema must have its format and, for Protobuf, its message. Errors name a file and a line.
func ReadSchema(request *dlqv1.TestSchemaRequest, path string, importPaths []string) (err error) {
	request.Files, err = schemas.ReadProposed(path, request.GetSchema(), importPaths)
	return err
}
