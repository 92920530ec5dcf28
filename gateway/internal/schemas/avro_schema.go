package schemas

import (
	"strings"

	"github.com/twmb/avro"
)

// avroType is one node of an Avro schema. The library reads and writes the leaves.
// The containers are walked here, which gives a fault its exact path, holds a
// payload to the limits, and lets a patch keep every byte that it does not change.
type avroType struct {
	// kind is "record", "array", "map", "union", or the type of a leaf.
	kind, logical string
	fields        []avroField
	// element is an array's item or a map's value.
	element  *avroType
	branches []*avroType
	leaf     *avro.Schema
}

type avroField struct {
	name string
	*avroType
	// fallback is the default as a JSON value.
	fallback    any
	hasFallback bool
}

func loadAvro(path string, read reader) (*avroType, string, error) {
	root, err := read(path)
	if err != nil {
		return nil, "", err
	}
	compiled, err := compileAvro([]source{root})
	return compiled, root.text, err
}

// anyName accepts names such as "my-company.orders", which Confluent's registry serves.
var anyName = avro.WithLaxNames(nil)

// compileAvro compiles the last of the files. Each comes after those it refers to.
func compileAvro(files []source) (*avroType, error) {
	schema, err := parseAvro(files)
	if err != nil {
		return nil, err
	}
	return newAvroType(schema.Root(), map[string]*avroType{})
}

func parseAvro(files []source) (last *avro.Schema, err error) {
	var cache avro.SchemaCache
	for _, file := range files {
		if _, err := file.parseJSON(); err != nil {
			return nil, err
		}
		last, err = cache.Parse(file.text, anyName)
		if err != nil {
			return nil, file.errorNear(err)
		}
	}
	return last, nil
}

func newAvroType(node *avro.SchemaNode, records map[string]*avroType) (t *avroType, err error) {
	t = &avroType{kind: node.Type, logical: node.LogicalType}
	switch node.Type {
	case "record", "error":
		return newAvroRecord(node, records)
	case "array":
		t.element, err = newAvroType(node.Items, records)
	case "map":
		t.element, err = newAvroType(node.Values, records)
	case "union":
		t.branches = make([]*avroType, len(node.Branches))
		for i := 0; i < len(node.Branches) && err == nil; i++ {
			t.branches[i], err = newAvroType(&node.Branches[i], records)
		}
	default:
		// A leaf, or the name of a type defined elsewhere, which this resolves.
		t.leaf, err = node.Schema(anyName)
		if err != nil {
			return nil, err
		}
		defined := t.leaf.Root()
		t.kind, t.logical = defined.Type, defined.LogicalType
		if t.kind == "record" || t.kind == "error" {
			return newAvroRecord(defined, records)
		}
	}
	return t, err
}

func newAvroRecord(node *avro.SchemaNode, records map[string]*avroType) (*avroType, error) {
	name := node.Name
	if !strings.Contains(name, ".") {
		name = node.Namespace + "." + name
	}
	if known := records[name]; known != nil {
		return known, nil
	}
	record := &avroType{kind: "record"}
	records[name] = record
	for _, field := range node.Fields {
		fieldType, err := newAvroType(&field.Type, records)
		if err != nil {
			return nil, err
		}
		record.fields = append(record.fields, avroField{field.Name, fieldType, avroValue(field.Default), field.HasDefault})
	}
	return record, nil
}
