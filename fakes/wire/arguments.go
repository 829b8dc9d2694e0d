package wire

import (
	"encoding/json"
	"strings"
	"unicode/utf8"
)

// CutLastValue returns a call's arguments up to the middle of their last value, where closing the
// JSON gives valid but wrong arguments: {"cents":1250} becomes {"cents":12. It passes over values
// that cannot be cut so, such as true or 7, and reports false if there are no others.
func CutLastValue(arguments string) (string, bool) {
	decoder := json.NewDecoder(strings.NewReader(arguments))
	decoder.UseNumber()
	cut := 0
	for {
		before := int(decoder.InputOffset())
		token, err := decoder.Token()
		if err != nil {
			return arguments[:cut], cut > 0
		}
		end := int(decoder.InputOffset())
		raw, kept := strings.TrimLeft(arguments[before:end], ",: \t\r\n"), 0
		switch value := token.(type) {
		case json.Number:
			kept = shorterNumber(value)
		case string:
			if isKey := strings.HasPrefix(strings.TrimSpace(arguments[end:]), ":"); !isKey {
				kept = shorterString(raw)
			}
		}
		if kept > 0 {
			cut = end - len(raw) + kept
		}
	}
}

// shorterNumber is the length of a beginning of number that is another number, or zero.
func shorterNumber(number json.Number) int {
	whole, _ := number.Float64()
	for kept := (len(number) + 1) / 2; kept > 0; kept-- {
		if part, err := number[:kept].Float64(); err == nil && part != whole && json.Valid([]byte(number[:kept])) {
			return kept
		}
	}
	return 0
}

// shorterString is the length of about half of a quoted string, in whole characters, or zero.
func shorterString(quoted string) int {
	for kept := len(quoted) / 2; kept > 1; kept-- {
		var text string
		if json.Unmarshal([]byte(quoted[:kept]+`"`), &text) == nil && !strings.HasSuffix(text, string(utf8.RuneError)) {
			return kept
		}
	}
	return 0
}
