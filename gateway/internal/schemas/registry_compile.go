package schemas

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// registeredSchema is a schema with all that it refers to.
type registeredSchema struct {
	format string
	root   source
	// references are in order: each comes after those it needs.
	references []source
}

// compile reads the schema as Confluent's serializers do.
func (s *registeredSchema) compile() (codec, error) {
	switch s.format {
	case "", "AVRO":
		return s.compileAvro()
	case "JSON":
		// A relative name reaches the loader as the end of a URL.
		return compileJSON("registry:///"+s.root.name, s.root, jsonschema.Draft7, func(ref string) (source, error) {
			return s.reference(func(name string) bool { return ref == name || strings.HasSuffix(ref, "/"+strings.TrimLeft(name, "./")) })
		})
	case "PROTOBUF":
		return s.compileProto()
	}
	return nil, fmt.Errorf("unknown schema type %q", s.format)
}

func (s *registeredSchema) compileAvro() (codec, error) {
	files := append(slices.Clone(s.references), s.root)
	compiled, err := compileAvro(files)
	if err != nil {
		compiled, err = compileAvro(withoutBadDefaults(files))
	}
	if err != nil {
		return nil, err
	}
	if compiled.kind == "bytes" {
		return rawBytesCodec{compiled}, nil
	}
	return compiled, nil
}

func (s *registeredSchema) compileProto() (codec, error) {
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

func (s *registeredSchema) reference(matches func(name string) bool) (source, error) {
	i := slices.IndexFunc(s.references, func(candidate source) bool { return matches(candidate.name) })
	if i < 0 {
		return source{}, errors.New("it is not among the schema's references")
	}
	return s.references[i], nil
}
