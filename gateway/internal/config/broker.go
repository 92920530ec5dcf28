package config

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

func readBroker(v *value) Broker {
	broker := Broker{At: v.at()}
	broker.Config.Dir = v.source.dir
	common := keys{
		"driver":   func(v *value) { broker.Driver = strings.ToLower(v.text()) },
		"url":      set(&broker.Config.URL, (*value).optionalText),
		"embedded": set(&broker.Embedded, (*value).file),
	}
	hasOptions := false
	for _, entry := range v.entries() {
		if read, ok := common[entry.key]; ok {
			read(entry)
		} else {
			hasOptions = true
		}
	}
	v.require("driver")
	if embedded := v.get("embedded"); embedded != nil {
		if broker.Driver != "nats" {
			embedded.fail("only the nats driver can be embedded")
		}
		broker.Config.URL = cmp.Or(broker.Config.URL, "nats://127.0.0.1:4222")
	}
	if hasOptions {
		broker.Config.Options = func(into any) error { return decodeOptions(v, common, into) }
	}
	digest := sha256.New()
	fmt.Fprintf(digest, "%q", v.source.dir)
	v.writeCanonical(digest)
	broker.Fingerprint = hex.EncodeToString(digest.Sum(nil))
	return broker
}

// writeCanonical writes a value without regard to its layout or order of keys.
func (v *value) writeCanonical(w io.Writer) {
	fmt.Fprintf(w, "%q=%q(", v.key, v.scalar)
	for _, child := range slices.SortedStableFunc(slices.Values(v.children), func(a, b *value) int { return cmp.Compare(a.key, b.key) }) {
		child.writeCanonical(w)
	}
	fmt.Fprint(w, ")")
}

// decodeOptions fills a driver's struct. The YAML library is not given the whole
// job, since its errors quote values and name no file.
func decodeOptions(broker *value, common keys, into any) error {
	file := &source{name: broker.source.name, dir: broker.source.dir, problems: &problems{}}
	known := structKeys(reflect.ValueOf(into).Elem())
	for name := range common {
		known[name] = func(*value) {}
	}
	broker.copyTo(file).read(known)
	return file.problems.err()
}

// copyTo lets each decoding have its own problems.
func (v *value) copyTo(file *source) *value {
	copied := *v
	copied.source, copied.children = file, nil
	for _, child := range v.children {
		copied.children = append(copied.children, child.copyTo(file))
	}
	return &copied
}

func structKeys(target reflect.Value) keys {
	known := keys{}
	for i := range target.NumField() {
		field := target.Type().Field(i)
		name, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		if field.IsExported() && name != "" && name != "-" {
			known[name] = func(v *value) { v.decode(target.Field(i)) }
		}
	}
	return known
}

func (v *value) decode(target reflect.Value) {
	switch kind := target.Kind(); {
	case target.Type() == reflect.TypeFor[time.Duration]():
		target.SetInt(int64(v.delay()))
	case kind == reflect.Pointer:
		target.Set(reflect.New(target.Type().Elem()))
		v.decode(target.Elem())
	case kind == reflect.Struct:
		v.read(structKeys(target))
	case kind == reflect.Slice:
		items := v.items()
		target.Set(reflect.MakeSlice(target.Type(), len(items), len(items)))
		for i, item := range items {
			item.decode(target.Index(i))
		}
	case kind == reflect.String:
		target.SetString(v.optionalText())
	case kind == reflect.Bool:
		target.SetBool(v.boolean())
	default:
		node := yaml.Node{Kind: yaml.ScalarNode, Value: v.text()}
		if node.Decode(target.Addr().Interface()) != nil {
			v.fail("must be a value of type %s", kind)
		}
	}
}
