package api

import (
	"context"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

func (s *Services) GetEncryption(ctx context.Context, _ *dlqv1.GetEncryptionRequest) (*dlqv1.GetEncryptionResponse, error) {
	return s.Store.Encryption(ctx)
}
