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
	// schemaNotFound is the registry's own code. A bare 404 may be a proxy's, or mean
	// a wrong URL, and must not condemn a message.
	schemaNotFound = 40403
)

var errNoSuchSchema = errors.New("no such schema")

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

// registeredSchema is a schema with all that it refers to.
type registeredSchema struct {
	format string
	root   source
	// references are in order: each comes after those it needs.
	references []source
}

func (c *registryClient) download(ctx context.Context, id uint32) (*registeredSchema, error) {
	answer, err := c.get(ctx, fmt.Sprintf("/schemas/ids/%d", id))
	if answer.ErrorCode == schemaNotFound {
		return nil, errNoSuchSchema
	}
	if err != nil {
		return nil, err
	}
	schema := &registeredSchema{format: answer.SchemaType, root: source{name: fmt.Sprintf("schema-%d", id), text: answer.Schema}}
	return schema, c.addReferences(ctx, schema, answer, map[string]bool{})
}

func (c *registryClient) addReferences(ctx context.Context, schema *registeredSchema, of registryAnswer, seen map[string]bool) error {
	for _, reference := range of.References {
		if seen[reference.Name] {
			continue
		}
		if seen[reference.Name] = true; len(seen) > maxReferences {
			return fmt.Errorf("%s has more than %d references", schema.root.name, maxReferences)
		}
		// A version that was soft-deleted still serves the schemas that refer to it.
		answer, err := c.get(ctx, fmt.Sprintf("/subjects/%s/versions/%d?deleted=true", url.PathEscape(reference.Subject), reference.Version))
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

func (s *registeredSchema) compile() (codec, error) {
	switch s.format {
	case "", "AVRO":
		return compileAvro(s.root, s.references)
	case "JSON":
		// A relative name reaches the loader as the end of a URL.
		return compileJSON("registry:///"+s.root.name, s.root, func(ref string) (source, error) {
			return s.reference(func(name string) bool { return ref == name || strings.HasSuffix(ref, "/"+strings.TrimLeft(name, "./")) })
		})
	case "PROTOBUF":
		set, err := compileProto(s.root, func(path string) (source, error) {
			return s.reference(func(name string) bool { return name == path })
		})
		if err != nil {
			return nil, err
		}
		linked, err := linkProto(set)
		if err != nil {
			return nil, err
		}
		file, err := linked.files.FindFileByPath(s.root.name)
		return &indexedProtoCodec{protoFiles: linked, file: file}, err
	}
	return nil, fmt.Errorf("unknown schema type %q", s.format)
}

func (s *registeredSchema) reference(matches func(name string) bool) (source, error) {
	i := slices.IndexFunc(s.references, func(candidate source) bool { return matches(candidate.name) })
	if i < 0 {
		return source{}, errors.New("it is not among the schema's references")
	}
	return s.references[i], nil
}
