package drivers

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
	"path/filepath"
)

// TLS is the `tls` key of a broker.
type TLS struct {
	// CA is a PEM file of roots to trust in place of the system's.
	CA string `yaml:"ca"`
	// Cert and Key are PEM files for a client certificate.
	Cert string `yaml:"cert"`
	Key  string `yaml:"key"`
	// ServerName is the name to expect, if not the host's.
	ServerName string `yaml:"server_name"`
}

// Path resolves a path from a broker's settings.
func (c Config) Path(path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(c.Dir, path)
}

// LoadTLS reads the files that settings name. It returns nil for nil.
func (c Config) LoadTLS(settings *TLS) (*tls.Config, error) {
	if settings == nil {
		return nil, nil
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12, ServerName: settings.ServerName}
	if settings.CA != "" {
		roots, err := os.ReadFile(c.Path(settings.CA))
		if err != nil {
			return nil, fmt.Errorf("tls.ca: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(roots) {
			return nil, fmt.Errorf("tls.ca: %s holds no PEM certificate", settings.CA)
		}
	}
	if settings.Cert != "" || settings.Key != "" {
		pair, err := tls.LoadX509KeyPair(c.Path(settings.Cert), c.Path(settings.Key))
		if err != nil {
			return nil, fmt.Errorf("tls.cert and tls.key: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}
