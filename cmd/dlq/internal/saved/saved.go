// Package saved keeps the sessions of `dlq login`: one file for each gateway, which only the user can read.
package saved

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

// fileOf differs for each scheme, host and path, so that a session goes only to the gateway that gave it.
func fileOf(server *url.URL) (string, error) {
	dir, err := os.UserConfigDir()
	address := server.Scheme + "://" + strings.ToLower(server.Host) + strings.TrimRight(server.Path, "/")
	return filepath.Join(dir, "dlq", "sessions", fmt.Sprintf("%.16x", sha256.Sum256([]byte(address)))), err
}

// Session returns a gateway's session, or "" if none can be read.
func Session(server *url.URL) string {
	path, err := fileOf(server)
	if err != nil {
		return ""
	}
	token, _ := os.ReadFile(path)
	return strings.TrimSpace(string(token))
}

// SetSession replaces a gateway's session.
func SetSession(server *url.URL, token string) error {
	path, err := fileOf(server)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(token+"\n"), 0o600)
}

// ForgetSession deletes a gateway's session, if there is one.
func ForgetSession(server *url.URL) error {
	path, err := fileOf(server)
	if err == nil {
		err = os.Remove(path)
	}
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	return err
}
