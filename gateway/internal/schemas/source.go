package schemas

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// source is the text of a schema, with the name that errors call it by.
type source struct {
	name, text string
}

func newSource(name, text string) source {
	return source{name: name, text: strings.ReplaceAll(strings.TrimPrefix(text, byteOrderMark), "\r\n", "\n")}
}

// reader returns the file at a path.
type reader func(path string) (source, error)

func readSource(path string) (source, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return source{}, err
	}
	// Windows PowerShell saves files as UTF-16, with a byte order mark.
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || !utf8.Valid(data) {
		return source{}, fmt.Errorf("%s: the file is not UTF-8 text", path)
	}
	return newSource(path, string(data)), nil
}

func (s source) errorAt(offset int, err error) error {
	return fmt.Errorf("%s:%d: %w", s.name, 1+strings.Count(s.text[:offset], "\n"), err)
}

func (s source) parseJSON() (any, error) {
	if strings.TrimSpace(s.text) == "" {
		return nil, s.errorAt(0, errors.New("the schema is empty"))
	}
	value, err := ParseJSON(s.text)
	var syntax *SyntaxError
	if errors.As(err, &syntax) {
		return nil, s.errorAt(syntax.Offset, fmt.Errorf("not valid JSON: %s here", syntax.Problem))
	}
	return value, err
}

// offsetOf finds the value at path in a source that is valid JSON.
func (s source) offsetOf(path []string) int {
	decoder := json.NewDecoder(strings.NewReader(s.text))
	for _, want := range path {
		opening, _ := decoder.Token()
		for i := 0; decoder.More(); i++ {
			var name json.Token = strconv.Itoa(i)
			if opening == json.Delim('{') {
				name, _ = decoder.Token()
			}
			if name == want || decoder.Decode(new(json.RawMessage)) != nil {
				break
			}
		}
	}
	return len(s.text) - len(strings.TrimLeft(s.text[decoder.InputOffset():], ",: \t\r\n"))
}

var quotation = regexp.MustCompile(`"([^"]+)"`)

// errorNear places an error from a library that gives no position, at the last
// thing it quotes that the source has too. A URL is matched by its longest ending.
func (s source) errorNear(err error) error {
	for _, quoted := range slices.Backward(quotation.FindAllStringSubmatch(err.Error(), -1)) {
		for ending := quoted[1]; ending != ""; {
			if offset := strings.Index(s.text, `"`+ending+`"`); offset >= 0 {
				return s.errorAt(offset, err)
			}
			cut := strings.IndexAny(ending, "/#")
			if cut < 0 {
				break
			}
			if ending[cut] == '/' || cut == 0 {
				cut++
			}
			ending = ending[cut:]
		}
	}
	return s.errorAt(0, err)
}
