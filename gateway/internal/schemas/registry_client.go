package schemas

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/config"
)

const (
	maxRegistryAnswer = 8 << 20
	maxReferences     = 256
	// These are the registry's own codes. A bare 404 may come from a proxy or a wrong
	// URL, so it says nothing about a message.
	subjectNotFound = 40401
	versionNotFound = 40402
	schemaNotFound  = 40403
)

var (
	errNoSuchSchema  = errors.New("no such schema")
	errBadReferences = errors.New("its references cannot be followed")
)

// registryClient speaks the read side of Confluent's Schema Registry API.
type registryClient struct {
	settings *config.Registry
	http     *http.Client
}

func newRegistryClient(settings *config.Registry) (*registryClient, error) {
	if base, err := url.Parse(settings.URL); err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, errors.New("registry.url must be an http or https URL")
	}
	tlsConfig, err := drivers.Config{}.LoadTLS(settings.TLS)
	if err != nil {
		return nil, fmt.Errorf("registry: %w", err)
	}
	return &registryClient{settings: settings, http: &http.Client{
		Transport:     &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: tlsConfig, IdleConnTimeout: 10 * time.Second},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

type registryAnswer struct {
	Schema     string `json:"schema"`
	SchemaType string `json:"schemaType"`
	References []struct {
		Name    string `json:"name"`
		Subject string `json:"subject"`
		Version int    `json:"version"`
	} `json:"references"`
	ErrorCode int `json:"error_code"`
}

// get returns what it could read of the answer, even with an error.
func (c *registryClient) get(ctx context.Context, path string) (answer registryAnswer, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimRight(c.settings.URL, "/")+path, nil)
	if err != nil {
		return answer, err
	}
	request.Header.Set("Accept", "application/vnd.schemaregistry.v1+json, application/json")
	if c.settings.Username != "" {
		request.SetBasicAuth(c.settings.Username, c.settings.Password)
	}
	response, err := c.http.Do(request)
	if err != nil {
		// The wrapper repeats the URL, which can hold a credential.
		return answer, fmt.Errorf("GET %s: %w", path, errors.Unwrap(err))
	}
	defer response.Body.Close()
	err = json.NewDecoder(io.LimitReader(response.Body, maxRegistryAnswer)).Decode(&answer)
	if response.StatusCode != http.StatusOK {
		return answer, fmt.Errorf("GET %s: status %d", path, response.StatusCode)
	}
	if err != nil || answer.Schema == "" {
		return answer, fmt.Errorf("GET %s: the answer is not a schema", path)
	}
	return answer, nil
}

func (c *registryClient) download(ctx context.Context, id schemaID) (*registeredSchema, error) {
	answer, err := c.get(ctx, id.path())
	switch {
	case answer.ErrorCode == schemaNotFound:
		return nil, errNoSuchSchema
	case answer.ErrorCode == http.StatusNotFound && id.isGUID:
		return nil, unusable(id, errors.New("this registry does not look schemas up by GUID"))
	case err != nil:
		return nil, err
	}
	schema := &registeredSchema{format: answer.SchemaType, root: source{name: "schema-" + id.String(), text: answer.Schema}}
	err = c.addReferences(ctx, schema, answer, map[string]bool{})
	if errors.Is(err, errBadReferences) {
		return nil, unusable(id, err)
	}
	return schema, err
}

func (c *registryClient) addReferences(ctx context.Context, schema *registeredSchema, of registryAnswer, seen map[string]bool) error {
	for _, reference := range of.References {
		if seen[reference.Name] {
			continue
		}
		seen[reference.Name] = true
		if len(seen) > maxReferences {
			return fmt.Errorf("%w: there are more than %d", errBadReferences, maxReferences)
		}
		// A version that was soft-deleted still serves the schemas that refer to it.
		answer, err := c.get(ctx, fmt.Sprintf("/subjects/%s/versions/%d?deleted=true", url.PathEscape(reference.Subject), reference.Version))
		if slices.Contains([]int{subjectNotFound, versionNotFound, schemaNotFound}, answer.ErrorCode) {
			return fmt.Errorf("%w: subject %q has no version %d", errBadReferences, reference.Subject, reference.Version)
		}
		if err != nil {
			return err
		}
		if err := c.addReferences(ctx, schema, answer, seen); err != nil {
			return err
		}
		schema.references = append(schema.references, source{name: reference.Name, text: answer.Schema})
	}
	return nil
}
