package display

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
)

var pointerStep = strings.NewReplacer("~", "~0", "/", "~1")

// Changes lists the values that differ between two JSON documents, each under its
// JSON Pointer. A field that only moved is no change.
func Changes(before, after string) string {
	from, to := leaves(before), leaves(after)
	pointers := slices.AppendSeq(slices.Collect(maps.Keys(from)), maps.Keys(to))
	slices.Sort(pointers)
	var lines []string
	for _, pointer := range slices.Compact(pointers) {
		if from[pointer] == to[pointer] {
			continue
		}
		if from[pointer] != "" {
			lines = append(lines, Join(" ", "-", pointer, from[pointer]))
		}
		if to[pointer] != "" {
			lines = append(lines, Join(" ", "+", pointer, to[pointer]))
		}
	}
	return strings.Join(lines, "\n")
}

// leaves spells each scalar, empty object and empty array of a document, by its
// pointer. Text that is not JSON is one leaf.
func leaves(document string) map[string]string {
	decoder := json.NewDecoder(strings.NewReader(document))
	decoder.UseNumber()
	var root any
	if err := decoder.Decode(&root); err != nil {
		return map[string]string{"": document}
	}
	found := map[string]string{}
	var walk func(pointer string, value any)
	walk = func(pointer string, value any) {
		object, _ := value.(map[string]any)
		for key, field := range object {
			walk(pointer+"/"+pointerStep.Replace(key), field)
		}
		array, _ := value.([]any)
		for i, item := range array {
			walk(pointer+"/"+strconv.Itoa(i), item)
		}
		if pointer != "" && len(object)+len(array) == 0 {
			var text strings.Builder
			encoder := json.NewEncoder(&text)
			encoder.SetEscapeHTML(false)
			_ = encoder.Encode(value) // It was decoded from JSON.
			found[pointer] = strings.TrimSpace(text.String())
		}
	}
	walk("", root)
	return found
}
