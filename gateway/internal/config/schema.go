package config

import (
	"go.yaml.in/yaml/v3"

	"github.com/dlq-gateway/dlq/drivers"
)

func readSchema(v *value) *Schema {
	schema := &Schema{At: v.at()}
	v.read(keys{
		"json":            set(&schema.JSON, (*value).file),
		"proto":           set(&schema.Proto, (*value).file),
		"message":         set(&schema.Message, (*value).text),
		"import_paths":    set(&schema.ImportPaths, listOf((*value).file)),
		"avro":            set(&schema.Avro, (*value).file),
		"registry":        set(&schema.Registry, readRegistry),
		"version":         set(&schema.Version, (*value).expression),
		"versions":        set(&schema.Versions, readVersions),
		"default_version": func(*value) {},
	})
	kinds := 0
	for _, kind := range []string{"json", "proto", "avro", "registry", "versions"} {
		if v.get(kind) != nil {
			kinds++
		}
	}
	if kinds != 1 {
		v.fail("needs exactly one of json, proto, avro, registry and versions")
	}
	for key, needs := range map[string]string{
		"proto": "message", "message": "proto", "import_paths": "proto",
		"versions": "version", "version": "versions", "default_version": "versions",
	} {
		if entry := v.get(key); entry != nil && v.get(needs) == nil {
			entry.fail("needs %s beside it", needs)
		}
	}
	if entry := v.get("default_version"); entry != nil {
		schema.DefaultVersion = reference(entry, "version", schema.Versions)
	}
	return schema
}

func readVersions(v *value) map[string]*Schema {
	versions := map[string]*Schema{}
	for _, entry := range v.entries() {
		if entry.get("versions") != nil {
			entry.fail("a version cannot have versions of its own")
		}
		versions[entry.key] = readSchema(entry)
	}
	if len(versions) == 0 {
		v.fail("needs at least one version")
	}
	return versions
}

func readRegistry(v *value) *Registry {
	if v.kind != yaml.MappingNode {
		return &Registry{URL: v.webURL()}
	}
	registry := &Registry{}
	v.read(keys{
		"url":      set(&registry.URL, (*value).webURL),
		"username": set(&registry.Username, (*value).optionalText),
		"password": set(&registry.Password, (*value).optionalText),
		"tls":      set(&registry.TLS, readClientTLS),
	})
	v.require("url")
	return registry
}

func readClientTLS(v *value) *drivers.TLS {
	tls := &drivers.TLS{}
	v.read(keys{
		"ca":          set(&tls.CA, (*value).file),
		"cert":        set(&tls.Cert, (*value).file),
		"key":         set(&tls.Key, (*value).file),
		"server_name": set(&tls.ServerName, (*value).text),
	})
	return tls
}
