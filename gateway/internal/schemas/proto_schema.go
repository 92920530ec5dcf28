package schemas

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"buf.build/go/protovalidate"
	"github.com/bufbuild/protocompile"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/dlq-gateway/dlq/gateway/internal/config"
)

// protoFiles is a linked set of files, and the validator for their messages.
type protoFiles struct {
	files     *protoregistry.Files
	types     *dynamicpb.Types
	validator protovalidate.Validator
}

func loadProto(schema *config.Schema, read reader) (*protoCodec, string, error) {
	set, definition, err := readDescriptors(schema, read)
	if err != nil {
		return nil, "", err
	}
	linked, err := linkProto(set)
	if err != nil {
		return nil, "", fmt.Errorf("%s: %w", schema.Proto, err)
	}
	found, _ := linked.files.FindDescriptorByName(protoreflect.FullName(strings.TrimPrefix(schema.Message, ".")))
	message, ok := found.(protoreflect.MessageDescriptor)
	if !ok {
		return nil, "", fmt.Errorf("%s has no message %q; give its full name, with the package", schema.Proto, schema.Message)
	}
	if err := linked.checkRules(message, map[protoreflect.FullName]bool{}); err != nil {
		return nil, "", fmt.Errorf("%s: %w", schema.Proto, err)
	}
	return &protoCodec{protoFiles: linked, message: message}, definition, nil
}

func readDescriptors(schema *config.Schema, read reader) (set *descriptorpb.FileDescriptorSet, definition string, err error) {
	if !strings.EqualFold(filepath.Ext(schema.Proto), ".proto") {
		data, err := os.ReadFile(schema.Proto)
		if err != nil {
			return nil, "", err
		}
		set = &descriptorpb.FileDescriptorSet{}
		if proto.Unmarshal(data, set) != nil {
			return nil, "", fmt.Errorf("%s is neither named *.proto nor a descriptor set", schema.Proto)
		}
		return set, "", nil
	}
	root, err := read(schema.Proto)
	if err != nil {
		return nil, "", err
	}
	folders := append([]string{filepath.Dir(schema.Proto)}, schema.ImportPaths...)
	set, err = compileProto(root, func(name string) (source, error) {
		for _, folder := range folders {
			if found, err := read(filepath.Join(folder, name)); !os.IsNotExist(err) {
				return found, err
			}
		}
		return source{}, fmt.Errorf("%s is not in %s: %w", name, strings.Join(folders, " or "), fs.ErrNotExist)
	})
	return set, root.text, err
}

// compileProto returns root's descriptor, last, after those of its imports. An
// import that find lacks can be one built into the gateway, as protovalidate's is.
func compileProto(root source, find func(name string) (source, error)) (*descriptorpb.FileDescriptorSet, error) {
	compiler := protocompile.Compiler{
		SourceInfoMode: protocompile.SourceInfoStandard,
		Resolver: protocompile.WithStandardImports(protocompile.ResolverFunc(func(name string) (protocompile.SearchResult, error) {
			if name == root.name {
				return protocompile.SearchResult{Source: strings.NewReader(root.text)}, nil
			}
			found, err := find(name)
			if err == nil {
				return protocompile.SearchResult{Source: strings.NewReader(found.text)}, nil
			}
			if text, known := confluentImports[name]; known {
				return protocompile.SearchResult{Source: strings.NewReader(text)}, nil
			}
			if builtIn, missing := protoregistry.GlobalFiles.FindFileByPath(name); missing == nil {
				return protocompile.SearchResult{Desc: builtIn}, nil
			}
			return protocompile.SearchResult{}, err
		})),
	}
	compiled, err := compiler.Compile(context.Background(), root.name)
	if err != nil {
		return nil, err
	}
	set := &descriptorpb.FileDescriptorSet{}
	addWithImports(set, compiled[0], map[string]bool{})
	// Reading the set back turns its options into the Go types that protovalidate expects.
	encoded, err := proto.Marshal(set)
	if err != nil {
		return nil, err
	}
	return set, proto.Unmarshal(encoded, set)
}

func addWithImports(set *descriptorpb.FileDescriptorSet, file protoreflect.FileDescriptor, added map[string]bool) {
	if added[file.Path()] {
		return
	}
	added[file.Path()] = true
	for i := range file.Imports().Len() {
		addWithImports(set, file.Imports().Get(i).FileDescriptor, added)
	}
	set.File = append(set.File, protodesc.ToFileDescriptorProto(file))
}

// linkProto completes a set that was built without the imports the gateway has.
func linkProto(set *descriptorpb.FileDescriptorSet) (*protoFiles, error) {
	present := map[string]bool{}
	for _, file := range set.GetFile() {
		present[file.GetName()] = true
	}
	complete := &descriptorpb.FileDescriptorSet{}
	for _, file := range set.GetFile() {
		for _, name := range file.GetDependency() {
			if builtIn, err := protoregistry.GlobalFiles.FindFileByPath(name); err == nil {
				addWithImports(complete, builtIn, present)
			}
		}
		complete.File = append(complete.File, file)
	}
	files, err := protodesc.NewFiles(complete)
	if err != nil {
		return nil, err
	}
	types := dynamicpb.NewTypes(files)
	validator, err := protovalidate.New(protovalidate.WithExtensionTypeResolver(types))
	return &protoFiles{files: files, types: types, validator: validator}, err
}

// checkRules compiles the rules of a message and of those it contains, so that a
// bad one is found before any payload needs it.
func (f *protoFiles) checkRules(message protoreflect.MessageDescriptor, checked map[protoreflect.FullName]bool) error {
	if message == nil || checked[message.FullName()] {
		return nil
	}
	checked[message.FullName()] = true
	for i := range message.Fields().Len() {
		if err := f.checkRules(message.Fields().Get(i).Message(), checked); err != nil {
			return err
		}
	}
	var broken *protovalidate.CompilationError
	if err := f.validator.Validate(dynamicpb.NewMessage(message)); errors.As(err, &broken) {
		file := message.ParentFile()
		return fmt.Errorf("%s:%d: the rules of %s: %w", file.Path(), file.SourceLocations().ByDescriptor(message).StartLine+1, message.Name(), err)
	}
	return nil
}
