package schemas

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// jsonCodec reads JSON. Its zero value accepts any.
type jsonCodec struct {
	schema *jsonschema.Schema
	// shortcut is nil when the schema rules one out.
	shortcut *shortcut
	patterns *patterns
}

func loadJSON(path string, read reader) (*jsonCodec, string, error) {
	root, err := read(path)
	if err != nil {
		return nil, "", err
	}
	location := (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
	// A relative $ref in a schema with an $id resolves to a URL beside that $id,
	// and means the file beside the schema.
	parsed, _ := ParseJSON(root.text)
	keywords, _ := parsed.(map[string]any)
	id, _ := keywords["$id"].(string)
	idFolder := id[:strings.LastIndexByte(id, '/')+1]

	compiled, err := compileJSON(location, root, jsonschema.Draft2020, func(ref string) (source, error) {
		if file, err := (jsonschema.FileLoader{}).ToFile(ref); err == nil {
			return read(file)
		}
		if relative, beside := strings.CutPrefix(ref, idFolder); beside && idFolder != "" {
			return read(filepath.Join(filepath.Dir(path), relative))
		}
		return source{}, errors.New("a schema can refer only to local files")
	})
	return compiled, root.text, err
}

// jsonLoader is the compiler's only way to a referenced schema.
type jsonLoader struct {
	find    func(ref string) (source, error)
	sources map[string]source
}

func (l *jsonLoader) Load(ref string) (any, error) {
	if _, known := l.sources[ref]; !known {
		found, err := l.find(ref)
		if err != nil {
			return nil, err
		}
		l.sources[ref] = found
	}
	return l.sources[ref].parseJSON()
}

// compileJSON reads a schema that has no $schema as the given draft.
func compileJSON(location string, root source, draft *jsonschema.Draft, find func(ref string) (source, error)) (*jsonCodec, error) {
	if _, err := root.parseJSON(); err != nil {
		return nil, err
	}
	loader := &jsonLoader{find: find, sources: map[string]source{location: root}}
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(draft)
	patterns := &patterns{}
	compiler.UseRegexpEngine(patterns.compile)
	compiler.AssertFormat()
	compiler.UseLoader(loader)
	schema, err := compiler.Compile(location)
	if err != nil {
		return nil, loader.place(root, err)
	}
	patterns.compiled = true
	for _, loaded := range loader.sources {
		// With these, what a subschema means depends on the way to it.
		if strings.Contains(loaded.text, "$dynamicAnchor") || strings.Contains(loaded.text, "$recursiveAnchor") {
			return &jsonCodec{schema: schema, patterns: patterns}, nil
		}
	}
	return &jsonCodec{schema: schema, patterns: patterns, shortcut: newShortcut(schema, map[*jsonschema.Schema]*shortcut{})}, nil
}

// place gives a compiler's error a file and a line.
func (l *jsonLoader) place(root source, err error) error {
	var invalid *jsonschema.SchemaValidationError
	var cause *jsonschema.ValidationError
	if !errors.As(err, &invalid) || !errors.As(invalid.Err, &cause) {
		return root.errorNear(err)
	}
	location, fragment, _ := strings.Cut(invalid.URL, "#")
	file, known := l.sources[location]
	if !known {
		return root.errorNear(err)
	}
	for len(cause.Causes) > 0 {
		cause = cause.Causes[0]
	}
	path := append(strings.Split(fragment, "/")[1:], cause.InstanceLocation...)
	return file.errorAt(file.offsetOf(path), fmt.Errorf("%s: %s", pointer(path), cause.ErrorKind.LocalizedString(english)))
}

func (c *jsonCodec) decode(_ context.Context, body string) (document, error) {
	root, err := ParseJSON(body)
	if err != nil {
		return nil, malformed(err.Error())
	}
	return &jsonDocument{codec: c, root: root, text: body}, nil
}

type jsonDocument struct {
	codec *jsonCodec
	root  any
	text  string
}

func (d *jsonDocument) value() any { return d.root }

func (d *jsonDocument) patch(changes map[string]any) ([]byte, error) {
	return FormatJSON(Merge(d.root, changes))
}

func (d *jsonDocument) validate() error {
	c := d.codec
	if c.schema == nil {
		return nil
	}
	err := c.patterns.limit(func() error {
		if c.shortcut != nil && c.shortcut.accepts(d.root, 0) {
			return nil
		}
		return c.schema.Validate(d.root)
	})
	var failure *jsonschema.ValidationError
	if errors.As(err, &failure) {
		return violated(appendViolations(nil, failure))
	}
	return err
}

func appendViolations(list []*dlqv1.Violation, failure *jsonschema.ValidationError) []*dlqv1.Violation {
	path := pointer(failure.InstanceLocation)
	atFields := func(message string, names ...string) []*dlqv1.Violation {
		for _, name := range names {
			list = append(list, &dlqv1.Violation{Path: path + step(name), Message: message})
		}
		return list
	}
	switch broken := failure.ErrorKind.(type) {
	case *kind.Required:
		return atFields(Required, broken.Missing...)
	case *kind.Dependency:
		return atFields(Required, broken.Missing...)
	case *kind.DependentRequired:
		return atFields(Required, broken.Missing...)
	case *kind.AdditionalProperties:
		return atFields("is not allowed", broken.Properties...)
	case *kind.PropertyNames:
		return atFields("is not an allowed name", broken.Property)
	case *kind.Contains, *kind.MinContains:
		// Their causes are the items that did not match, which are not at fault.
	default:
		for _, cause := range failure.Causes {
			list = appendViolations(list, cause)
		}
		if len(failure.Causes) > 0 {
			return list
		}
	}
	return append(list, &dlqv1.Violation{Path: path, Message: describe(failure.ErrorKind)})
}

var english = message.NewPrinter(language.English)

// describe words a broken keyword. It replaces the library's wording where that
// quotes the value, which may be secret and would split groups.
func describe(broken jsonschema.ErrorKind) string {
	switch broken := broken.(type) {
	case *kind.Pattern:
		return "must match the pattern " + broken.Want
	case *kind.Format:
		return "must be a valid " + broken.Want
	case *kind.Minimum:
		return "must be at least " + decimal(broken.Want)
	case *kind.Maximum:
		return "must be at most " + decimal(broken.Want)
	case *kind.ExclusiveMinimum:
		return "must be greater than " + decimal(broken.Want)
	case *kind.ExclusiveMaximum:
		return "must be less than " + decimal(broken.Want)
	case *kind.MultipleOf:
		return "must be a multiple of " + decimal(broken.Want)
	case *kind.FalseSchema:
		return "is not allowed"
	}
	return broken.LocalizedString(english)
}

func decimal(number *big.Rat) string {
	digits, _ := number.FloatPrec()
	return number.FloatString(digits)
}
