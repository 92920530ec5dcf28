// Package openapi holds the generated description of the REST API.
package openapi

import _ "embed"

// Spec is the OpenAPI 2 document.
//
//go:embed dlq.swagger.json
var Spec []byte
