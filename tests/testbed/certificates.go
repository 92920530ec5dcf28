package testbed

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// PKI is a certificate authority made for one test, with a server certificate
// for localhost and a client certificate.
type PKI struct {
	// These are the paths of PEM files.
	CA, ServerCert, ServerKey, ClientCert, ClientKey string
	// Server verifies a client's certificate if it shows one.
	Server *tls.Config
	// Client trusts the authority and shows the client certificate.
	Client *tls.Config
}

// Certificates makes a new authority and issues its certificates.
func Certificates(t testing.TB) PKI {
	t.Helper()
	dir := t.TempDir()
	ca := issue(t, dir, "ca", nil, &x509.Certificate{IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign})
	server := issue(t, dir, "server", &ca.pair, &x509.Certificate{
		DNSNames: []string{"localhost"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	})
	client := issue(t, dir, "client", &ca.pair, &x509.Certificate{
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	})
	roots := x509.NewCertPool()
	roots.AddCert(ca.pair.Leaf)
	return PKI{
		CA: ca.certFile, ServerCert: server.certFile, ServerKey: server.keyFile,
		ClientCert: client.certFile, ClientKey: client.keyFile,
		Server: &tls.Config{Certificates: []tls.Certificate{server.pair}, ClientCAs: roots, ClientAuth: tls.VerifyClientCertIfGiven},
		Client: &tls.Config{Certificates: []tls.Certificate{client.pair}, RootCAs: roots},
	}
}

type issued struct {
	certFile, keyFile string
	pair              tls.Certificate
}

// issue signs template with the issuer's key, or with its own if issuer is nil.
func issue(t testing.TB, dir, name string, issuer *tls.Certificate, template *x509.Certificate) issued {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	template.Subject = pkix.Name{CommonName: name}
	template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().Add(24*time.Hour)
	if issuer == nil {
		issuer = &tls.Certificate{Leaf: template, PrivateKey: key}
	}
	certDER, err := x509.CreateCertificate(rand.Reader, template, issuer.Leaf, key.Public(), issuer.PrivateKey)
	require.NoError(t, err)
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	require.NoError(t, err)

	result := issued{certFile: filepath.Join(dir, name+".pem"), keyFile: filepath.Join(dir, name+"-key.pem")}
	require.NoError(t, os.WriteFile(result.certFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER}), 0o600))
	require.NoError(t, os.WriteFile(result.keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}), 0o600))
	result.pair, err = tls.LoadX509KeyPair(result.certFile, result.keyFile)
	require.NoError(t, err)
	return result
}
