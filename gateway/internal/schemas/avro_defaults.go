package schemas

import "slices"

// maxDefaultTrials bounds how often one schema is parsed in search of its bad defaults.
const maxDefaultTrials = 100

// withoutBadDefaults returns the schemas without the defaults that do not fit their
// types. Confluent's registry accepts those, and reading a payload needs no default.
// Each schema comes after those it refers to.
func withoutBadDefaults(files []source) []source {
	files = slices.Clone(files)
	for i, file := range files {
		tree, err := file.parseJSON()
		if err != nil {
			break
		}
		trials := 0
		parses := func() bool {
			trials++
			text, _ := FormatJSON(tree) // decoded JSON always encodes
			files[i].text = string(text)
			_, err := parseAvro(files[:i+1])
			return err == nil
		}
		defaults := appendDefaults(nil, tree)
		setDefaults(defaults, false)
		if parses() {
			restoreGoodDefaults(defaults, func() bool { return trials < maxDefaultTrials && parses() })
			parses() // This leaves the final text.
		}
	}
	return files
}

// avroDefault is the default of a field or of an enum.
type avroDefault struct {
	owner map[string]any
	value any
}

func appendDefaults(defaults []avroDefault, node any) []avroDefault {
	switch node := node.(type) {
	case []any:
		for _, item := range node {
			defaults = appendDefaults(defaults, item)
		}
	case map[string]any:
		if value, has := node["default"]; has {
			defaults = append(defaults, avroDefault{owner: node, value: value})
		}
		for _, name := range [...]string{"type", "fields", "items", "values"} {
			defaults = appendDefaults(defaults, node[name])
		}
	}
	return defaults
}

func setDefaults(defaults []avroDefault, present bool) {
	for _, d := range defaults {
		if present {
			d.owner["default"] = d.value
		} else {
			delete(d.owner, "default")
		}
	}
}

// restoreGoodDefaults puts defaults back, halving each group that does not parse.
func restoreGoodDefaults(defaults []avroDefault, parses func() bool) {
	setDefaults(defaults, true)
	if parses() {
		return
	}
	setDefaults(defaults, false)
	if half := len(defaults) / 2; half > 0 {
		restoreGoodDefaults(defaults[half:], parses)
		restoreGoodDefaults(defaults[:half], parses)
	}
}
