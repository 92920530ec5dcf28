package schemas

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/dlq-gateway/dlq/gateway/internal/config"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// This file is for a schema that a caller sends as text. Compiling one reads nothing from
// the gateway's disk.

// proposedFolder is where such a schema seems to be. It is deep, so that references can lead up from it.
var proposedFolder = filepath.FromSlash(strings.Repeat("/proposed", 16))

// With returns a set with another schema or, if the schema names a version, with that one
// version added or replaced. files has what it refers to, by the path from its folder.
func (s *Set) With(schema *dlqv1.Schema, files map[string]string) (*Set, error) {
	if schema.GetVersion() != "" && s.version == nil {
		return nil, errors.New("the route's schema has no versions, so give none")
	}
	compiled, err := compileProposed(schema, "schema", func(name string) (string, error) {
		if text, sent := files[name]; sent {
			return text, nil
		}
		return "", &fs.PathError{Op: "find", Path: name, Err: fs.ErrNotExist}
	})
	if err != nil {
		return nil, err
	}
	if schema.GetVersion() == "" {
		return &Set{only: compiled}, nil
	}
	changed := *s
	changed.versions = maps.Clone(s.versions)
	changed.versions[schema.GetVersion()] = compiled
	if !slices.Contains(s.names, schema.GetVersion()) {
		changed.names = append(slices.Clip(s.names), schema.GetVersion())
	}
	return &changed, nil
}

// ReadProposed reads the definition of a schema from a file, and returns the files that With
// needs beside it. It looks for those in the schema's folder, and then in importPaths.
func ReadProposed(path string, schema *dlqv1.Schema, importPaths []string) (files map[string]string, err error) {
	root, err := readSource(path)
	if err != nil {
		return nil, err
	}
	schema.Definition, files = root.text, map[string]string{}
	// The Protobuf compiler reads imports concurrently.
	var mu sync.Mutex
	_, err = compileProposed(schema, path, func(name string) (string, error) {
		var found source
		var err error
		for _, folder := range append([]string{filepath.Dir(path)}, importPaths...) {
			found, err = readSource(filepath.Join(folder, filepath.FromSlash(name)))
			if !errors.Is(err, fs.ErrNotExist) {
				break
			}
		}
		if err == nil {
			mu.Lock()
			defer mu.Unlock()
			files[name] = found.text
		}
		return found.text, err
	})
	return files, err
}

// compileProposed calls the schema label in errors.
func compileProposed(schema *dlqv1.Schema, label string, find func(name string) (string, error)) (codec, error) {
	root := filepath.Join(proposedFolder, "proposed-schema."+schema.GetFormat())
	read := func(path string) (source, error) {
		if path == root {
			return newSource(label, schema.GetDefinition()), nil
		}
		name, err := filepath.Rel(proposedFolder, path)
		if err != nil {
			return source{}, err
		}
		text, err := find(filepath.ToSlash(name))
		return newSource(name, text), err
	}
	var compiled codec
	var err error
	switch schema.GetFormat() {
	case "json":
		compiled, _, err = loadJSON(root, read)
	case "avro":
		compiled, _, err = loadAvro(root, read)
	case "proto":
		compiled, _, err = loadProto(&config.Schema{Proto: root, Message: schema.GetMessage()}, read)
	default:
		return nil, fmt.Errorf(`the format must be "json", "proto" or "avro", not %.40q`, schema.GetFormat())
	}
	if err != nil {
		return nil, errors.New(strings.NewReplacer(root, label, proposedFolder, ".").Replace(err.Error()))
	}
	return compiled, nil
}
