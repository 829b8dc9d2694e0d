// Package printed reads what a program printed, or what a service responded. It finds the model's
// words there, however they were escaped or laid out, and what the program said on its own account.
package printed

import (
	"encoding/json"
	"html"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// Output is a program's output, ready to be searched.
type Output struct {
	// plain has its escapes undone, and is in lower case. folded is plain less its layout.
	plain, folded string
}

// Read prepares a text for searching.
func Read(text string) Output {
	plain := strings.ToLower(unescape(text))
	return Output{plain, fold(plain)}
}

// Times counts how often the output shows a text. Case, spaces, punctuation and frames may differ.
func (o Output) Times(text string) int {
	if text = Read(text).folded; text == "" {
		return 0
	}
	return strings.Count(o.folded, text)
}

// Shows reports whether the output holds a text.
func (o Output) Shows(text string) bool { return o.Times(text) > 0 }

// Garbled reports whether the output has the character that decoders put in place of a broken one.
func (o Output) Garbled() bool { return strings.ContainsRune(o.plain, utf8.RuneError) }

// Joins reports whether the output runs a cut text into the start of a whole one. A new line, a quotation
// mark or a remark between them sets them apart. Wrapping cannot, since it breaks no word.
func (o Output) Joins(cut, whole string) bool {
	cut, whole = Read(cut).plain, Read(whole).plain
	before, after := strings.Fields(cut), strings.Fields(whole)
	if len(before) == 0 || len(after) == 0 {
		return false
	}
	seam := regexp.MustCompile(regexp.QuoteMeta(before[len(before)-1]) + `[ \t]*` + regexp.QuoteMeta(after[0]))
	// The answer may have those two words side by side itself.
	return len(seam.FindAllString(o.plain, -1)) > len(seam.FindAllString(whole, -1))*max(1, o.Times(whole))
}

var escape = regexp.MustCompile(
	`(\\+u[0-9a-fA-F]{4})+|\\+U[0-9a-fA-F]{8}|\\+x[0-9a-fA-F]{2}|\\+[nrt"'/]|\x1b\[[0-9;?]*[A-Za-z]`)

// unescape undoes the escapes of JSON, Python, Go and HTML, and drops a terminal's colours.
func unescape(text string) string {
	if !strings.ContainsAny(text, "\\\x1b") {
		return html.UnescapeString(text)
	}
	return html.UnescapeString(escape.ReplaceAllStringFunc(text, func(found string) string {
		if found[0] != '\\' {
			return ""
		}
		var units []uint16
		for code := range strings.FieldsFuncSeq(found, func(r rune) bool { return r == '\\' }) {
			number, _ := strconv.ParseUint(code[1:], 16, 32)
			switch code[0] {
			case 'u':
				units = append(units, uint16(number))
			case 'U', 'x':
				return string(rune(number))
			case 'n', 'r', 't':
				return "\n"
			default:
				return code
			}
		}
		return string(utf16.Decode(units))
	}))
}

func fold(text string) string {
	return strings.Map(func(r rune) rune {
		boxDrawing := r >= 0x2500 && r <= 0x259f
		if unicode.IsSpace(r) || unicode.IsPunct(r) || boxDrawing || strings.ContainsRune("|`>", r) {
			return -1
		}
		return r
	}, text)
}

// Gist is the longest string in a JSON text, which is the part of a structured answer that a program
// is likeliest to show. It is empty for any other text.
func Gist(text string) string {
	var value any
	if json.Unmarshal([]byte(text), &value) != nil {
		return ""
	}
	return longestString(value)
}

func longestString(value any) (longest string) {
	var members []any
	switch value := value.(type) {
	case string:
		return value
	case []any:
		members = value
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			members = append(members, value[key])
		}
	}
	for _, member := range members {
		if text := longestString(member); len(text) > len(longest) {
			longest = text
		}
	}
	return longest
}

var valuePattern = regexp.MustCompile(`-?[\pL\pN_]+(?:[.-][\pL\pN_]+)*`)

// Words splits a text into its names and values. A sign, a decimal point or a hyphen stays with its value.
func Words(text string) []string { return valuePattern.FindAllString(unescape(text), -1) }
