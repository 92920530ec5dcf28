package transport

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"

	"github.com/dlq-gateway/dlq/gateway/internal/config"
)

// loadTLS reads the files that settings name. It returns nil for nil.
func loadTLS(settings *config.ServerTLS) (*tls.Config, error) {
	if settings == nil {
		return nil, nil
	}
	pair, err := tls.LoadX509KeyPair(settings.Cert, settings.Key)
	if err != nil {
		return nil, fmt.Errorf("listen.tls: cert and key: %w", err)
	}
	loaded := &tls.Config{MinVersion: tls.VersionTLS12, Certificates: []tls.Certificate{pair}}
	if settings.ClientCA == "" {
		return loaded, nil
	}
	roots, err := os.ReadFile(settings.ClientCA)
	if err != nil {
		return nil, fmt.Errorf("listen.tls.client_ca: %w", err)
	}
	loaded.ClientAuth, loaded.ClientCAs = tls.RequireAndVerifyClientCert, x509.NewCertPool()
	if !loaded.ClientCAs.AppendCertsFromPEM(roots) {
		return nil, fmt.Errorf("listen.tls.client_ca: %s holds no PEM certificate", settings.ClientCA)
	}
	return loaded, nil
}
